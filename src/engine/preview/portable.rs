//! Providers, as the commands use them on a person's machine.

use std::{collections::BTreeMap, fs::File, io::Read, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::world::{Access, World};
use crate::{
    api::Reason,
    engine::{
        error::{Problem, Result},
        kind::Provider,
        kube::{SecretData, Secrets, parse_spec},
        plan::{missing_provider, not_ready},
    },
};

/// A Secret holds no more.
const LARGEST_FILE: u64 = 1 << 20;

pub trait Portable: Provider {
    /// A spec, less its `access`, that does for checking `object` where the real provider is not at hand.
    fn stand_in(name: &str, object: &Value) -> Value;
    /// Where its credentials go, other than to the service's own public address.
    fn destinations(&self) -> Vec<Destination>;
    /// Makes a spec take its credentials from `local`, and from no Secret.
    fn localise(spec: &mut Value, local: &mut LocalSecret<'_>) -> Result<()>;

    /// The spec to use where there is no provider at all, if the environment says enough.
    fn implicit(_local: &LocalSecret<'_>) -> Option<Value> {
        None
    }
}

#[derive(PartialEq)]
pub struct Destination {
    pub address: String,
    /// Whatever else decides who gets to see what is sent there.
    pub protection: String,
}

impl Destination {
    pub fn url(address: &str) -> Self {
        Self { address: address.trim_end_matches('/').into(), protection: String::new() }
    }
}

/// Stands in for a provider's Secrets, and is filled from environment variables.
pub struct LocalSecret<'a> {
    environment: &'a dyn Fn(&str) -> Option<String>,
    pub data: SecretData,
}

impl<'a> LocalSecret<'a> {
    pub const NAME: &'static str = "environment";

    pub fn new(environment: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { environment, data: SecretData::new() }
    }

    /// The first of `variables` that is set, and its value.
    pub fn first<'v>(&self, variables: &[&'v str]) -> Option<(&'v str, String)> {
        variables.iter().find_map(|name| Some((*name, (self.environment)(name).filter(|it| !it.trim().is_empty())?)))
    }

    /// Returns a reference to the value.
    pub fn store(&mut self, key: &str, value: impl AsRef<[u8]>) -> Value {
        self.data.insert(key.into(), BASE64.encode(value));
        json!({"name": Self::NAME, "key": key})
    }

    pub fn require(&mut self, variable: &str) -> Result<Value> {
        let (_, value) = self.first(&[variable]).ok_or_else(|| unset(variable))?;
        Ok(self.store(variable, value))
    }

    /// For a file that is read later.
    pub fn path(&self, variable: &str) -> Result<Value> {
        let (_, path) = self.first(&[variable]).ok_or_else(|| unset(variable))?;
        Ok(json!(std::path::absolute(path).map_err(|_| unset(variable))?.to_string_lossy()))
    }

    /// For a variable that holds a path, or else the file's text itself, which begins with `opening`.
    pub fn file(&self, variables: &[&str], opening: &str) -> Result<Option<Vec<u8>>> {
        let Some((variable, value)) = self.first(variables) else { return Ok(None) };
        if value.trim_start_matches('\u{feff}').trim_start().starts_with(opening) {
            return Ok(Some(value.into()));
        }
        // It may be a mangled key, so it is not shown.
        let unreadable = |error: std::io::Error| {
            Problem::invalid(format!(
                "{variable} neither begins with {opening} nor names a readable file ({}).",
                error.kind()
            ))
        };
        let mut bytes = Vec::new();
        File::open(value).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
        if bytes.len() as u64 > LARGEST_FILE {
            return Err(Problem::invalid(format!("{variable} names a file over the limit of 1 MiB.")));
        }
        Ok(Some(bytes))
    }

    pub fn require_file(&self, variable: &str, opening: &str) -> Result<Vec<u8>> {
        self.file(&[variable], opening)?.ok_or_else(|| unset(variable))
    }
}

fn unset(variable: &str) -> Problem {
    Problem::invalid(format!("--local-credentials needs {variable} for this provider."))
}

pub async fn connect<P: Provider>(access: &Access) -> Result<(P, P::Client)> {
    let spec = parse_spec::<P>(&access.spec)?;
    let client = spec.client(&Secrets::new(Arc::new(access.secrets.clone()?)))?;
    let expected = spec.cluster_id().or(access.recorded_cluster_id.as_deref());
    match P::probe(&client).await?.zip(expected).filter(|(found, expected)| found != expected) {
        Some((found, expected)) => {
            Err(Problem::new(Reason::ClusterChanged, format!("The servers belong to cluster {found}, not {expected}.")))
        }
        None => Ok((spec, client)),
    }
}

/// The providers of a world. Each connects once, and only if it is needed.
pub struct Connections<'a, P: Provider>(BTreeMap<&'a str, Connection<'a, P>>);

struct Connection<'a, P: Provider> {
    access: &'a Access,
    spec: Result<Arc<P>>,
    client: OnceCell<Result<P::Client>>,
}

impl<'a, P: Provider> Connections<'a, P> {
    pub fn new(world: &'a World<'a>) -> Self {
        let connection = |access: &'a Access| Connection {
            access,
            spec: parse_spec(&access.spec).map(Arc::new),
            client: OnceCell::new(),
        };
        Self(world.providers.iter().map(|(name, access)| (name.as_str(), connection(access))).collect())
    }

    fn get(&self, name: &str) -> Result<&Connection<'a, P>> {
        self.0.get(name).ok_or_else(|| missing_provider::<P>(name))
    }

    pub(super) fn spec(&self, name: &str) -> Result<&P> {
        self.get(name)?.spec.as_deref().map_err(|problem| not_ready::<P>(name, problem))
    }

    pub(super) async fn client(&self, name: &str) -> Result<&P::Client> {
        let Connection { access, client, .. } = self.get(name)?;
        let client = client.get_or_init(async || connect::<P>(access).await.map(|(_, client)| client)).await;
        client.as_ref().map_err(|problem| problem.about(format_args!("{} {name}", P::NAMES.kind)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_credentials_with_no_end_is_refused() {
        let problem = LocalSecret::new(&|_| Some("/dev/zero".into())).file(&["KEY"], "{").unwrap_err();
        assert_eq!(problem.to_string(), "KEY names a file over the limit of 1 MiB.");
    }
}
