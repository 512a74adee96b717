//! The Secrets of providers, and those of tenants.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use parking_lot::Mutex;
use secrecy::SecretString;

use super::{
    cache::Snapshot,
    cluster::{ApiError, Cluster},
    document::{Document, ObjectId},
};
use crate::{
    api::{LocalSecretKeyRef, Reason, SecretKeyRef},
    engine::error::{Problem, Result},
};

/// The values are in base64.
pub type SecretData = BTreeMap<String, String>;

/// The Secrets of the operator's namespace. It notes which were read, to tell when a client is out of date.
pub struct Secrets {
    all: Snapshot<SecretData>,
    read: Mutex<BTreeSet<String>>,
}

impl Secrets {
    pub fn new(all: Snapshot<SecretData>) -> Self {
        Self { all, read: Mutex::default() }
    }

    pub fn text(&self, reference: &SecretKeyRef) -> Result<SecretString> {
        let SecretKeyRef { name, key } = reference;
        self.read.lock().insert(name.clone());
        let missing =
            || format!("Secret {name} does not exist in the operator's namespace. Create it there, or fix the name.");
        let data = self.all.get(name.as_str()).ok_or_else(|| Problem::new(Reason::DependencyMissing, missing()))?;
        text(data, name, key)
    }

    /// Whether everything that was read is still the same in `newer`.
    pub fn agree_with(&self, newer: &Snapshot<SecretData>) -> bool {
        self.read.lock().iter().all(|name| self.all.get(name.as_str()) == newer.get(name.as_str()))
    }
}

/// The value as its author meant it: without the byte-order mark and final newline that editors and `echo` add.
fn text(data: &SecretData, name: &str, key: &str) -> Result<SecretString> {
    let value = data.get(key).ok_or_else(|| {
        let keys = data.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let others = if keys.is_empty() { "and no other".into() } else { format!("only: {keys}") };
        let message = format!("Secret {name} has no key {key}, {others}. Add it, or fix the key in the spec.");
        Problem::new(Reason::DependencyMissing, message)
    })?;
    let text = BASE64.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let text = text.filter(|text| !text.contains('\0')).ok_or_else(|| {
        Problem::invalid(format!("Key {key} of Secret {name} is not UTF-8 text. Save the file as UTF-8."))
    })?;
    match text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
        "" => Err(Problem::invalid(format!("Key {key} of Secret {name} is empty. Put the value in it."))),
        text => Ok(text.into()),
    }
}

/// The uid and resourceVersion of a Secret, as `UID/VERSION`.
pub type Version = String;

/// The Secrets that objects name in their own namespaces. Only their versions are kept; a value is read when it is
/// about to be written.
#[derive(Clone, Default)]
pub enum TenantSecrets {
    #[default]
    OffLimits,
    Readable {
        cluster: Arc<dyn Cluster>,
        versions: Snapshot<Version>,
    },
    /// For a preview, which writes nothing. `None` is a Secret that the person may not look at.
    Listed(BTreeMap<String, Option<Version>>),
}

impl TenantSecrets {
    pub fn version_of(secret: Document) -> Version {
        format!("{}/{}", secret.metadata.uid, secret.metadata.resource_version)
    }

    /// `None` if it cannot be told, when the Secret is taken to be unchanged.
    pub fn version(&self, user: &ObjectId, reference: &LocalSecretKeyRef) -> Result<Option<&Version>> {
        let address = format!("{}/{}", user.namespace.as_deref().unwrap_or_default(), reference.name);
        let found = match self {
            Self::OffLimits => return Err(off_limits()),
            Self::Readable { versions, .. } => versions.get(address.as_str()).map(|version| Some(&**version)),
            Self::Listed(versions) => versions.get(&address).map(Option::as_ref),
        };
        found.ok_or_else(|| missing(reference))
    }

    pub async fn read(&self, user: &ObjectId, reference: &LocalSecretKeyRef) -> Result<SecretString> {
        let Self::Readable { cluster, .. } = self else { return Err(off_limits()) };
        let LocalSecretKeyRef { name, key } = reference;
        let unread = |error: ApiError| {
            Problem::new(error.reason(Reason::NotPermitted), format!("Secret {name} cannot be read: {error}."))
        };
        let secret = cluster.read_secret(user.namespace.as_deref().unwrap_or_default(), name).await.map_err(unread)?;
        text(&secret.ok_or_else(|| missing(reference))?.data, name, key)
    }
}

fn off_limits() -> Problem {
    Problem::new(
        Reason::NotPermitted,
        "The operator may not read Secrets in this namespace. An administrator can set the Helm value \
         readTenantSecrets, or pass --read-tenant-secrets.",
    )
}

fn missing(reference: &LocalSecretKeyRef) -> Problem {
    let message = format!("Secret {} does not exist in this namespace. Create it, or fix the name.", reference.name);
    Problem::new(Reason::DependencyMissing, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_that_is_read_at_each_reconnect_is_noted_once() {
        let secrets = Secrets::new(Snapshot::default());
        for _ in 0..3 {
            secrets.text(&SecretKeyRef { name: "login".into(), key: "password".into() }).unwrap_err();
        }
        assert_eq!(secrets.read.lock().len(), 1);
    }
}
