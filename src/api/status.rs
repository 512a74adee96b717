use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::KeySet;

pub type Outputs = serde_json::Map<String, serde_json::Value>;

/// The fields of `typed` that have a value.
pub fn present_fields(typed: &impl Serialize) -> Outputs {
    let mut outputs = serde_json::json!(typed).as_object().cloned().unwrap_or_default();
    outputs.retain(|_, value| !value.is_null());
    outputs
}

// The part of status that providers and managed objects both have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommonStatus {
    /// The generation of the spec that the conditions describe; -1 until the operator has seen the object.
    #[serde(default)]
    #[schemars(extend("default" = -1))]
    pub observed_generation: i64,
    /// `Ready` is always listed. `Reconciling`, `Stalled` and `Suspended` are listed only while they are true.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The last value of the annotation `moorline.dev/requested-at` that was acted on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_handled_requested_at: Option<String>,
}

impl CommonStatus {
    pub fn condition(&self, wanted: ConditionType) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.r#type == wanted)
    }

    pub fn is(&self, wanted: ConditionType) -> bool {
        self.condition(wanted).is_some_and(|condition| condition.status == ConditionStatus::True)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    #[serde(flatten)]
    pub common: CommonStatus,
    /// The full name of the resource, policy or collection that this object works on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Arc<str>>,
    /// The grants, resources and map keys that this object may have written. Moorline uses this list to know what to
    /// remove.
    #[serde(default, skip_serializing_if = "KeySet::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub claimed: KeySet,
    /// The references to other objects that may still be in use in the service, each with its resolved value.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub references: Box<[RecordedReference]>,
    /// The expiry time in effect. An edit to the spec changes it only if the edit is valid and permitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub expires_at: Option<Box<Timestamp>>,
    /// Differences that are not yet applied; the first 20.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub pending_changes: Box<[Difference]>,
    /// The long-running operation in flight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<Box<Operation>>,
    /// Long-running operations that failed. To retry one, change the value or the annotation
    /// `moorline.dev/requested-at`.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub failed_changes: Box<[FailedChange]>,
    /// What the service reports.
    #[serde(default, skip_serializing_if = "Outputs::is_empty")]
    pub remote: Outputs,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct RecordedReference {
    /// The field of the spec that holds the reference.
    pub field: Arc<str>,
    /// The kind of the object that it names.
    pub kind: Arc<str>,
    /// The name of that object, in this namespace.
    pub name: Arc<str>,
    /// What it resolved to.
    pub value: Arc<str>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProviderStatus {
    #[serde(flatten)]
    pub common: CommonStatus,
    /// The id of the Kafka cluster that this provider manages. If the brokers report another, Moorline stops writing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster_id: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// Which condition this is.
    pub r#type: ConditionType,
    /// Whether the condition is true.
    pub status: ConditionStatus,
    /// The cause, as one word.
    pub reason: Arc<str>,
    /// What is affected, why, and what to do about it.
    pub message: Arc<str>,
    /// When `status` last changed.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub last_transition_time: Timestamp,
    /// The generation of the spec that this condition describes.
    #[serde(default)]
    pub observed_generation: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ConditionType {
    Ready,
    Reconciling,
    Stalled,
    Suspended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ConditionStatus {
    True,
    False,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    /// The field, grant or resource that differs.
    pub field: String,
    /// Its value in the service; absent if it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current: Option<String>,
    /// Its declared value; absent if it is to be removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub desired: Option<String>,
}

impl Difference {
    pub fn missing(field: impl Into<String>) -> Self {
        Self { field: field.into(), current: None, desired: Some("present".into()) }
    }

    pub fn unwanted(field: impl Into<String>) -> Self {
        Self { field: field.into(), current: Some("present".into()), desired: None }
    }

    pub fn lines(differences: &[Self]) -> Vec<String> {
        let show = |value: &Option<String>| value.clone().unwrap_or_else(|| "absent".into());
        differences
            .iter()
            .map(|each| format!("{}: {} -> {}", each.field, show(&each.current), show(&each.desired)))
            .collect()
    }

    /// A few differences as one line of a message.
    pub fn summary(differences: &[Self]) -> String {
        const SHOWN: usize = 5;
        let mut lines = Self::lines(&differences[..differences.len().min(SHOWN)]);
        if differences.len() > SHOWN {
            lines.push(format!("and {} more", differences.len() - SHOWN));
        }
        lines.join("; ")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Action {
    Create,
    Update,
    Delete,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Operation {
    /// The service's name for the operation.
    pub name: String,
    /// What it does.
    pub action: Action,
    /// The field that an update changes.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub field: String,
    /// A hash of the value being written; absent if the operation was found already running.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailedChange {
    /// What was tried.
    pub action: Action,
    /// The field that an update was to change.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub field: String,
    /// A hash of the value that failed. If you change the value, Moorline tries again at once.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
    /// The error message from the service.
    pub message: String,
}
