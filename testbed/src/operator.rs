//! Installs Moorline in a cluster, and runs it as a process beside it.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{cluster::Cluster, emulator::Emulator, emulator::Google, process::Process, release::Release, repository};

pub const NAMESPACE: &str = "moorline-system";
const RELEASE: &str = "moorline-testbed";
const CHART: &str = "deploy/helm/moorline";
/// Helm's option for the whole Google catalogue.
pub const EVERY_SERVICE: &str = "--set=googleServices={all}";

pub fn chart() -> String {
    repository().join(CHART).display().to_string()
}

fn install_chart(cluster: &Cluster, chart: &str, options: &[&str]) -> Result<()> {
    let values = "--set=replicaCount=0,readTenantSecrets=true";
    let install = ["install", RELEASE, chart, "-n", NAMESPACE, "--create-namespace", values];
    cluster.helm(&[&install, options].concat(), "").map(drop)
}

/// Upgrades the CRDs and the chart to this version, with the commands of `docs/install.md`.
pub fn upgrade_chart(cluster: &Cluster) -> Result<()> {
    let crds = cluster.helm(&["show", "crds", &chart()], "")?;
    cluster.kubectl(&["apply", "--server-side", "--force-conflicts", "-f", "-"], &crds)?;
    cluster.helm(&["upgrade", RELEASE, &chart(), "--namespace", NAMESPACE, "--reset-then-reuse-values"], "").map(drop)
}

/// What it takes to start the operator, any number of times.
#[derive(Clone)]
pub struct Launcher {
    pub binary: PathBuf,
    pub kubeconfig: PathBuf,
    pub token: String,
    pub environment: Vec<(&'static str, String)>,
}

impl Launcher {
    /// Installs the chart with no replicas, since no node could run them. The process takes their place.
    pub fn install(cluster: &Cluster, binary: &Path, google: &Emulator<Google>) -> Result<Self> {
        Self::install_with(cluster, binary, google, &[])
    }

    pub fn install_with(cluster: &Cluster, binary: &Path, google: &Emulator<Google>, options: &[&str]) -> Result<Self> {
        Self::install_from(cluster, &repository(), binary, google, options)
    }

    /// `source` is a copy of the repository, and has the chart.
    pub fn install_from(
        cluster: &Cluster,
        source: &Path,
        binary: &Path,
        google: &Emulator<Google>,
        options: &[&str],
    ) -> Result<Self> {
        install_chart(cluster, &source.join(CHART).display().to_string(), options)?;
        // In every namespace, where a real cluster would have a RoleBinding in some.
        let (role, account) = (format!("{RELEASE}.{NAMESPACE}-secrets"), format!("{NAMESPACE}:{RELEASE}"));
        cluster.kubectl(
            &["create", "clusterrolebinding", &role, "--clusterrole", &role, "--serviceaccount", &account],
            "",
        )?;
        Self::for_installed_chart(cluster, RELEASE, binary, google)
    }

    /// Installs an earlier release's chart and CRDs, to run that release's program.
    pub fn install_release(cluster: &Cluster, release: &Release, google: &Emulator<Google>) -> Result<Self> {
        install_chart(cluster, &release.source.join(CHART).display().to_string(), &[])?;
        Self::for_installed_chart(cluster, RELEASE, &release.binary, google)
    }

    /// The operator runs as the chart's ServiceAccount, so whatever it does also proves the chart's RBAC.
    pub fn for_installed_chart(
        cluster: &Cluster,
        release: &str,
        binary: &Path,
        google: &Emulator<Google>,
    ) -> Result<Self> {
        // `kubectl wait` takes a tenth of a second for each, and gives up on one that has no conditions yet.
        crate::wait_for("the CRDs", || {
            let established = "jsonpath={range .items[*]}{.status.conditions[?(@.type=='Established')].status},{end}";
            let all = cluster.kubectl(&["get", "crd", "-o", established], "")?;
            anyhow::ensure!(all.split_terminator(',').all(|it| it == "True"), "not all are established");
            Ok(())
        })?;
        let token = cluster.service_account_token(NAMESPACE, release)?;
        let kubeconfig = cluster.write_kubeconfig("moorline", &token, cluster.port)?;
        Ok(Self { binary: binary.to_owned(), kubeconfig, token, environment: confinement(google) })
    }

    /// It inherits nothing, so that it can find no credentials of the person who runs the tests.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        command.env_clear().envs(self.environment.clone()).env("KUBECONFIG", &self.kubeconfig);
        // As the image does.
        command.env("MALLOC_ARENA_MAX", "1");
        command
    }

    pub fn start(&self, arguments: &[&str], log: &Path) -> Result<Process> {
        Process::start(self.command().args(["run", "--read-tenant-secrets"]).args(arguments), log)
    }
}

/// Variables that send anything bound for the outside to the emulator, which refuses it.
pub fn confinement(google: &Emulator<Google>) -> Vec<(&'static str, String)> {
    vec![
        ("GCE_METADATA_HOST", format!("127.0.0.1:{}", google.port)),
        ("AWS_EC2_METADATA_DISABLED", "true".into()),
        ("HTTPS_PROXY", google.url()),
        ("NO_PROXY", "127.0.0.1,localhost".into()),
    ]
}
