use std::{
    path::Path,
    sync::{Arc, LazyLock, Mutex, MutexGuard, Once},
    time::Duration,
};

use anyhow::ensure;
pub use reqwest::Method;
pub use serde_json::{Value, json};
use testbed::{
    cluster::Cluster,
    emulator::{Cpln, Emulator, Google},
    kafka::Kafka,
    operator::Launcher,
    pki::random_token,
    process::{Process, tail},
};
pub use testbed::{
    emulator::{Call, Effect, Fault},
    providers,
};

pub const BINARY: &str = env!("CARGO_BIN_EXE_moorline");
pub const ACL: &str = "KafkaAcl";
pub const TOPIC: &str = "KafkaTopic";
pub const QUOTA: &str = "KafkaQuota";
pub const USER: &str = "KafkaScramUser";
pub const PROXY: &str = "ComputeRegionTargetHttpsProxy";
pub const LOOKUP: &str = "ComputeInstanceTemplateLookup";
pub const MEMBER: &str = "SpannerDatabaseIamMember";
pub const ENVIRONMENT: &str = "ComposerEnvironment";
pub const POLICY: &str = "CplnPolicy";

/// A cluster with the operator running beside it.
pub struct Bed {
    operator: Mutex<Option<Process>>,
    pub launcher: Launcher,
    pub cluster: Cluster,
    /// The operator's metadata server and proxy.
    pub outside: Emulator<Google>,
}

impl Bed {
    /// For a test that restarts the operator, or changes what all tests share.
    pub fn own() -> Arc<Self> {
        let bed = Self::idle();
        bed.start(&[]);
        bed
    }

    pub fn idle() -> Arc<Self> {
        let (cluster, outside) = (Cluster::start().unwrap(), Emulator::start(&random_token()).unwrap());
        let launcher = Launcher::install(&cluster, Path::new(BINARY), &outside).unwrap();
        Self::from_parts(launcher, cluster, outside)
    }

    pub fn from_parts(launcher: Launcher, cluster: Cluster, outside: Emulator<Google>) -> Arc<Self> {
        Arc::new(Self { operator: Mutex::default(), launcher, cluster, outside })
    }

    pub fn shared() -> Arc<Self> {
        static BED: LazyLock<Arc<Bed>> = LazyLock::new(Bed::own);
        BED.clone()
    }

    pub fn operator(&self) -> MutexGuard<'_, Option<Process>> {
        self.operator.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn start(&self, arguments: &[&str]) {
        let arguments = [&["--settling-time=3s", "--log-level=debug"], arguments].concat();
        *self.operator() = Some(self.launcher.start(&arguments, &self.cluster.scratch.path("moorline.log")).unwrap());
    }

    pub fn kill(&self) {
        self.operator().take();
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.cluster.scratch.path("moorline.log")).unwrap_or_default()
    }
}

pub fn kafka() -> &'static Kafka {
    static KAFKA: LazyLock<anyhow::Result<Kafka>> = LazyLock::new(|| Kafka::start(&[]));
    KAFKA.as_ref().unwrap_or_else(|error| panic!("{error:#}"))
}

/// A namespace, emulators and providers that all bear the test's name, as do its project and org.
pub struct Team {
    pub name: &'static str,
    pub bed: Arc<Bed>,
    pub google: Emulator<Google>,
    pub cpln: Emulator<Cpln>,
}

impl Team {
    pub fn new(name: &'static str) -> Self {
        Self::on(Bed::shared(), name)
    }

    /// A cluster has one provider, which all teams on the shared bed use.
    pub fn with_kafka(name: &'static str) -> Self {
        static PROVIDER: Once = Once::new();
        let (team, port) = (Self::new(name), kafka().ports.plaintext);
        PROVIDER.call_once(|| team.apply_all(&[providers::kafka("default", port)]));
        team
    }

    pub fn on(bed: Arc<Bed>, name: &'static str) -> Self {
        let token = random_token();
        let team = Self { name, bed, google: Emulator::start(&token).unwrap(), cpln: Emulator::start(&token).unwrap() };
        team.google.service().composer.operation_time = Duration::from_millis(150);
        team.cluster().request(Method::POST, "/api/v1/namespaces", Some(&json!({"metadata": {"name": name}}))).unwrap();
        let mut manifests =
            [providers::google(name, name, "moorline", &team.google), providers::cpln(name, name, &team.cpln)].concat();
        for provider in manifests.iter_mut().filter(|manifest| manifest["spec"].is_object()) {
            provider["spec"]["driftInterval"] = json!("1s");
        }
        team.apply_all(&manifests);
        team
    }

    pub fn cluster(&self) -> &Cluster {
        &self.bed.cluster
    }

    pub fn manifest(&self, kind: &str, name: &str, mut spec: Value) -> Value {
        if !kind.starts_with("Kafka") && !kind.ends_with("Provider") && spec["providerRef"].is_null() {
            spec["providerRef"] = json!({"name": self.name});
        }
        json!({"apiVersion": "moorline.dev/v1alpha1", "kind": kind, "metadata": {"name": name, "namespace": self.name}, "spec": spec})
    }

    #[track_caller]
    pub fn apply_all(&self, manifests: &[Value]) {
        self.cluster().apply(&providers::list(manifests)).unwrap();
    }

    #[track_caller]
    pub fn apply(&self, kind: &str, name: &str, spec: Value) {
        self.apply_all(&[self.manifest(kind, name, spec)]);
    }

    /// Applies a spec, and waits until the object says `reason` about it.
    #[track_caller]
    pub fn reach(&self, kind: &str, name: &str, spec: Value, reason: &str) -> Value {
        self.apply(kind, name, spec);
        self.wait(kind, name, reason)
    }

    pub fn path(&self, kind: &str, name: &str) -> String {
        let plural = (kind.to_lowercase() + "s").replace("ys", "ies");
        let namespace = if kind.ends_with("Provider") { String::new() } else { format!("/namespaces/{}", self.name) };
        format!("/apis/moorline.dev/v1alpha1{namespace}/{plural}/{name}")
    }

    pub fn get(&self, kind: &str, name: &str) -> Value {
        self.cluster().get(&self.path(kind, name)).unwrap()
    }

    pub fn try_patch(&self, kind: &str, name: &str, patch: Value) -> anyhow::Result<String> {
        self.cluster().request(Method::PATCH, &self.path(kind, name), Some(&patch))
    }

    #[track_caller]
    pub fn edit(&self, kind: &str, name: &str, spec: Value) {
        self.try_patch(kind, name, json!({"spec": spec})).unwrap();
    }

    /// Asks for a pass, and waits for it.
    #[track_caller]
    pub fn request(&self, kind: &str, name: &str) {
        let token = random_token();
        self.try_patch(kind, name, json!({"metadata": {"annotations": {"moorline.dev/requested-at": token}}})).unwrap();
        self.until("the request to be handled", || self.get(kind, name)["status"]["lastHandledRequestedAt"] == token);
    }

    #[track_caller]
    pub fn wait(&self, kind: &str, name: &str, reason: &str) -> Value {
        self.wait_saying(kind, name, reason, "")
    }

    #[track_caller]
    pub fn wait_saying(&self, kind: &str, name: &str, reason: &str, words: &str) -> Value {
        self.eventually(&format!("{kind} {name} to be {reason} {words}"), || {
            let object = self.cluster().get(&self.path(kind, name))?;
            let (status, ready) = (&object["status"], &object["status"]["conditions"][0]);
            let is_current = status["observedGeneration"] == object["metadata"]["generation"];
            ensure!(is_current && ready["reason"] == reason && message(&object).contains(words), "{status}");
            Ok(object)
        })
    }

    pub fn begin_delete(&self, kind: &str, name: &str) {
        self.cluster().request(Method::DELETE, &self.path(kind, name), None).unwrap();
    }

    #[track_caller]
    pub fn delete(&self, kind: &str, name: &str) {
        self.begin_delete(kind, name);
        self.gone(kind, name);
    }

    #[track_caller]
    pub fn gone(&self, kind: &str, name: &str) {
        self.eventually(&format!("{kind} {name} to go"), || match self.cluster().get(&self.path(kind, name)) {
            Ok(object) => anyhow::bail!("{}", object["status"]),
            Err(error) if error.to_string().starts_with("404") => Ok(()),
            Err(error) => Err(error),
        });
    }

    /// Whether the database that `member` names grants anything to `who`.
    pub fn grants(&self, who: &str) -> bool {
        let policy =
            self.google.service().iam.policy(&format!("projects/{}/instances/main/databases/orders", self.name));
        policy.to_string().contains(&format!("user:{who}@"))
    }

    pub fn store_password(&self, secret: &str, password: &str) {
        let metadata = json!({"name": secret, "namespace": self.name});
        self.apply_all(&[
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"password": password}}),
        ]);
    }

    pub fn events(&self) -> String {
        self.cluster().get(&format!("/apis/events.k8s.io/v1/namespaces/{}/events", self.name)).unwrap()["items"]
            .to_string()
    }

    /// The operator's writes to this team's objects.
    pub fn api_writes(&self) -> usize {
        let is_ours =
            |it: &&Value| it["objectRef"]["namespace"] == self.name && it["objectRef"]["apiGroup"] == "moorline.dev";
        self.cluster().operator_writes().unwrap().iter().filter(is_ours).count()
    }

    #[track_caller]
    pub fn assert_hidden(&self, secret: &str) {
        let providers = self.cluster().kubectl(&["get", "moorline,events", "-A", "-o", "json"], "").unwrap();
        assert!(!providers.contains(secret) && !self.bed.log().contains(secret), "a secret was shown");
    }

    #[track_caller]
    pub fn until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        self.eventually(what, || holds().then_some(()).ok_or(anyhow::anyhow!("not so")));
    }

    #[track_caller]
    pub fn eventually<T>(&self, what: &str, mut attempt: impl FnMut() -> anyhow::Result<T>) -> T {
        let outcome = testbed::wait_for(what, || {
            self.bed.operator().as_mut().map(Process::check_alive).transpose()?;
            attempt()
        });
        match outcome {
            Ok(value) => value,
            Err(error) => panic!("{error:#}\n{}", tail(&self.bed.log(), 10)),
        }
    }
}

impl Drop for Team {
    /// Stops the shared operator from calling emulators that are gone, whose ports others may get.
    fn drop(&mut self) {
        for kind in ["GoogleProvider", "CplnProvider"] {
            let _ = self.cluster().request(Method::DELETE, &self.path(kind, self.name), None);
        }
    }
}

/// An address for an operator's probes and metrics.
pub struct Probes(pub String);

impl Probes {
    pub fn new() -> Self {
        Self(format!("127.0.0.1:{}", testbed::process::free_port().unwrap()))
    }

    /// The status is 0 if nothing listens.
    pub fn get(&self, path: &str) -> (u16, String) {
        let client = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let response = client.get(format!("http://{}{path}", self.0)).send();
        response.map_or((0, String::new()), |response| (response.status().as_u16(), response.text().unwrap()))
    }

    pub fn metric(&self, series: &str) -> Option<f64> {
        self.get("/metrics").1.lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok())
    }
}

pub fn message(object: &Value) -> &str {
    object["status"]["conditions"][0]["message"].as_str().unwrap_or_default()
}

/// `base` with `more` merged in, where `null` removes.
pub fn with(mut base: Value, more: Value) -> Value {
    testbed::emulator::merge(&mut base, &more);
    base
}

/// The calls whose method and path, joined by a space, contain `part`.
pub fn matching(calls: Vec<Call>, part: &str) -> Vec<Call> {
    calls.into_iter().filter(|call| format!("{} {}", call.method, call.path).contains(part)).collect()
}

pub fn acl(user: &str, topic: &str) -> Value {
    json!({"principal": format!("User:{user}"), "operations": ["Write"], "resourceType": "Topic", "resourceName": topic})
}

pub fn member(who: &str) -> Value {
    json!({"instance": "main", "database": "orders", "role": "roles/spanner.databaseUser", "member": format!("user:{who}@example.com")})
}

pub fn environment() -> Value {
    json!({"config": {"nodeConfig": {"serviceAccount": "airflow@example.iam.gserviceaccount.com"}}})
}

pub fn policy() -> Value {
    json!({"targetKind": "secret", "targetLinks": ["db"], "bindings": [{"permissions": ["reveal"], "principalLinks": ["group/data"]}]})
}

pub fn proxy() -> Value {
    json!({"urlMap": "shop", "sslCertificates": ["shop"]})
}

pub fn scram_user(name: &str) -> Value {
    json!({"username": name, "passwordSecretRef": {"name": "login", "key": "password"}})
}
