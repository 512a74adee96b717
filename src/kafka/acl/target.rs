//! The ACLs of one cluster, as a target.

use std::{
    collections::{BTreeMap, HashSet},
    fmt,
};

use kafka_protocol::{
    messages::{
        CreateAclsRequest, DeleteAclsRequest, DescribeAclsRequest,
        create_acls_request::AclCreation,
        delete_acls_request::DeleteAclsFilter,
        describe_acls_response::{AclDescription, DescribeAclsResource},
    },
    protocol::StrBytes,
};
use serde_json::{Value, json};

use crate::{
    api::{Key, Reason},
    engine::{
        ChangedKeys, Failure, Problem, Result,
        grants::{Grants, Reading, Reply, Scope},
    },
    kafka::{
        batch::{self, Answers},
        client::{Client, Identity, check, text},
        targets::Acls,
        words::{Dialect, Operation, PatternType, PermissionType, ResourceType},
    },
};

/// The wire code that matches everything, for the one filter that only reads.
const ANY: i8 = 1;
/// The broker goes through all of its ACLs for each filter.
const MOST_FILTERS: usize = 8;

pub const CLUSTER_NAME: &str = "kafka-cluster";

/// The seven values of an ACL. None is optional, so a delete filter made from one matches that ACL alone.
#[derive(Clone, Copy)]
pub struct Acl<'a> {
    pub resource_type: ResourceType,
    pub pattern_type: PatternType,
    pub resource_name: &'a str,
    pub principal: &'a str,
    pub host: &'a str,
    pub operation: Operation,
    pub permission_type: PermissionType,
}

impl<'a> Acl<'a> {
    pub fn key(&self) -> Key {
        Key::new([
            self.resource_type.name(),
            self.pattern_type.name(),
            self.resource_name,
            self.principal,
            self.host,
            self.operation.name(),
            self.permission_type.name(),
        ])
    }

    pub fn from_parts(parts: &'a [String]) -> Option<Self> {
        let [resource_type, pattern_type, resource_name, principal, host, operation, permission_type] = parts else {
            return None;
        };
        // Some servers read an empty string in a filter as "anything".
        parts.iter().all(|part| !part.is_empty()).then_some(Self {
            resource_type: ResourceType::parse(resource_type)?,
            pattern_type: PatternType::parse(pattern_type)?,
            resource_name,
            principal,
            host,
            operation: Operation::parse(operation)?,
            permission_type: PermissionType::parse(permission_type)?,
        })
    }

    /// `None` if it has a code that we do not know.
    pub fn described(resource: &'a DescribeAclsResource, entry: &'a AclDescription) -> Option<Self> {
        Some(Self {
            resource_type: ResourceType::from_code(resource.resource_type)?,
            pattern_type: PatternType::from_code(resource.pattern_type)?,
            resource_name: &resource.resource_name,
            principal: &entry.principal,
            host: &entry.host,
            operation: Operation::from_code(entry.operation)?,
            permission_type: PermissionType::from_code(entry.permission_type)?,
        })
    }

    /// What it is on, in words.
    pub fn resource(&self) -> String {
        let prefix = if self.pattern_type == PatternType::Prefixed { "prefix " } else { "" };
        format!("{} {prefix}{}", self.resource_type, self.resource_name)
    }

    /// A broker stores any operation on any resource, but some grant nothing there.
    pub fn means_something(&self) -> bool {
        self.resource_type.operations().contains(&self.operation)
    }

    /// For an ACL that a broker stores and that never matches a request.
    pub fn why_idle(&self) -> Option<String> {
        let is_wildcard = self.resource_name == "*" && self.pattern_type == PatternType::Literal;
        if !self.means_something() {
            Some(format!("{} means nothing on a {}, so Kafka ignores it", self.operation, self.resource_type))
        } else if self.resource_type == ResourceType::Topic && !is_wildcard && self.resource_name.contains(['*', ',']) {
            Some(format!("no topic's name can match {}, so Kafka ignores it", self.resource_name))
        } else {
            None
        }
    }

    /// As a manifest has it, with these operations and without its principal.
    pub fn fields(&self, operations: &[Operation]) -> Value {
        json!({
            "host": self.host, "operations": operations, "permissionType": self.permission_type,
            "resourceType": self.resource_type, "patternType": self.pattern_type,
            "resourceName": Some(self.resource_name).filter(|_| self.resource_type != ResourceType::Cluster),
        })
    }

    fn creation(&self) -> AclCreation {
        AclCreation::default()
            .with_resource_type(self.resource_type as i8)
            .with_resource_pattern_type(self.pattern_type as i8)
            .with_resource_name(text(self.resource_name))
            .with_principal(text(self.principal))
            .with_host(text(self.host))
            .with_operation(self.operation as i8)
            .with_permission_type(self.permission_type as i8)
    }

    fn exact_filter(&self) -> DeleteAclsFilter {
        DeleteAclsFilter::default()
            .with_resource_type_filter(self.resource_type as i8)
            .with_pattern_type_filter(self.pattern_type as i8)
            .with_resource_name_filter(Some(text(self.resource_name)))
            .with_principal_filter(Some(text(self.principal)))
            .with_host_filter(Some(text(self.host)))
            .with_operation(self.operation as i8)
            .with_permission_type(self.permission_type as i8)
    }
}

impl fmt::Display for Acl<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { permission_type, principal, operation, .. } = self;
        let host = if self.host == "*" { String::new() } else { format!(" from {}", self.host) };
        write!(f, "{permission_type} {principal}{host} to {operation} {}", self.resource())
    }
}

fn in_common<'a>(mut values: impl Iterator<Item = &'a str>) -> Option<StrBytes> {
    let first = values.next()?;
    values.all(|value| value == first).then(|| text(first))
}

/// The cluster's ACLs. If some are `wanted`, others may be left out.
pub async fn describe(client: &Client, wanted: &[Acl<'_>]) -> Result<Vec<DescribeAclsResource>> {
    let principal = match client.dialect {
        Dialect::Apache => in_common(wanted.iter().map(|acl| acl.principal)),
        // With any other filter, it gives service accounts by their old numeric ids.
        Dialect::ConfluentCloud => Some(text("UserV2:*")),
    };
    let filter = DescribeAclsRequest::default()
        .with_resource_type_filter(ANY)
        .with_pattern_type_filter(ANY)
        .with_resource_name_filter(in_common(wanted.iter().map(|acl| acl.resource_name)))
        .with_principal_filter(principal)
        .with_host_filter(None)
        .with_operation(ANY)
        .with_permission_type(ANY);
    let mut response = client.read(&filter).await?;
    check(response.error_code, response.error_message.as_ref(), "Describe")?;
    if client.dialect == Dialect::ConfluentCloud {
        for entry in response.resources.iter_mut().flat_map(|resource| &mut resource.acls) {
            if let Some(id) = entry.principal.strip_prefix("UserV2:") {
                entry.principal = text(&format!("User:{id}"));
            }
        }
    }
    Ok(response.resources)
}

/// A filter has room for one principal. For a few, a request each costs far less than all ACLs of a large cluster.
async fn describe_by_principal(client: &Client, mut wanted: Vec<Acl<'_>>) -> Result<Vec<Vec<DescribeAclsResource>>> {
    wanted.sort_by_key(|acl| acl.principal);
    let mut groups: Vec<_> = wanted.chunk_by(|one, other| one.principal == other.principal).collect();
    if client.dialect != Dialect::Apache || !(1..=MOST_FILTERS).contains(&groups.len()) {
        groups = vec![&wanted];
    }
    let mut responses = Vec::new();
    for group in groups {
        responses.push(describe(client, group).await?);
    }
    Ok(responses)
}

pub struct Remote {
    pub acls: HashSet<Key>,
    own: Identity,
}

impl Grants for Acls {
    const ATOMIC: bool = false;
    type Spelling = ();
    type Observed = Remote;

    async fn read(&self, client: &Client, focus: Option<&ChangedKeys>) -> Result<Reading<Remote>> {
        let wanted: Vec<_> = focus.into_iter().flatten().map(Key::parts).collect();
        let wanted: Vec<_> = wanted.iter().filter_map(|parts| Acl::from_parts(parts)).collect();
        // An ACL with a code that we do not know cannot be one of ours.
        // The response is freed as it is read, since it can hold every ACL of the cluster.
        let keys = describe_by_principal(client, wanted).await?.into_iter().flatten().flat_map(|mut resource| {
            let entries = std::mem::take(&mut resource.acls).into_iter();
            entries.filter_map(move |entry| Some(Acl::described(&resource, &entry)?.key()))
        });
        Ok(Reading::Found(Remote { acls: keys.collect(), own: client.identity() }))
    }

    fn contains(remote: &Remote, key: &Key) -> bool {
        remote.acls.contains(key)
    }

    fn entries(remote: &Remote) -> Vec<Key> {
        remote.acls.iter().cloned().collect()
    }

    fn describe(key: &Key) -> String {
        Acl::from_parts(&key.parts()).map_or_else(|| key.to_string(), |acl| acl.to_string())
    }

    fn restricts(key: &Key) -> bool {
        Acl::from_parts(&key.parts()).is_some_and(|acl| acl.permission_type == PermissionType::Deny)
    }

    fn grantee(key: &Key) -> Option<String> {
        Acl::from_parts(&key.parts()).map(|acl| acl.principal.to_owned())
    }

    fn scope_path(key: &Key) -> Key {
        Key::new(Self::grantee(key).as_deref())
    }

    fn check_scope<'a>(remote: &Remote, scope: &Scope, mut entries: impl Iterator<Item = &'a Key>) -> Result<()> {
        let manages_acls = |acl: Acl<'_>| {
            (acl.resource_type, acl.permission_type) == (ResourceType::Cluster, PermissionType::Allow)
                && matches!(acl.operation, Operation::Alter | Operation::All)
        };
        let Identity { principal, is_certain } = &remote.own;
        let why = if principal.as_deref().is_some_and(|own| scope.is_under(&Key::new([own]))) {
            "the provider logs in as this principal, and could be locked out. Leave out spec.authoritative."
        } else if !is_certain && entries.any(|key| Acl::from_parts(&key.parts()).is_some_and(manages_acls)) {
            "this principal may Alter the cluster, so it may be the provider's own. Leave out spec.authoritative."
        } else {
            return Ok(());
        };
        Err(Problem::new(Reason::NotPermitted, why))
    }

    async fn write(
        &self,
        client: &Client,
        _: &Remote,
        add: &[(&Key, &())],
        remove: &[&Key],
    ) -> Result<Reply<Remote>, Failure> {
        let mut failed = BTreeMap::new();
        // Over several batches, access is never wider than both before and after: a Deny comes first and goes last.
        let mut creations = encode(add.iter().map(|(key, ())| *key), |acl| acl.creation(), &mut failed);
        creations.sort_by_key(|(_, creation)| creation.permission_type != PermissionType::Deny as i8);
        send(creations, &mut failed, |batch| create(client, batch)).await;
        let mut filters = encode(remove.iter().copied(), |acl| acl.exact_filter(), &mut failed);
        filters.sort_by_key(|(_, filter)| filter.permission_type == PermissionType::Deny as i8);
        send(filters, &mut failed, |batch| delete(client, batch)).await;
        Ok(Reply::Failed(failed))
    }
}

fn encode<'a, E>(
    keys: impl Iterator<Item = &'a Key>,
    encode: impl Fn(&Acl<'_>) -> E,
    failed: &mut BTreeMap<Key, Failure>,
) -> Vec<(&'a Key, E)> {
    let encode = |key: &'a Key| {
        let encoded = Acl::from_parts(&key.parts()).map(|acl| (key, encode(&acl)));
        if encoded.is_none() {
            failed.insert(key.clone(), Problem::invalid("this is not a complete ACL.").into());
        }
        encoded
    };
    keys.filter_map(encode).collect()
}

async fn send<E: Clone, F: Future<Output = Answers>>(
    entries: Vec<(&Key, E)>,
    failed: &mut BTreeMap<Key, Failure>,
    call: impl Fn(Vec<E>) -> F,
) {
    let (keys, entries): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
    let answers = keys.into_iter().zip(batch::send(&entries, |_| 1, call).await);
    failed.extend(answers.filter_map(|(key, answer)| Some((key.clone(), answer.err()?))));
}

async fn create(client: &Client, creations: Vec<AclCreation>) -> Answers {
    let response = client.write(&CreateAclsRequest::default().with_creations(creations)).await?;
    Ok(response.results.iter().map(|each| check(each.error_code, each.error_message.as_ref(), "Alter")).collect())
}

async fn delete(client: &Client, filters: Vec<DeleteAclsFilter>) -> Answers {
    let response = client.write(&DeleteAclsRequest::default().with_filters(filters)).await?;
    let answers = response.filter_results.iter().map(|filter| {
        check(filter.error_code, filter.error_message.as_ref(), "Alter")?;
        filter.matching_acls.iter().try_for_each(|acl| check(acl.error_code, acl.error_message.as_ref(), "Alter"))
    });
    Ok(answers.collect())
}
