//! Installs Moorline in a cluster, and runs it as a process beside it.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{cluster::Cluster, emulator::Emulator, emulator::Google, process::Process, repository};

pub const NAMESPACE: &str = "moorline-system";

/// What it takes to start the operator, any number of times.
#[derive(Clone)]
pub struct Launcher {
    pub binary: PathBuf,
    pub kubeconfig: PathBuf,
    pub token: String,
    environment: Vec<(&'static str, String)>,
}

impl Launcher {
    /// Installs the CRDs and the operator's account.
    pub fn install(cluster: &Cluster, binary: &Path, google: &Emulator<Google>) -> Result<Self> {
        cluster.kubectl(&["create", "-f", &repository().join("crds").to_string_lossy()], "")?;
        cluster.kubectl(&["create", "namespace", NAMESPACE], "")?;
        cluster.kubectl(&["create", "serviceaccount", "moorline", "-n", NAMESPACE], "")?;
        let account = format!("--serviceaccount={NAMESPACE}:moorline");
        cluster.kubectl(&["create", "clusterrolebinding", "moorline", "--clusterrole=cluster-admin", &account], "")?;
        cluster.kubectl(&["wait", "--for=condition=Established", "crd", "--all"], "")?;
        let token = cluster.service_account_token(NAMESPACE, "moorline")?;
        let kubeconfig = cluster.write_kubeconfig("moorline", &token, cluster.port)?;
        Ok(Self { binary: binary.to_owned(), kubeconfig, token, environment: confinement(google) })
    }

    /// It inherits nothing, so that it can find no credentials of the person who runs the tests.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        command.env_clear().envs(self.environment.clone()).env("KUBECONFIG", &self.kubeconfig);
        command
    }

    pub fn start(&self, arguments: &[&str], log: &Path) -> Result<Process> {
        Process::start(self.command().arg("run").args(arguments), log)
    }
}

/// Variables that send anything bound for the outside to the emulator, which refuses it.
pub fn confinement(google: &Emulator<Google>) -> Vec<(&'static str, String)> {
    vec![
        ("GCE_METADATA_HOST", format!("127.0.0.1:{}", google.port)),
        ("HTTPS_PROXY", google.url()),
        ("NO_PROXY", "127.0.0.1,localhost".into()),
    ]
}
