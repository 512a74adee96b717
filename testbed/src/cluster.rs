//! A real Kubernetes control plane, with no nodes.

use std::{
    fs,
    io::BufReader,
    path::PathBuf,
    process::Command,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use reqwest::{
    Certificate, Method,
    blocking::{Client, Response},
};
use serde_json::{Value, json};

use crate::{
    pki::{Authority, random_token},
    process::{Process, Scratch, free_port, output},
    tools, wait_for,
};

pub struct Cluster {
    pub port: u16,
    /// An administrator's.
    pub kubeconfig: PathBuf,
    token: String,
    /// The certificate, in PEM, by which to trust the API server.
    pub authority: String,
    http: Client,
    etcd_url: String,
    api_server: Mutex<Option<Process>>,
    others: Mutex<Vec<Process>>,
    pub scratch: Scratch,
}

impl Cluster {
    pub fn start() -> Result<Self> {
        let (scratch, authority, token) = (Scratch::new()?, Authority::new()?, random_token());
        let (serving, signing) = (authority.issue("kube-apiserver")?, authority.issue("service-accounts")?);
        scratch.write("serving.crt", serving.certificate)?;
        scratch.write("serving.key", serving.key)?;
        scratch.write("signing.crt", signing.certificate)?;
        scratch.write("signing.key", signing.key)?;
        scratch.write("tokens.csv", format!("{token},admin,admin,system:masters\n"))?;
        let operator_writes = json!({
            "level": "Metadata", "userGroups": ["system:serviceaccounts"],
            "verbs": ["create", "update", "patch", "delete"],
        });
        let audit = json!({
            "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
            "rules": [operator_writes],
        });
        scratch.write("audit.json", audit.to_string())?;

        let (etcd_url, peer_url) =
            (format!("http://127.0.0.1:{}", free_port()?), format!("http://127.0.0.1:{}", free_port()?));
        let mut etcd = Command::new(tools::kubernetes("etcd")?);
        etcd.current_dir(scratch.path("")).args(["--data-dir=etcd", "--unsafe-no-fsync"]);
        etcd.args(["--listen-client-urls", &etcd_url, "--advertise-client-urls", &etcd_url]);
        etcd.args(["--listen-peer-urls", &peer_url, "--initial-advertise-peer-urls", &peer_url]);
        etcd.arg(format!("--initial-cluster=default={peer_url}"));
        let etcd = Process::start(&mut etcd, &scratch.path("etcd.log"))?;

        let roots = [Certificate::from_pem(authority.certificate().as_bytes())?];
        let cluster = Self {
            port: free_port()?,
            kubeconfig: scratch.path("admin.kubeconfig"),
            authority: authority.certificate(),
            http: Client::builder().tls_certs_only(roots).no_proxy().http1_only().build()?,
            api_server: Mutex::default(),
            others: Mutex::new(vec![etcd]),
            token,
            etcd_url,
            scratch,
        };
        cluster.write_kubeconfig("admin", &cluster.token, cluster.port)?;
        cluster.restart_api_server()?;
        Ok(cluster)
    }

    /// The id of the API server's process, if it runs.
    pub fn api_server_id(&self) -> Option<u32> {
        self.api_server.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map(Process::id)
    }

    /// Kills the API server, if it runs, and returns once a new one is ready.
    pub fn restart_api_server(&self) -> Result<()> {
        let mut slot = self.api_server.lock().unwrap_or_else(PoisonError::into_inner);
        drop(slot.take());
        let mut command = Command::new(tools::kubernetes("kube-apiserver")?);
        command.current_dir(self.scratch.path("")).args([
            &format!("--etcd-servers={}", self.etcd_url),
            &format!("--secure-port={}", self.port),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--tls-cert-file=serving.crt",
            "--tls-private-key-file=serving.key",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=signing.crt",
            "--service-account-signing-key-file=signing.key",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--audit-policy-file=audit.json",
            "--audit-log-path=audit.log",
        ]);
        let process = slot.insert(Process::start(&mut command, &self.scratch.path("kube-apiserver.log"))?);
        wait_for("the API server", || {
            process.check_alive()?;
            self.request(Method::GET, "/readyz", None)?;
            self.get("/api/v1/namespaces/default").map(drop)
        })
    }

    /// The controllers that empty deleted namespaces, collect garbage, aggregate roles and make pods.
    pub fn start_controllers(&self) -> Result<()> {
        let all = "namespace,garbagecollector,clusterrole-aggregation,serviceaccount,deployment,replicaset";
        let process = self.controller_manager(all)?;
        self.others.lock().unwrap_or_else(PoisonError::into_inner).push(process);
        Ok(())
    }

    /// Fills the role `edit`, which is empty until a controller does that. The chart has to be installed.
    pub fn aggregate_roles(&self) -> Result<()> {
        let is_filled = || {
            let rules = self.get("/apis/rbac.authorization.k8s.io/v1/clusterroles/edit")?["rules"].take();
            let has = |list: &Value, word: &str| list.as_array().is_some_and(|list| list.contains(&json!(word)));
            for (verb, resource) in
                [("list", "kafkaacls"), ("create", "kafkaacls"), ("get", "namespaces"), ("get", "secrets")]
            {
                let mut rules = rules.as_array().into_iter().flatten();
                ensure!(
                    rules.any(|it| has(&it["verbs"], verb) && has(&it["resources"], resource)),
                    "it cannot {verb} {resource}"
                );
            }
            Ok(())
        };
        // Tests that come at once share one controller.
        let _turn = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        is_filled().or_else(|_| {
            let _controller = self.controller_manager("clusterrole-aggregation")?;
            wait_for("the role edit", is_filled)
        })
    }

    fn controller_manager(&self, controllers: &str) -> Result<Process> {
        let mut command = Command::new(tools::kubernetes("kube-controller-manager")?);
        command.arg("--kubeconfig").arg(&self.kubeconfig).args(["--leader-elect=false", "--secure-port=0"]);
        command.arg(format!("--controllers={controllers}"));
        Process::start(&mut command, &self.scratch.path("kube-controller-manager.log"))
    }

    /// `port` is the API server's own, or that of a gate in front of it.
    pub fn write_kubeconfig(&self, name: &str, token: &str, port: u16) -> Result<PathBuf> {
        let cluster = json!({
            "server": format!("https://127.0.0.1:{port}"), "certificate-authority-data": BASE64.encode(&self.authority),
        });
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "testbed", "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": "testbed", "context": {"cluster": "testbed", "user": name}}],
            "current-context": "testbed",
        });
        self.scratch.write(&format!("{name}.kubeconfig"), config.to_string())
    }

    pub fn kubectl(&self, arguments: &[&str], input: &str) -> Result<String> {
        let mut kubectl = Command::new(tools::kubernetes("kubectl")?);
        kubectl.env("KUBECONFIG", &self.kubeconfig).env("KUBECACHEDIR", self.scratch.path("kubectl-cache"));
        output(kubectl.args(arguments), input)
    }

    pub fn helm(&self, arguments: &[&str], input: &str) -> Result<String> {
        let mut helm = Command::new(tools::helm()?);
        for variable in ["KUBECACHEDIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"] {
            helm.env(variable, self.scratch.path("helm"));
        }
        output(helm.env("KUBECONFIG", &self.kubeconfig).args(arguments), input)
    }

    pub fn apply(&self, manifests: &str) -> Result<String> {
        self.kubectl(&["apply", "-f", "-"], manifests)
    }

    /// A direct call, far cheaper than kubectl. A PATCH is a merge patch.
    pub fn request(&self, method: Method, path: &str, body: Option<&Value>) -> Result<String> {
        self.request_as(&self.token, method, path, body)
    }

    pub fn request_as(&self, token: &str, method: Method, path: &str, body: Option<&Value>) -> Result<String> {
        let response = self.send_as(token, method, path, body)?;
        let (status, text) = (response.status(), response.text()?);
        ensure!(status.is_success(), "{status}: {text}");
        Ok(text)
    }

    /// The whole response, whatever its status.
    pub fn send_as(&self, token: &str, method: Method, path: &str, body: Option<&Value>) -> Result<Response> {
        let content_type = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let request = self.http.request(method, format!("https://127.0.0.1:{}{path}", self.port)).bearer_auth(token);
        let body = body.map(Value::to_string).unwrap_or_default();
        Ok(request.header("content-type", content_type).body(body).send()?)
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.request(Method::GET, path, None)?)?)
    }

    /// The events of a watch, which ends after half an hour.
    pub fn watch(
        &self,
        collection: &str,
        query: &str,
    ) -> Result<impl Iterator<Item = serde_json::Result<Value>> + use<>> {
        let url = format!("https://127.0.0.1:{}{collection}?watch=1&timeoutSeconds=1800&{query}", self.port);
        let request = self.http.get(url).bearer_auth(&self.token).timeout(Duration::from_mins(31));
        Ok(serde_json::Deserializer::from_reader(BufReader::new(request.send()?.error_for_status()?)).into_iter())
    }

    pub fn service_account_token(&self, namespace: &str, name: &str) -> Result<String> {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token");
        let answer =
            self.request(Method::POST, &path, Some(&json!({"spec": {"expirationSeconds": 30 * 24 * 3600}})))?;
        Ok(serde_json::from_str::<Value>(&answer)?["status"]["token"].as_str().context("no token")?.to_owned())
    }

    /// The audit log's entry for each write that a service account has tried.
    pub fn operator_writes(&self) -> Result<Vec<Value>> {
        let log = fs::read_to_string(self.scratch.path("audit.log")).unwrap_or_default();
        Ok(log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }
}
