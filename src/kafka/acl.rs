//! The kind `KafkaAcl`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    acl_target::Acl,
    limits::Request,
    provider::KafkaProvider,
    targets::Acls,
    words::{Operation, PatternType, PermissionType, ResourceType, cel_list, folded, java_spelling, listed},
};
use crate::engine::{
    Column, Contents, KindInfo, Names, Problem, Result, Spec, TypedKind,
    grants::{Claim, GrantStrategy},
};

const CLUSTER_NAME: &str = "kafka-cluster";

/// Allows or denies operations on a Kafka resource to one principal.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("x-kubernetes-validations" = rules()))]
pub struct KafkaAcl {
    /// Who, as `Type:name`: `User:checkout`, `User:CN=app,O=acme`, or `User:*` for everyone. Case matters.
    #[schemars(length(max = 1024), extend("x-kubernetes-validations" = [
        {"rule": "self.matches('^[A-Za-z][A-Za-z0-9]*:')", "message": "put the type in front, as in User:checkout"},
        {
            "rule": "!self.lowerAscii().startsWith('user:') || self.startsWith('User:')",
            "message": "write User: with a capital U; Kafka tells the two apart, and would grant nothing",
        },
        {
            "rule": "!self.matches('^[^:]*:($|[[:space:]])|[[:space:]]$|[[:cntrl:]]')",
            "message": "give a name after the colon, on one line and with no space around it",
        },
    ]))]
    principal: String,
    /// The client's IP address, or `*` for any. Kafka knows no host names or ranges.
    #[serde(default = "any_host")]
    #[schemars(length(max = 45), extend("x-kubernetes-validations" = [{
        "rule": "self.matches('^([*]|[0-9]{1,3}([.][0-9]{1,3}){3}|[0-9a-fA-F]*:[0-9a-fA-F:.]+)$')",
        "message": "write * or one IP address; Kafka knows no host names or ranges",
    }]))]
    host: String,
    /// One ACL is made for each. Which ones mean something depends on `resourceType`.
    #[schemars(length(min = 1, max = 16))]
    operations: Vec<Operation>,
    /// `Allow` or `Deny`. A Deny wins over any Allow.
    #[serde(default = "allow")]
    permission_type: PermissionType,
    /// `Topic`, `Group`, `Cluster`, `TransactionalId`, `DelegationToken` or `User`.
    resource_type: ResourceType,
    /// A name, a prefix, or `*` for all. For `Cluster` it defaults to `kafka-cluster`.
    #[schemars(length(min = 1, max = 1024), extend("x-kubernetes-validations" = [{
        "rule": "!self.matches('^[[:space:]]|[[:space:]]$|[[:cntrl:]]')",
        "message": "write the name on one line, with no space around it",
    }]))]
    resource_name: Option<String>,
    /// `Literal` for exactly that name, `Prefixed` for every name that begins with it.
    #[serde(default = "literal")]
    pattern_type: PatternType,
}

fn any_host() -> String {
    "*".into()
}

fn allow() -> PermissionType {
    PermissionType::Allow
}

fn literal() -> PatternType {
    PatternType::Literal
}

fn rules() -> Vec<Value> {
    let (resource, pattern) = (folded("self.resourceType"), folded("self.patternType"));
    let rule = |field: &str, rule: String, message: &str| json!({"rule": rule, "message": message, "fieldPath": field});
    let operations = ResourceType::ALL.iter().map(|kind| {
        let (this, valid) = (cel_list(&[kind]), kind.operations());
        let check =
            format!("!({resource} in {this}) || self.operations.all(o, {} in {})", folded("o"), cel_list(valid));
        rule(".operations", check, &format!("for a {kind}, choose from {}", listed(valid)))
    });
    let names = [
        rule(
            ".resourceName",
            format!("has(self.resourceName) || {resource} == 'cluster'"),
            "give a resourceName; \"*\" stands for all",
        ),
        rule(
            ".resourceName",
            format!(
                "{resource} != 'cluster' || ({pattern} != 'prefixed' \
                 && (!has(self.resourceName) || self.resourceName == '{CLUSTER_NAME}'))"
            ),
            "for a Cluster, leave out resourceName and patternType",
        ),
        rule(
            ".resourceName",
            format!(
                "!has(self.resourceName) || (self.resourceName == '*' ? {pattern} != 'prefixed' \
                 : {resource} != 'topic' || !self.resourceName.contains('*'))"
            ),
            "* is a wildcard only as a whole Literal name; for a prefix, leave it off and set patternType: Prefixed",
        ),
        rule(
            ".resourceName",
            format!("{resource} != 'topic' || !has(self.resourceName) || !self.resourceName.contains(',')"),
            "name one topic; each needs an object of its own",
        ),
        rule(
            ".expiresAt",
            format!("!has(self.expiresAt) || {} != 'deny'", folded("self.permissionType")),
            "a Deny cannot expire, since that would give access; leave expiresAt out",
        ),
    ];
    operations.chain(names).collect()
}

impl TypedKind for KafkaAcl {
    const INFO: &'static KindInfo = &KindInfo {
        names: Names {
            kind: "KafkaAcl",
            plural: "kafkaacls",
            short: "kacl",
            columns: &[
                Column { name: "Principal", path: ".spec.principal" },
                Column { name: "Type", path: ".spec.resourceType" },
                Column { name: "Resource", path: ".spec.resourceName" },
            ],
        },
        identity: &[],
        contents: Contents::Settings,
        can_expire: true,
        ..KindInfo::DEFAULTS
    };
    type Outputs = ();
}

impl Spec for KafkaAcl {
    type Strategy = GrantStrategy<Acls>;

    fn target(&self, _: &str, provider_name: &str, _: &KafkaProvider) -> Result<Acls> {
        Ok(Acls::of_provider(provider_name))
    }

    fn claim(&self, _: &str, _: &Acls) -> Result<Claim<()>> {
        let name = match (&self.resource_name, self.resource_type) {
            (Some(name), _) => name,
            (None, ResourceType::Cluster) => CLUSTER_NAME,
            (None, _) => return Err(Problem::invalid("spec.resourceName is missing. Give a name, or \"*\" for all.")),
        };
        let host = if self.host == "*" { Some(self.host.clone()) } else { java_spelling(&self.host) };
        let host = host.ok_or_else(|| {
            let fix = "Write one such as 192.0.2.1, or leave it out for any host";
            Problem::invalid(format!("spec.host: {:?} is neither * nor an IP address. {fix}.", self.host))
        })?;
        let acl = |operation: &Operation| Acl {
            resource_type: self.resource_type,
            pattern_type: self.pattern_type,
            resource_name: name,
            principal: &self.principal,
            host: &host,
            operation: *operation,
            permission_type: self.permission_type,
        };
        let mut keys: Vec<_> = self.operations.iter().map(|operation| (acl(operation).key(), ())).collect();
        keys.sort();
        keys.dedup();
        Ok(Claim::of(keys))
    }

    fn request(&self, _: &Acls, _: &Claim<()>) -> Request {
        let name = self.resource_name.as_deref().unwrap_or(CLUSTER_NAME);
        let can_be_prefixed =
            matches!(self.resource_type, ResourceType::Topic | ResourceType::Group | ResourceType::TransactionalId);
        Request {
            what: format!("{} {name}", self.resource_type),
            name: can_be_prefixed.then(|| name.to_owned()),
            principal: Some(self.principal.clone()),
            is_deny: self.permission_type == PermissionType::Deny,
        }
    }
}
