//! Makes KafkaQuota objects from quotas that exist.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    KafkaQuota,
    target::{CLIENT_ID, Desired, Entity, IP, USER},
};
use crate::{
    api::Scalar,
    engine::{
        Problem, Result,
        preview::import::{Draft, Filter, Identified, Importable, Name, Selection},
        resources::Resources,
    },
    kafka::{
        client::Client,
        import_id::{self, Part, Tail},
        provider::KafkaProvider,
        targets::Quotas,
    },
    tfstate::{attribute, camel_case, in_the_open, text},
};

/// What Terraform's provider calls the default in an id.
const DEFAULT: &str = "entity-default";

impl Importable for KafkaQuota {
    const FILTERS: &[Filter] = &[Filter::Principal];

    async fn live(client: &Client, _: &KafkaProvider, selection: &Selection) -> Result<Vec<Draft>> {
        let principal = selection.get(Filter::Principal).map(|it| Some(it.trim_start_matches("User:").to_owned()));
        let is_wanted = |it: &Desired| principal.as_ref().is_none_or(|name| it.entity.0.get(USER) == Some(name));
        let live = Quotas::of_provider("").read(client, &BTreeSet::new(), &[]).await?.into_values();
        match selection.get(Filter::Id) {
            Some(id) => Ok(named_by(id, live.collect())?.into_iter().map(draft).collect()),
            None => Ok(live.filter(is_wanted).map(draft).collect()),
        }
    }

    fn from_id(id: &str) -> Result<Identified> {
        let selection = || Identified::ToRead(Selection::of([(Filter::Id, id)]));
        readings(id).next().map(|_| selection()).ok_or_else(malformed)
    }

    fn from_state(r#type: &str, attributes: &Value) -> Option<Result<Vec<Draft>>> {
        (r#type == "kafkaquota").then(|| {
            let quotas = in_the_open(attribute(attributes, "config"))?.as_object().into_iter().flatten();
            let quotas =
                quotas.filter_map(|(name, value)| Some((name.clone(), Scalar::text_of(value).parse().ok()?))).collect();
            let entity = entity(text(attributes, "entity_type"), text(attributes, "entity_name"))?;
            Ok(vec![draft(Desired { entity, quotas })])
        })
    }
}

/// The id as `NAME|TYPE`, and then as `TYPE:NAME`. A name may hold either separator, and a type neither.
fn readings(id: &str) -> impl Iterator<Item = Entity> {
    let splits = [id.rsplit_once('|').map(|(name, side)| (side, name)), id.split_once(':')];
    splits.into_iter().flatten().filter_map(|(side, name)| entity(side, name).ok())
}

fn named_by(id: &str, mut live: Vec<Desired>) -> Result<Option<Desired>> {
    if let Some(place) = readings(id).find_map(|entity| live.iter().position(|it| it.entity.key() == entity.key())) {
        return Ok(Some(live.swap_remove(place)));
    }
    // It may be written with `\|`, as other ids are.
    live.retain(|it| it.entity.0.len() == 1);
    import_id::resolve(id, Tail::Nothing, live, id_parts)
}

fn id_parts(quota: &Desired) -> [Part<'_>; 2] {
    let (side, name) = quota.entity.0.first_key_value().map_or(("", None), |(side, name)| (side, name.as_deref()));
    [Part::Name(name.unwrap_or(DEFAULT)), Part::Word(side)]
}

fn malformed() -> Problem {
    Problem::invalid(format!("A quota's id is NAME|TYPE or {DEFAULT}|TYPE, where TYPE is {USER}, {CLIENT_ID} or {IP}."))
}

fn entity(side: &str, name: &str) -> Result<Entity> {
    if ![USER, CLIENT_ID, IP].contains(&side) {
        return Err(malformed());
    }
    Ok(Entity([(side.to_owned(), (!["", DEFAULT].contains(&name)).then(|| name.to_owned()))].into()))
}

fn draft(Desired { entity, quotas }: Desired) -> Draft {
    let number = |value: f64| if value.fract() == 0.0 { json!(value as u64) } else { json!(value) };
    let mut spec: Value = quotas.into_iter().map(|(name, value)| (name, number(value))).collect();
    let mut words = String::new();
    for (side, name) in entity.0.into_iter().rev() {
        words += &format!("{side} {} ", name.as_deref().unwrap_or("default"));
        let (field, value) = name.map_or((format!("default_{side}"), json!(true)), |name| (side, json!(name)));
        spec[camel_case(&field.replace('-', "_"))] = value;
    }
    Draft::new(Name::Own(words.trim_end().replace(' ', "-")), spec)
}
