//! The people who run commands: an administrator, and a tenant under real RBAC.

use std::{ffi::OsStr, fs, path::PathBuf, process::Command};

use anyhow::ensure;
use testbed::operator::confinement;

use crate::{
    cli::{Run, run},
    support::*,
};

#[derive(Clone)]
pub struct Account {
    pub kubeconfig: PathBuf,
    environment: Vec<(&'static str, String)>,
}

impl Account {
    /// With a variable, such as a credential of the person's own.
    pub fn with(mut self, variable: &'static str, value: &str) -> Self {
        self.environment.push((variable, value.into()));
        self
    }

    /// It inherits nothing, so that it can find no credentials of the person who runs the tests.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", "/nonexistent").env("KUBECONFIG", &self.kubeconfig);
        command.env("KUBECACHEDIR", self.kubeconfig.with_extension("cache")).envs(self.environment.clone());
        command
    }

    /// The arguments in `line` are separated by spaces. The manifests go to standard input.
    pub fn moorline(&self, line: &str, manifests: &[Value]) -> Run {
        run(self.command(BINARY), &Vec::from_iter(line.split(' ')), providers::list(manifests))
    }
}

impl Team {
    pub fn admin(&self) -> Account {
        Account { kubeconfig: self.cluster().kubeconfig.clone(), environment: confinement(&self.bed.outside) }
    }

    /// The ServiceAccount `tenant`, with only the role `edit` in the team's namespace, which its context names.
    pub fn tenant(&self) -> Account {
        self.apply_all(&[self.binding("RoleBinding", "edit")]);
        self.tenant_of(self.name)
    }

    /// As `tenant`, where someone else binds the role.
    pub fn tenant_of(&self, name: &str) -> Account {
        let (cluster, metadata) = (self.cluster(), json!({"name": "tenant", "namespace": name}));
        cluster.aggregate_roles().unwrap();
        self.apply_all(&[json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})]);
        let token = cluster.service_account_token(name, "tenant").unwrap();
        let own = format!("/api/v1/namespaces/{name}");
        self.eventually("the role to apply", || cluster.request_as(&token, Method::GET, &own, None));
        let kubeconfig = cluster.write_kubeconfig(&format!("tenant-{name}"), &token, cluster.port).unwrap();
        let mut config = yaml(&fs::read_to_string(&kubeconfig).unwrap());
        config["contexts"][0]["context"]["namespace"] = json!(name);
        fs::write(&kubeconfig, config.to_string()).unwrap();
        Account { kubeconfig, ..self.admin() }
    }

    /// As `tenant`, and bound to the chart's role for reading providers.
    pub fn tenant_who_reads_providers(&self) -> Account {
        let tenant = self.tenant();
        self.apply_all(&[self.binding("ClusterRoleBinding", "moorline-testbed.moorline-system-provider-reader")]);
        let token = self.cluster().service_account_token(self.name, "tenant").unwrap();
        self.eventually("the role to apply", || {
            let path = "/apis/moorline.dev/v1alpha1/kafkaproviders";
            ensure!(self.cluster().send_as(&token, Method::GET, path, None)?.status().is_success(), "it is refused");
            Ok(())
        });
        tenant
    }

    fn binding(&self, kind: &str, role: &str) -> Value {
        json!({
            "apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind,
            "metadata": {"name": format!("tenant-{}", self.name), "namespace": self.name},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role},
            "subjects": [{"kind": "ServiceAccount", "name": "tenant", "namespace": self.name}],
        })
    }
}
