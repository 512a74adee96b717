//! The real engine, in process and on virtual time, against a model API server and model services.

mod api_server;
mod histories;
mod imports;
pub mod inputs;
pub mod kinds;
mod linked;
mod logins;
mod rules;
pub mod services;
pub mod things;
mod unmarked;

use std::{sync::Arc, time::Duration};

use base64::{Engine as _, engine::general_purpose::STANDARD as BASE64};
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::{task::JoinSet, time::sleep};

use self::kinds::{Authority, Grant, ModelProvider};
pub use self::{
    api_server::ModelCluster,
    kinds::DRIFT_INTERVAL,
    services::{Mishap, Services, services},
};
use super::{Family, Kinds, PASS_BUDGET, Registry, Settings};

pub const SETTLING_TIME: Duration = Duration::from_secs(20);

pub struct Rig {
    pub cluster: Arc<ModelCluster>,
    pub cluster_name: &'static str,
    pass_budget: usize,
    family: Registry<ModelProvider>,
    operator: Option<JoinSet<()>>,
}

pub async fn seconds(count: u64) {
    sleep(Duration::from_secs(count)).await;
}

impl Rig {
    /// Namespaces `a` and `b`, the providers `default` and `other` that admit both, and the operator running.
    pub fn new() -> Self {
        Self::of(
            Registry::new()
                .group(Kinds::new().typed::<Grant<false>>())
                .group(Kinds::new().typed::<Grant<true>>().typed::<Authority>())
                .group(Kinds::new().typed::<things::Thing>())
                .group(Kinds::new().typed::<unmarked::Topic>()),
        )
    }

    pub fn of(family: Registry<ModelProvider>) -> Self {
        *services() = Services::default();
        let mut rig = Self {
            cluster: ModelCluster::new(),
            cluster_name: "default",
            pass_budget: PASS_BUDGET,
            family,
            operator: None,
        };
        rig.family.definitions().iter().for_each(|definition| rig.cluster.install(definition.names().kind));
        for namespace in ["a", "b"] {
            rig.admit(namespace, true);
        }
        for name in ["default", "other"] {
            rig.provider(name, json!({}));
        }
        rig.start();
        rig
    }

    pub fn with_budget(mut self, pass_budget: usize) -> Self {
        if std::mem::replace(&mut self.pass_budget, pass_budget) != pass_budget {
            self.crash();
            self.start();
        }
        self
    }

    pub fn start(&mut self) {
        let settings = Settings {
            cluster_name: self.cluster_name.into(),
            settling_time: SETTLING_TIME,
            read_tenant_secrets: false,
            pass_budget: self.pass_budget,
            write_permits: Arc::default(),
        };
        self.operator = Some(self.family.start(Arc::new(self.cluster.clone()), settings).1);
    }

    /// Stops the operator at whatever step it is. Calls that are on their way still arrive.
    pub fn crash(&mut self) {
        self.check_alive();
        self.operator = None;
    }

    pub fn check_alive(&mut self) {
        let ended = self.operator.as_mut().and_then(JoinSet::try_join_next);
        assert!(ended.is_none(), "a task of the engine ended: {ended:?}");
    }

    pub fn admit(&self, namespace: &str, admitted: bool) {
        self.cluster.apply("Namespace", namespace, Value::Null);
        self.cluster
            .edit("Namespace", namespace, |it| it.metadata.labels = [("admitted".into(), admitted.to_string())].into());
    }

    pub fn provider(&self, name: &str, mut spec: Value) {
        spec["name"] = json!(name);
        spec["access"] = json!([{"namespaceSelector": {"matchLabels": {"admitted": "true"}}}]);
        self.cluster.apply("ModelProvider", name, spec);
    }

    /// So many seconds from now, to the second, as a spec has it.
    pub fn time_in(&self, seconds: i64) -> Value {
        json!(Timestamp::from_second(self.cluster.state().clock().as_second() + seconds).unwrap())
    }

    /// Sets the key `password` of the Secret `login`.
    pub fn password(&self, namespace: &str, value: &str) {
        let (name, data) = (format!("{namespace}/login"), [("password".into(), BASE64.encode(value))]);
        if self.cluster.get("Secret", &name).is_none() {
            self.cluster.apply("Secret", &name, Value::Null);
        }
        self.cluster.edit("Secret", &name, |it| it.data = data.into());
    }

    pub fn request(&self, kind: &'static str, name: &str, token: &str) {
        self.cluster.edit(kind, name, |it| it.metadata.annotations.requested_at = Some(token.into()));
    }

    /// The reason of the Ready condition; `Gone` if the object does not exist.
    pub fn reason(&self, kind: &'static str, name: &str) -> String {
        self.cluster.get(kind, name).map_or("Gone".into(), |object| object.ready("reason"))
    }
}
