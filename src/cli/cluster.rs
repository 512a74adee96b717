//! The cluster, for commands. It can only be read.

use std::time::Duration;

use http::Request;
use kube::Client;
use serde_json::Value;
use tokio::time::timeout;

use super::{Error, Result};
use crate::{
    api::{GROUP, VERSION},
    engine::Names,
    operator::Kubeconfig,
};

const TIMEOUT: Duration = Duration::from_secs(30);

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

    /// `None` if it does not exist.
    async fn get(&self, path: &str, accept: &str) -> Result<Option<Value>> {
        let fail = |cause: String| Error(format!("cannot read the cluster: {cause}"));
        let request =
            Request::get(path).header("accept", accept).body(Vec::new()).map_err(|error| fail(error.to_string()))?;
        match timeout(TIMEOUT, self.client.request(request))
            .await
            .map_err(|_| fail(format!("no answer in {TIMEOUT:?}")))?
        {
            Ok(found) => Ok(Some(found)),
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
            Err(kube::Error::Api(status)) => Err(fail(status.message)),
            Err(error) => Err(fail(error.to_string())),
        }
    }

    pub async fn secret(&self, namespace: &str, name: &str) -> Result<Option<Value>> {
        self.get(&secret_path(namespace, name), "application/json").await
    }

    pub async fn secret_metadata(&self, namespace: &str, name: &str) -> Result<Option<Value>> {
        self.get(&secret_path(namespace, name), "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1").await
    }

    pub async fn namespaces(&self) -> Result<Vec<Value>> {
        self.list("/api/v1/namespaces", "").await.map(Option::unwrap_or_default)
    }

    /// Those of all namespaces. `None` if the CRD is not installed.
    pub async fn objects(&self, kind: &Names, selector: &str) -> Result<Option<Vec<Value>>> {
        self.list(&format!("/apis/{GROUP}/{VERSION}/{}", kind.plural), selector).await
    }

    async fn list(&self, path: &str, selector: &str) -> Result<Option<Vec<Value>>> {
        let (mut items, mut token) = (Vec::new(), String::new());
        loop {
            let pairs = [("limit", "500"), ("labelSelector", selector), ("continue", &token)];
            let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
            let Some(mut page) = self.get(&format!("{path}?{query}"), "application/json").await? else {
                return Ok(None);
            };
            items.append(page["items"].as_array_mut().unwrap_or(&mut Vec::new()));
            token = page["metadata"]["continue"].as_str().unwrap_or_default().to_owned();
            if token.is_empty() {
                return Ok(Some(items));
            }
        }
    }
}

/// The name may come from an unreviewed file, and has to stay a name.
fn secret_path(namespace: &str, name: &str) -> String {
    let [namespace, name] =
        [namespace, name].map(|part| form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>());
    format!("/api/v1/namespaces/{namespace}/secrets/{name}")
}
