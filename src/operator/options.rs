use std::{net::SocketAddr, path::PathBuf, time::Duration};

use clap::{Args, ValueEnum};
use jiff::SignedDuration;
use kube::config::{Config, KubeConfigOptions, Kubeconfig};

use super::Error;
use crate::{cpln, engine::Family, google, kafka};

const DEFAULT_NAMESPACE: &str = "moorline-system";

#[derive(Args)]
pub struct Options {
    /// The kubeconfig file [default: $KUBECONFIG, then ~/.kube/config, then the pod's service account]
    #[arg(long, env = "MOORLINE_KUBECONFIG", value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context [default: the current one]
    #[arg(long, env = "MOORLINE_CONTEXT")]
    context: Option<String>,
    /// The namespace that holds the providers' Secrets and the Leases [default: the pod's own, else moorline-system]
    #[arg(long, short, env = "MOORLINE_NAMESPACE")]
    namespace: Option<String>,
    /// Goes into the owner marks on remote resources. Give each cluster its own, and never change it
    #[arg(long, env = "MOORLINE_CLUSTER_NAME", default_value = "default", value_name = "NAME")]
    pub cluster_name: String,
    /// How long a remote write that got no answer may take to land. Its record is kept that long
    #[arg(long, env = "MOORLINE_SETTLING_TIME", default_value = "20s", value_parser = duration, value_name = "TIME")]
    pub settling_time: Duration,
    /// Let objects name Secrets in their own namespaces, as KafkaScramUser does. Needs the right to read all Secrets
    #[arg(long, env = "MOORLINE_READ_TENANT_SECRETS")]
    pub read_tenant_secrets: bool,
    /// The families to run. Each has a Lease of its own, so they can run as separate Deployments
    #[arg(long, env = "MOORLINE_FAMILIES", value_delimiter = ',', default_value = "google,kafka,cpln")]
    pub families: Vec<FamilyName>,
    /// How long a standby waits for a leader that has gone silent
    #[arg(long, env = "MOORLINE_LEASE_DURATION", default_value = "15s", value_parser = duration, value_name = "TIME")]
    pub lease_duration: Duration,
    /// Where to serve /healthz, /readyz and /metrics, such as 0.0.0.0:8080 [default: nowhere]
    #[arg(long, env = "MOORLINE_HTTP_ADDRESS", value_name = "IP:PORT")]
    pub http_address: Option<SocketAddr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum FamilyName {
    Google,
    Kafka,
    Cpln,
}

impl FamilyName {
    pub const ALL: [Self; 3] = [Self::Google, Self::Kafka, Self::Cpln];

    pub fn name(self) -> &'static str {
        match self {
            Self::Google => "google",
            Self::Kafka => "kafka",
            Self::Cpln => "cpln",
        }
    }

    pub fn family(self) -> Family {
        match self {
            Self::Google => google::family(),
            Self::Kafka => kafka::family(),
            Self::Cpln => cpln::family(),
        }
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let parsed = text.parse::<SignedDuration>().ok().and_then(|parsed| Duration::try_from(parsed).ok());
    let allowed = Duration::from_secs(1)..=Duration::from_hours(1);
    parsed
        .filter(|time| allowed.contains(time) && time.subsec_nanos() == 0)
        .ok_or("write whole seconds from 1s to 1h, such as 30s or 2m")
}

impl Options {
    /// How to reach the cluster, and the operator's namespace in it.
    pub async fn connection(&self) -> Result<(Config, String), Error> {
        let chosen = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        let from_file = match self.kubeconfig.as_ref().map(Kubeconfig::read_from) {
            Some(Ok(file)) => Config::from_custom_kubeconfig(file, &chosen).await,
            Some(Err(error)) => Err(error),
            None => Config::from_kubeconfig(&chosen).await,
        };
        let (config, namespace) = match (from_file, Config::incluster()) {
            (Ok(config), _) => (config, DEFAULT_NAMESPACE.to_owned()),
            (Err(_), Ok(config)) if self.kubeconfig.is_none() && self.context.is_none() => {
                let namespace = config.default_namespace.clone();
                (config, namespace)
            }
            // A parser's message goes on to quote the file, which holds credentials.
            (Err(error), _) => return Err(Error::Kubeconfig(error.to_string().lines().take(1).collect())),
        };
        Ok((config, self.namespace.clone().unwrap_or(namespace)))
    }
}
