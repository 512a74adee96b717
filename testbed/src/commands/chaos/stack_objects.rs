//! The objects of the stack: their specs, and what each says that Google must have.

use fastrand::Rng;
use serde_json::{Value, json};

pub const PROJECT: &str = "strict-chaos";
pub const PROVIDER: &str = "stack";
pub const SERVICES: &str = "--set=googleServices={compute,iam,monitoring,pubsub,storage}";
/// How many objects of each kind there can be. The referrers have the numbers of their referents.
pub const SLOTS: u8 = 3;
pub const ROLE: &str = "roles/viewer";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    IamServiceAccount,
    ComputeNetwork,
    ComputeSubnetwork,
    PubSubTopic,
    PubSubSubscription,
    StorageBucket,
    MonitoringAlertPolicy,
    GoogleIamMember,
}

pub const KINDS: [Kind; 8] = [
    Kind::IamServiceAccount,
    Kind::ComputeNetwork,
    Kind::ComputeSubnetwork,
    Kind::PubSubTopic,
    Kind::PubSubSubscription,
    Kind::StorageBucket,
    Kind::MonitoringAlertPolicy,
    Kind::GoogleIamMember,
];

/// It begins with `strict-`, since a bucket's name has no project.
pub fn name(slot: u8) -> String {
    format!("strict-{slot}")
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn topic(name: &str) -> String {
    format!("projects/{PROJECT}/topics/{name}")
}

pub fn alert_policy(display_name: &str) -> Value {
    let filter = r#"resource.type = "pubsub_topic" AND metric.type = "pubsub.googleapis.com/topic/byte_cost""#;
    let condition = json!({"displayName": "Silence", "conditionAbsent": {"filter": filter, "duration": "300s"}});
    json!({"displayName": display_name, "combiner": "OR", "conditions": [condition]})
}

pub fn grant(parent: &str, role: &str, member: &str) -> String {
    format!("grant {parent} {role} {member}")
}

impl Kind {
    pub fn plural(self) -> &'static str {
        match self {
            Self::IamServiceAccount => "iamserviceaccounts",
            Self::ComputeNetwork => "computenetworks",
            Self::ComputeSubnetwork => "computesubnetworks",
            Self::PubSubTopic => "pubsubtopics",
            Self::PubSubSubscription => "pubsubsubscriptions",
            Self::StorageBucket => "storagebuckets",
            Self::MonitoringAlertPolicy => "monitoringalertpolicies",
            Self::GoogleIamMember => "googleiammembers",
        }
    }

    /// The kind of the resource that the emulator keeps under `key`.
    pub fn of_key(key: &str) -> Option<Self> {
        Some(match key.rsplit('/').nth(1)? {
            "serviceAccounts" => Self::IamServiceAccount,
            "networks" => Self::ComputeNetwork,
            "subnetworks" => Self::ComputeSubnetwork,
            "topics" => Self::PubSubTopic,
            "subscriptions" => Self::PubSubSubscription,
            "b" => Self::StorageBucket,
            "alertPolicies" => Self::MonitoringAlertPolicy,
            _ => return None,
        })
    }

    /// A manifest with random values in the fields that can change.
    pub fn object(self, name: &str, dice: &mut Rng) -> Value {
        let (word, same) = (format!("word-{}", dice.u8(..15)), json!({"name": name}));
        let mut spec = match self {
            Self::IamServiceAccount => json!({"displayName": word}),
            Self::ComputeNetwork => json!({"mtu": dice.u16(1400..1500)}),
            Self::ComputeSubnetwork => {
                json!({"networkRef": same, "ipCidrRange": "10.0.0.0/24", "privateIpGoogleAccess": dice.bool()})
            }
            Self::PubSubTopic => json!({"deletionPolicy": "Delete", "labels": {"word": word}}),
            Self::PubSubSubscription => json!({"deletionPolicy": "Delete", "topicRef": same, "labels": {"word": word}}),
            // Neither policy may cost a file. An orphaned bucket is adopted by the next object of its name.
            Self::StorageBucket => {
                let policy = dice.bool().then_some("Delete");
                json!({"deletionPolicy": policy, "adopt": true, "labels": {"word": word}})
            }
            Self::MonitoringAlertPolicy => alert_policy(&format!("{name} {word}")),
            Self::GoogleIamMember => {
                let mut spec = match name.chars().last() {
                    Some('0') => json!({"resourceRef": {"kind": "PubSubTopic", "name": name}}),
                    Some('1') => json!({"resourceRef": {"kind": "StorageBucket", "name": name}}),
                    _ => json!({"resource": format!("//pubsub.googleapis.com/{}", topic("foreign"))}),
                };
                (spec["role"], spec["memberRef"]) = (json!(ROLE), json!({"name": self::name(dice.u8(..SLOTS))}));
                spec
            }
        };
        spec["providerRef"] = json!({"name": PROVIDER});
        json!({"apiVersion": "moorline.dev/v1alpha1", "kind": format!("{self:?}"), "metadata": same, "spec": spec})
    }

    /// The fields that are compared have the same names in a spec and in a resource.
    pub fn entry(self, name: &str, fields: &Value) -> String {
        match self {
            Self::IamServiceAccount => format!("account {name} {}", fields["displayName"]),
            Self::ComputeNetwork => format!("network {name} {}", fields["mtu"]),
            Self::ComputeSubnetwork => format!("subnetwork {name} {}", fields["privateIpGoogleAccess"] == true),
            Self::PubSubTopic | Self::PubSubSubscription | Self::StorageBucket => {
                format!("{self:?} {name} {}", fields["labels"]["word"])
            }
            // Google picks its id, so the object's name is in this field.
            Self::MonitoringAlertPolicy => format!("alert policy {}", fields["displayName"]),
            Self::GoogleIamMember => {
                let parent = match text(&fields["resourceRef"]["kind"]) {
                    "PubSubTopic" => topic(name),
                    "StorageBucket" => format!("b/{name}"),
                    _ => topic("foreign"),
                };
                let account = text(&fields["memberRef"]["name"]);
                grant(&parent, ROLE, &format!("serviceAccount:{account}@{PROJECT}.iam.gserviceaccount.com"))
            }
        }
    }
}

pub fn referents(spec: &Value) -> impl Iterator<Item = (Kind, &str)> {
    let is_on_bucket = spec["resourceRef"]["kind"] == "StorageBucket";
    let fields = [
        ("networkRef", Kind::ComputeNetwork),
        ("topicRef", Kind::PubSubTopic),
        ("memberRef", Kind::IamServiceAccount),
        ("resourceRef", if is_on_bucket { Kind::StorageBucket } else { Kind::PubSubTopic }),
    ];
    fields.into_iter().filter_map(|(field, kind)| Some((kind, spec[field]["name"].as_str()?)))
}
