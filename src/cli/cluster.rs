//! The cluster, for commands. It can only be read.

use kube::{
    Client,
    api::{GetParams, ListParams},
    core::Request,
};
use serde_json::Value;

use super::{Error, Result};
use crate::{
    engine::{Names, kube::ApiError},
    operator::{Kubeconfig, requests},
};

pub struct Reader {
    client: Client,
    /// That of the kubeconfig's context.
    pub namespace: String,
}

impl Reader {
    pub async fn connect(kubeconfig: &Kubeconfig) -> Result<Self> {
        let (config, _) = kubeconfig.load().await.map_err(|error| Error(error.to_string()))?;
        let namespace = config.default_namespace.clone();
        let client = config
            .try_into()
            .map_err(|error| Error(format!("cannot set up the connection to the cluster: {error}")))?;
        Ok(Self { client, namespace })
    }

    pub async fn secret(&self, namespace: &str, name: &str) -> Result<Option<Value>> {
        let request = requests::core("secrets", Some(namespace)).get(name, &GetParams::default());
        if_exists(requests::one(&self.client, request).await)
    }

    pub async fn secret_metadata(&self, namespace: &str, name: &str) -> Result<Option<Value>> {
        let request = requests::core("secrets", Some(namespace)).get_metadata(name, &GetParams::default());
        if_exists(requests::one(&self.client, request).await)
    }

    pub async fn namespaces(&self) -> Result<Vec<Value>> {
        self.list(requests::core("namespaces", None), "").await.map(Option::unwrap_or_default)
    }

    /// Those of all namespaces. `None` if the CRD is not installed.
    pub async fn objects(&self, kind: &Names, selector: &str) -> Result<Option<Vec<Value>>> {
        self.list(requests::objects(kind, None), selector).await
    }

    async fn list(&self, all: Request, selector: &str) -> Result<Option<Vec<Value>>> {
        let mut items = Vec::new();
        let request = |page: &ListParams| all.list(&page.clone().labels(selector));
        let listed = requests::each(&self.client, request, |item| items.push(item)).await;
        if_exists(listed.map(|()| items))
    }
}

fn if_exists<T>(answer: std::result::Result<T, ApiError>) -> Result<Option<T>> {
    requests::if_exists(answer).map_err(|error| Error(format!("cannot read the cluster: {error}")))
}
