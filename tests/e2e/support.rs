use std::{
    sync::{Arc, LazyLock, Once},
    time::Duration,
};

use anyhow::ensure;
pub use reqwest::Method;
pub use serde_json::{Value, json};
pub use testbed::emulator::{Call, Effect, Fault};
use testbed::{
    cluster::Cluster,
    emulator::{Cpln, Emulator, Google},
    kafka::Kafka,
    pki::random_token,
    process::{Process, tail},
};

pub use crate::bed::Bed;

pub const BINARY: &str = env!("CARGO_BIN_EXE_moorline");
pub const ACL: &str = "KafkaAcl";
pub const ACCESS: &str = "KafkaAccess";
pub const TOPIC: &str = "KafkaTopic";
pub const QUOTA: &str = "KafkaQuota";
pub const USER: &str = "KafkaScramUser";
pub const PROXY: &str = "ComputeRegionTargetHttpsProxy";
pub const LOOKUP: &str = "ComputeInstanceTemplateLookup";
pub const MEMBER: &str = "SpannerDatabaseIamMember";
pub const ENVIRONMENT: &str = "ComposerEnvironment";
pub const POLICY: &str = "CplnPolicy";

/// The testbed's providers, checking for drift once a day: a frequent check would hide a change that wakes nothing.
pub mod providers {
    use testbed::providers::{self, with_drift_interval};
    pub use testbed::providers::{before_catalogue, list, secret, with_clients};

    use super::{Cpln, Emulator, Google, Value};

    const A_DAY: &str = "24h";

    pub fn kafka(name: &str, port: u16) -> Value {
        with_drift_interval(providers::kafka(name, port), A_DAY)
    }

    pub fn google(name: &str, project: &str, account: &str, emulator: &Emulator<Google>) -> [Value; 2] {
        providers::google(name, project, account, emulator).map(|it| with_drift_interval(it, A_DAY))
    }

    pub fn cpln(name: &str, org: &str, emulator: &Emulator<Cpln>) -> [Value; 2] {
        providers::cpln(name, org, emulator).map(|it| with_drift_interval(it, A_DAY))
    }

    /// Makes a provider check each second. Only for a test of what a drift check does.
    pub fn checking_drift(manifest: Value) -> Value {
        with_drift_interval(manifest, "1s")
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
        PROVIDER.call_once(|| team.apply_all(&[providers::with_clients(providers::kafka("default", port), kafka())]));
        team
    }

    /// With an operator and a cluster that no other test is using.
    pub fn alone(name: &'static str) -> Self {
        Self::on(Bed::spare().running(), name)
    }

    pub fn on(bed: Arc<Bed>, name: &'static str) -> Self {
        Self::with_providers(bed, name, std::convert::identity)
    }

    /// Its providers have only the fields that earlier releases know.
    pub fn on_earlier_release(bed: Arc<Bed>, name: &'static str) -> Self {
        Self::with_providers(bed, name, providers::before_catalogue)
    }

    /// Its providers check each second. Only for a test of what a drift check does.
    pub fn checking_drift(bed: Arc<Bed>, name: &'static str) -> Self {
        Self::with_providers(bed, name, providers::checking_drift)
    }

    /// As `checking_drift`, for Kafka. The shared bed has a provider for the shared broker already.
    pub fn checking_kafka_drift(name: &'static str) -> Self {
        let (team, provider) = (Self::alone(name), providers::kafka("default", kafka().ports.plaintext));
        team.apply_all(&[providers::checking_drift(providers::with_clients(provider, kafka()))]);
        team
    }

    fn with_providers(bed: Arc<Bed>, name: &'static str, adjust: fn(Value) -> Value) -> Self {
        let token = random_token();
        let team = Self { name, bed, google: Emulator::start(&token).unwrap(), cpln: Emulator::start(&token).unwrap() };
        team.google.service().composer.operation_time = Duration::from_millis(150);
        team.cluster().request(Method::POST, "/api/v1/namespaces", Some(&json!({"metadata": {"name": name}}))).unwrap();
        let (google, cpln) =
            (providers::google(name, name, "moorline", &team.google), providers::cpln(name, name, &team.cpln));
        team.apply_all(&[google.map(adjust), cpln.map(adjust)].concat());
        team
    }

    pub fn cluster(&self) -> &Cluster {
        &self.bed.cluster
    }

    pub fn manifest(&self, kind: &str, name: &str, mut spec: Value) -> Value {
        if !kind.starts_with("Kafka") && !kind.ends_with("Provider") && spec["providerRef"].is_null() {
            spec["providerRef"] = json!({"name": self.name});
        }
        let metadata = json!({"name": name, "namespace": self.name});
        json!({"apiVersion": "moorline.dev/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec})
    }

    #[track_caller]
    pub fn apply_all(&self, manifests: &[Value]) {
        let rest = Vec::from_iter(manifests.iter().filter(|it| !self.create(it)).cloned());
        if !rest.is_empty() {
            self.cluster().apply(&providers::list(&rest)).unwrap();
        }
    }

    /// The call that `kubectl apply` makes for a new object, without the time that it spends on schemas.
    fn create(&self, manifest: &Value) -> bool {
        let (kind, namespace) = (manifest["kind"].as_str().unwrap(), manifest["metadata"]["namespace"].as_str());
        let group = if manifest["apiVersion"] == "v1" { "api/v1" } else { "apis/moorline.dev/v1alpha1" };
        let place = namespace.map(|it| format!("/namespaces/{it}")).unwrap_or_default();
        let path =
            format!("/{group}{place}/{}?fieldValidation=Strict&fieldManager=kubectl-client-side-apply", plural(kind));
        let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": manifest.to_string()});
        let object = with(manifest.clone(), json!({"metadata": {"annotations": annotations}}));
        self.cluster().request(Method::POST, &path, Some(&object)).is_ok()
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
        let plural = plural(kind);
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
            ensure!(status["observedGeneration"] == object["metadata"]["generation"], "the spec is not seen: {status}");
            ensure!(ready["reason"] == reason, "the reason differs: {status}");
            ensure!(message(&object).contains(words), "the message differs: {status}");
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
        let objects = self.cluster().kubectl(&["get", "moorline,events", "-A", "-o", "json"], "").unwrap();
        assert!(!objects.contains(secret), "an object or an event shows a secret");
        assert!(!self.bed.log().contains(secret), "the log shows a secret");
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
    /// Stops the operator from calling emulators that are gone, whose ports others may get.
    fn drop(&mut self) {
        if self.bed.is_spare() {
            self.bed.kill();
        }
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

/// That many seconds from now, to the second. Such texts sort as their times do.
pub fn in_seconds(seconds: i64) -> String {
    jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() + seconds).unwrap().to_string()
}

pub fn plural(kind: &str) -> String {
    let name = kind.to_lowercase();
    match name.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e'])) {
        Some(stem) => format!("{stem}ies"),
        None if name.ends_with('s') => name + "es",
        None => name + "s",
    }
}

pub fn message(object: &Value) -> &str {
    object["status"]["conditions"][0]["message"].as_str().unwrap_or_default()
}

#[track_caller]
pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

#[track_caller]
pub fn assert_contains(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is missing from:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, words: &str) {
    assert!(!text.contains(words), "{words:?} should not be in:\n{text}");
}

/// The calls that did not get a 200.
pub fn failures(calls: Vec<Call>) -> Vec<String> {
    let failed = calls.iter().filter(|call| call.status != 200);
    failed.map(|call| format!("{} {}: {}", call.method, call.path, call.status)).collect()
}

/// An empty list to compare with, so that a failure shows what was there.
pub const NONE: [&str; 0] = [];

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
    let principal = format!("User:{user}");
    json!({"principal": principal, "operations": ["Write"], "resourceType": "Topic", "resourceName": topic})
}

pub fn member(who: &str) -> Value {
    let member = format!("user:{who}@example.com");
    json!({"instance": "main", "database": "orders", "role": "roles/spanner.databaseUser", "member": member})
}

pub fn environment() -> Value {
    json!({"config": {"nodeConfig": {"serviceAccount": "airflow@example.iam.gserviceaccount.com"}}})
}

pub fn policy() -> Value {
    yaml("{targetKind: secret, targetLinks: [db], bindings: [{permissions: [reveal], principalLinks: [group/data]}]}")
}

pub fn proxy() -> Value {
    json!({"urlMap": "shop", "sslCertificates": ["shop"]})
}

pub fn scram_user(name: &str) -> Value {
    json!({"username": name, "passwordSecretRef": {"name": "login", "key": "password"}})
}
