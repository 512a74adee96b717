//! The cluster, for commands. It can only be read.

use kube::{
    Client,
    api::{GetParams, ListParams},
    core::Request,
};
use serde_json::Value;
use tokio::sync::OnceCell;

use super::{Error, Result};
use crate::{
    api::{GROUP, VERSION},
    engine::{Names, kube::ApiError},
    operator::{Kubeconfig, requests},
};

pub struct Reader {
    client: Client,
    /// That of the kubeconfig's context.
    pub namespace: String,
    served: OnceCell<Value>,
}

pub enum Read<T> {
    Found(T),
    Absent,
    /// With the API server's words.
    Forbidden(ApiError),
}

impl Reader {
    pub async fn connect(kubeconfig: &Kubeconfig) -> Result<Self> {
        let (config, _) = kubeconfig.load().await.map_err(|error| Error(error.to_string()))?;
        let namespace = config.default_namespace.clone();
        let client = config
            .try_into()
            .map_err(|error| Error(format!("cannot set up the connection to the cluster: {error}")))?;
        Ok(Self { client, namespace, served: OnceCell::new() })
    }

    pub async fn secret(&self, namespace: &str, name: &str) -> Result<Option<Value>> {
        let request = requests::core("secrets", Some(namespace)).get(name, &GetParams::default());
        if_exists(requests::one(&self.client, request).await)
    }

    pub async fn secret_metadata(&self, namespace: &str, name: &str) -> Result<Option<Value>> {
        let request = requests::core("secrets", Some(namespace)).get_metadata(name, &GetParams::default());
        if_exists(requests::one(&self.client, request).await)
    }

    pub async fn namespaces(&self) -> Result<Read<Vec<Value>>> {
        self.list(requests::core("namespaces", None), "").await
    }

    /// The roles `view` and `edit` allow this for the namespace that they are bound in.
    pub async fn one_namespace(&self, name: &str) -> Result<Read<Value>> {
        let name: String = form_urlencoded::byte_serialize(name.as_bytes()).collect();
        read(requests::one(&self.client, requests::core("namespaces", None).get(&name, &GetParams::default())).await)
    }

    /// Those of all namespaces. `None` if the CRD is not installed.
    pub async fn objects(&self, kind: &Names, selector: &str) -> Result<Option<Vec<Value>>> {
        self.objects_in(kind, None, selector).await?.allowed()
    }

    pub async fn objects_in(&self, kind: &Names, namespace: Option<&str>, selector: &str) -> Result<Read<Vec<Value>>> {
        self.list(requests::objects(kind, namespace), selector).await
    }

    /// Whether the kind's CRD is installed. Any account may ask this, though not read the CRD.
    pub async fn serves(&self, kind: &Names) -> Result<bool> {
        let discover = async || {
            let request = Request::new(format!("/apis/{GROUP}")).get(VERSION, &GetParams::default());
            if_exists::<Value>(requests::one(&self.client, request).await).map(Option::unwrap_or_default)
        };
        let served = self.served.get_or_try_init(discover).await?;
        Ok(served["resources"].as_array().into_iter().flatten().any(|it| it["name"] == kind.plural))
    }

    async fn list(&self, all: Request, selector: &str) -> Result<Read<Vec<Value>>> {
        let mut items = Vec::new();
        let request = |page: &ListParams| all.list(&page.clone().labels(selector));
        let listed = requests::each(&self.client, request, |item| items.push(item)).await;
        read(listed.map(|()| items))
    }
}

impl<T> Read<T> {
    fn allowed(self) -> Result<Option<T>> {
        match self {
            Self::Found(found) => Ok(Some(found)),
            Self::Absent => Ok(None),
            Self::Forbidden(error) => Err(unread(error)),
        }
    }
}

fn read<T>(answer: std::result::Result<T, ApiError>) -> Result<Read<T>> {
    match requests::if_exists(answer) {
        Ok(found) => Ok(found.map_or(Read::Absent, Read::Found)),
        // Other refusals, such as that of a bad selector, say nothing about the account's rights.
        Err(ApiError::Refused(words)) if words.contains(" is forbidden: ") => {
            Ok(Read::Forbidden(ApiError::Refused(words)))
        }
        Err(error) => Err(unread(error)),
    }
}

fn if_exists<T>(answer: std::result::Result<T, ApiError>) -> Result<Option<T>> {
    read(answer)?.allowed()
}

fn unread(error: ApiError) -> Error {
    Error(format!("cannot read the cluster: {error}"))
}
