//! How to reach the cluster.

use std::path::PathBuf;

use clap::Args;
use kube::config::{self, Config, KubeConfigOptions};

use super::Error;

pub const DEFAULT_NAMESPACE: &str = "moorline-system";

#[derive(Args)]
pub struct Kubeconfig {
    /// The kubeconfig file [default: $KUBECONFIG, then ~/.kube/config, then the pod's service account]
    #[arg(long, env = "MOORLINE_KUBECONFIG", value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context [default: the current one]
    #[arg(long, env = "MOORLINE_CONTEXT")]
    context: Option<String>,
}

impl Kubeconfig {
    /// With the namespace that the operator has by default.
    pub async fn load(&self) -> Result<(Config, String), Error> {
        let chosen = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        let from_file = match self.kubeconfig.as_ref().map(config::Kubeconfig::read_from) {
            Some(Ok(file)) => Config::from_custom_kubeconfig(file, &chosen).await,
            Some(Err(error)) => Err(error),
            None => Config::from_kubeconfig(&chosen).await,
        };
        match (from_file, Config::incluster()) {
            (Ok(config), _) => Ok((config, DEFAULT_NAMESPACE.to_owned())),
            (Err(_), Ok(config)) if self.kubeconfig.is_none() && self.context.is_none() => {
                let namespace = config.default_namespace.clone();
                Ok((config, namespace))
            }
            // A parser's message goes on to quote the file, which holds credentials.
            (Err(error), _) => Err(Error::Kubeconfig(error.to_string().lines().take(1).collect())),
        }
    }
}
