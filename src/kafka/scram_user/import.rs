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
        provider::KafkaProvider,
        targets::Users,
    },
    tfstate::{attribute, text},
};

impl Importable for KafkaScramUser {
    const FILTERS: &[Filter] = &[Filter::Name, Filter::Prefix];

    async fn live(client: &Client, _: &KafkaProvider, selection: &Selection) -> Result<Vec<Draft>> {
        let remote = Users::of_provider("").read(client, &BTreeSet::new(), &[]).await?;
        let wanted = remote.iterations.iter().filter(|(key, _)| selection.allows(Filter::Resource, &key.to_string()));
        let drafts = wanted.filter_map(|(key, iterations)| {
            let credential = Credential::from_key(key).filter(|it| selection.allows_name(&it.username))?;
            Some(draft(&credential, &json!(iterations)))
        });
        Ok(drafts.collect())
    }

    fn from_id(id: &str) -> Result<Identified> {
        let mut parts = id.split('|');
        let key = credential(parts.next().unwrap_or_default(), parts.next().unwrap_or_default())?.key();
        Ok(Identified::ToRead(Selection::of([(Filter::Resource, key.to_string().as_str())])))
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
    let mechanism =
        mechanism.ok_or_else(|| Problem::invalid("A credential's id is USER|SCRAM-SHA-256 or USER|SCRAM-SHA-512."))?;
    Ok(Credential { mechanism, username: username.into() })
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
