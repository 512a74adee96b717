//! Makes KafkaScramUser objects from credentials that exist. Their passwords are never read.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{KafkaScramUser, target::Credential};
use crate::{
    engine::{
        Problem, Result,
        preview::import::{Draft, Filter, Identified, Importable, Name, Selection},
        resources::Resources,
    },
    kafka::{
        client::{Client, Scram},
        import_id::{self, Part, Tail},
        provider::KafkaProvider,
        targets::Users,
    },
    tfstate::{attribute, text},
};

impl Importable for KafkaScramUser {
    const FILTERS: &[Filter] = &[Filter::Name, Filter::Prefix];

    async fn live(client: &Client, _: &KafkaProvider, selection: &Selection) -> Result<Vec<Draft>> {
        let remote = Users::of_provider("").read(client, &BTreeSet::new(), &[]).await?;
        let all = remote.iterations.iter().filter_map(|(key, count)| Some((Credential::from_key(key)?, *count)));
        let wanted: Vec<_> = match selection.get(Filter::Id) {
            Some(id) => Vec::from_iter(import_id::resolve(id, Tail::Password, all.collect(), id_parts)?),
            None => all.filter(|(credential, _)| selection.allows_name(&credential.username)).collect(),
        };
        Ok(wanted.iter().map(|(credential, iterations)| draft(credential, &json!(iterations))).collect())
    }

    fn from_id(id: &str) -> Result<Identified> {
        let has_mechanism = id.split('|').skip(1).any(|part| Scram::ALL.iter().any(|it| it.name() == part));
        has_mechanism.then(|| Identified::ToRead(Selection::of([(Filter::Id, id)]))).ok_or_else(malformed)
    }

    fn from_state(r#type: &str, attributes: &Value) -> Option<Result<Vec<Draft>>> {
        (r#type == "kafkauserscramcredential").then(|| {
            let credential = credential(text(attributes, "username"), text(attributes, "scram_mechanism"))?;
            Ok(vec![draft(&credential, attribute(attributes, "scram_iterations"))])
        })
    }
}

fn credential(username: &str, mechanism: &str) -> Result<Credential> {
    let mechanism = Scram::ALL.into_iter().find(|it| it.name() == mechanism && !username.is_empty());
    Ok(Credential { mechanism: mechanism.ok_or_else(malformed)?, username: username.into() })
}

fn malformed() -> Problem {
    Problem::invalid("A credential's id is USER|SCRAM-SHA-256 or USER|SCRAM-SHA-512.")
}

fn id_parts((credential, _): &(Credential, i32)) -> [Part<'_>; 2] {
    [Part::Name(&credential.username), Part::Word(credential.mechanism.name())]
}

fn draft(Credential { mechanism, username }: &Credential, iterations: &Value) -> Draft {
    let secret = format!("{}-kafka", Name::Own(username.clone()).for_object(username));
    let note = format!("Put the present password in key password of Secret {secret} first: adopting sets it again.");
    let reference = json!({"name": secret, "key": "password"});
    let spec = json!({
        "username": username, "mechanism": mechanism.name(), "iterations": iterations, "passwordSecretRef": reference,
    });
    let suffix = if *mechanism == Scram::Sha256 { "-sha-256" } else { "" };
    Draft { name: Name::Own(format!("{username}{suffix}")), spec, note: Some(note) }
}
