//! Who may do what on a Kafka cluster, by its ACLs.

mod coverage;
mod denies;
mod rights;

use std::{collections::BTreeMap, sync::Arc};

use futures::future::{LocalBoxFuture, join_all};

use self::{coverage::Asked, denies::Denies};
use super::{
    acl_target::{Acl, describe},
    client::Client,
    provider::KafkaProvider,
    targets::Acls,
    words::PermissionType,
};
use crate::engine::{
    Problem, Result,
    preview::audit::{Attribution, Audit, Auditor, Effect, Findings, Place, Question, Row, Subject},
};

const NOT_WORKED_OUT: &str = "Kafka: super users, allow.everyone.if.no.acl.found and access given outside ACLs, such \
                              as groups or Amazon MSK's IAM policies, are not worked out. Whoever may Alter the \
                              Cluster can give itself any right.";
const RANGES: &str = "Kafka: whether a host is within a range of addresses is not worked out.";

pub struct AclAuditor;

impl Auditor<KafkaProvider> for AclAuditor {
    fn is_asked(&self, question: &Question) -> Result<bool> {
        let principal = question.principal.as_deref();
        let principal_type = principal.map(|it| it.split_once(':').unwrap_or_default().0);
        match question.subject {
            Some(Subject::Topic(_) | Subject::Group(_)) => match principal_type {
                Some(given) if given.is_empty() || (given != "User" && given.eq_ignore_ascii_case("user")) => {
                    Err(Problem::invalid("Write --principal with its type in front, as in User:checkout."))
                }
                _ => Ok(true),
            },
            Some(_) => Ok(false),
            // The other services' types begin in lower case.
            None => Ok(principal_type.is_none_or(|it| it.starts_with(char::is_uppercase))),
        }
    }

    fn audit<'a>(&'a self, audit: &'a Audit<'a, KafkaProvider>) -> LocalBoxFuture<'a, Findings> {
        Box::pin(async move {
            let mut findings = Findings::default();
            let identify = async |provider: &'a str| {
                let client = audit.client(provider).await?;
                Ok::<_, Problem>((client.cluster_id().await?, client))
            };
            let providers = audit.providers();
            let identities = join_all(providers.iter().copied().map(identify)).await;
            // Two providers for one cluster would each show the other's ACLs as undeclared.
            let mut clusters = BTreeMap::<_, (&Client, Vec<String>)>::new();
            for (provider, identity) in providers.into_iter().zip(identities) {
                let source = Acls::of_provider(provider).to_string();
                match identity {
                    Ok((id, client)) => clusters.entry(id).or_insert((client, Vec::new())).1.push(source),
                    Err(problem) => findings.unread(source, &problem),
                }
            }
            let mut clusters = Vec::from_iter(clusters.into_values());
            clusters.sort_by(|one, other| one.1.cmp(&other.1));
            let each = clusters.iter().map(|(client, names)| audit_cluster(audit, client, names));
            join_all(each).await.into_iter().for_each(|found| findings.extend(found));
            findings
        })
    }
}

/// `names` are those of its ACLs as a target, one for each provider.
async fn audit_cluster(audit: &Audit<'_, KafkaProvider>, client: &Client, names: &[String]) -> Findings {
    let mut findings = Findings::default();
    let source: Arc<str> = names.first().map(String::as_str).unwrap_or_default().into();
    let resources = match describe(client, &[]).await {
        Ok(resources) => resources,
        Err(problem) => {
            findings.unread(source, &problem);
            return findings;
        }
    };
    let stored = resources.iter().flat_map(|resource| resource.acls.iter().map(move |it| Acl::described(resource, it)));
    let mut acls: Vec<_> = stored.flatten().collect();
    let unknown = resources.iter().map(|resource| resource.acls.len()).sum::<usize>() - acls.len();
    if unknown > 0 {
        let message = format!("{unknown} of its ACLs have a type or an operation that this version does not know.");
        findings.unread(&source, &Problem::invalid(message));
    }
    let asked = Asked::of(audit.question);
    acls.retain(|acl| asked.coverage(acl).is_some());
    acls.sort_unstable_by_key(|acl| {
        let Acl { resource_name, principal, host, .. } = *acl;
        let (pattern, permission) = (acl.pattern_type as i8, acl.permission_type as i8);
        (acl.resource_type as i8, resource_name, pattern, principal, host, permission, acl.operation as i8)
    });
    let places: Vec<_> = names.iter().filter_map(|name| audit.declarations.at(name)).collect();
    let denies = Denies::among(&acls);
    findings.rows.extend(acls.iter().filter_map(|acl| row(acl, &asked, &denies, &source, &places)));
    findings.sources_read += 1;
    findings.note(NOT_WORKED_OUT);
    findings.notes.extend(acls.iter().any(|acl| coverage::is_range(acl.host)).then_some(RANGES.into()));
    findings
}

fn row(acl: &Acl<'_>, asked: &Asked<'_>, denies: &Denies<'_>, source: &Arc<str>, places: &[&Place]) -> Option<Row> {
    let coverage = asked.coverage(acl)?;
    let attribution = Attribution::of(places, &acl.key());
    let mut row = Row::new(acl.principal, acl.operation.name(), acl.resource(), source.clone(), attribution);
    row.condition = (acl.host != "*").then(|| format!("from {}", acl.host));
    row.allows.clear();
    if acl.permission_type == PermissionType::Deny {
        return Some(Row { effect: Effect::Deny, ..row });
    }
    let verdict = denies.judge(&coverage, asked.operations(acl));
    row.allows.extend(verdict.allowed.iter().map(|operation| operation.name().into()));
    let effect = if verdict.overrides(acl.operation) { Effect::Overridden } else { Effect::Allow };
    Some(Row { effect, denials: verdict.denials, ..row })
}
