//! The Secrets that objects name in their own namespaces. Only their versions are kept; a value is read when it is
//! about to be written.

use std::{collections::BTreeMap, sync::Arc};

use secrecy::SecretString;

use super::{
    Problem, Result,
    cluster::{ApiError, Cluster, Document, ObjectId},
    mirror::Snapshot,
    secrets,
};
use crate::api::{LocalSecretKeyRef, Reason};

/// The uid and resourceVersion of a Secret, as `UID/VERSION`.
pub type Version = String;

#[derive(Clone, Default)]
pub enum TenantSecrets {
    #[default]
    OffLimits,
    Readable {
        cluster: Arc<dyn Cluster>,
        versions: Snapshot<Version>,
    },
    /// For a forecast, which writes nothing. `None` is a Secret that the person may not look at.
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
        let secret =
            cluster.read_secret(user.namespace.as_deref().unwrap_or_default(), name).await.map_err(|error| {
                let reason =
                    if matches!(error, ApiError::Refused(_)) { Reason::NotPermitted } else { Reason::Retrying };
                Problem::new(reason, format!("Secret {name} cannot be read: {error}."))
            })?;
        secrets::text(&secret.ok_or_else(|| missing(reference))?.data, name, key)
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
    let message = format!("Secret {} does not exist in this namespace. Create it, or mend the name.", reference.name);
    Problem::new(Reason::DependencyMissing, message)
}
