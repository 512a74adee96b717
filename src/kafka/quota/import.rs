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
    kafka::{client::Client, provider::KafkaProvider, targets::Quotas},
    tfstate::{attribute, camel_case, in_the_open, text},
};

/// What Terraform's provider calls the default in an id.
const DEFAULT: &str = "entity-default";

impl Importable for KafkaQuota {
    const FILTERS: &[Filter] = &[Filter::Principal];

    async fn live(client: &Client, _: &KafkaProvider, selection: &Selection) -> Result<Vec<Draft>> {
        let principal = selection.get(Filter::Principal).map(|it| Some(it.trim_start_matches("User:").to_owned()));
        let is_wanted = |Desired { entity, .. }: &Desired| {
            selection.allows(Filter::Name, &entity.to_string())
                && principal.as_ref().is_none_or(|it| entity.0.get(USER) == Some(it))
        };
        let live = Quotas::of_provider("").read(client, &BTreeSet::new(), &[]).await?;
        Ok(live.into_values().filter(is_wanted).map(draft).collect())
    }

    fn from_id(id: &str) -> Result<Identified> {
        let (name, side) =
            id.rsplit_once('|').or(id.split_once(':').map(|(side, name)| (name, side))).unwrap_or_default();
        Ok(Identified::ToRead(Selection::of([(Filter::Name, entity(side, name)?.to_string().as_str())])))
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

fn entity(side: &str, name: &str) -> Result<Entity> {
    if ![USER, CLIENT_ID, IP].contains(&side) {
        return Err(Problem::invalid(format!(
            "A quota's id is NAME|TYPE or {DEFAULT}|TYPE, where TYPE is {USER}, {CLIENT_ID} or {IP}."
        )));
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
