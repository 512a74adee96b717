//! Who has which permission in a Control Plane org, by its policies.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::LocalBoxFuture;
use reqwest::Method;
use serde_json::Value;

use super::{
    client::Client,
    grants::{PolicyGrants, right_key, scope_key},
    links::{self, Links},
    policy::ENTRY,
    provider::CplnProvider,
    target::Policy,
};
use crate::{
    api::{Key, Reason},
    engine::{
        Problem, Provider, Result,
        preview::audit::{Attribution, Audit, Auditor, Findings, Question, Row, Standing, Subject},
    },
    json::text,
};

const NOT_WORKED_OUT: &str = "Control Plane: the members of groups, the objects that a query matches, and the \
                              permissions that others include are not worked out. Only policies that the key may view \
                              are listed.";

type CplnAudit<'a> = Audit<'a, CplnProvider>;

pub struct PolicyAuditor;

impl Auditor<CplnProvider> for PolicyAuditor {
    fn is_asked(&self, question: &Question) -> Result<bool> {
        let fits =
            question.principal.as_deref().is_none_or(|it| principal_in(org_of(it).unwrap_or("any"), it).is_some());
        match &question.subject {
            Some(Subject::Policy(_)) if !fits => {
                Err(Problem::invalid("Write --principal as a link, such as group/data or user/ann@example.com."))
            }
            Some(Subject::Policy(name)) if policy_in(org_of(name).unwrap_or("any"), name).is_none() => {
                Err(Problem::invalid("Write --policy as the policy's name, or as /org/ORG/policy/NAME."))
            }
            Some(subject) => Ok(matches!(subject, Subject::Policy(_))),
            None => Ok(fits),
        }
    }

    fn audit<'a>(&'a self, audit: &'a CplnAudit<'a>) -> LocalBoxFuture<'a, Findings> {
        Box::pin(async move {
            let (mut findings, mut orgs) = (Findings::default(), BTreeMap::<_, Vec<_>>::new());
            for provider in audit.providers() {
                match audit.spec(provider) {
                    Ok(spec) => orgs.entry(spec.org.as_str()).or_default().push(provider),
                    Err(problem) => findings.unread(format_args!("{} {provider}", CplnProvider::NAMES.kind), &problem),
                }
            }
            let mut absent = Vec::new();
            for (org, providers) in orgs {
                absent.extend(audit_org(audit, org, &providers, &mut findings).await);
            }
            // A name that no org has is more likely a slip than a policy with no grants.
            let is_slip = audit.question.subject.is_some() && findings.sources_read == 0;
            for link in absent {
                match is_slip {
                    true => findings.unread(link, &Problem::invalid("it does not exist.")),
                    false => findings.note(format!("Control Plane: {link} does not exist, so it has no grants.")),
                }
            }
            findings
        })
    }
}

fn org_of(link: &str) -> Option<&str> {
    link.strip_prefix("/org/")?.split('/').next()
}

/// `None` if it is no principal of this org. A bare address could be Google's too, so it needs `user/` in front.
fn principal_in(org: &str, given: &str) -> Option<String> {
    let link = Links { org, gvc: None }.principal(given).ok().filter(|_| given.contains('/'))?;
    Some(links::fold(org, &link))
}

fn policy_in(org: &str, given: &str) -> Option<Policy> {
    Links { org, gvc: None }.target("policy", given).ok()?.parse().ok()
}

/// Returns the links of the policies that were sought and do not exist.
async fn audit_org(audit: &CplnAudit<'_>, org: &str, providers: &[&str], findings: &mut Findings) -> Vec<String> {
    let mut absent = Vec::new();
    let principal = match audit.question.principal.as_deref().map(|given| principal_in(org, given)) {
        Some(None) => return absent,
        principal => principal.flatten(),
    };
    let (mut policies, wanted) = match &audit.question.subject {
        Some(Subject::Policy(name)) => (BTreeMap::new(), Vec::from_iter(policy_in(org, name))),
        _ => {
            (list(audit, org, providers, findings).await, audit.places().filter_map(|it| policy_in(org, it)).collect())
        }
    };
    // A listing leaves out what the key may not view, so a policy that is missing from it is asked for by name.
    for link in wanted.iter().map(ToString::to_string) {
        if policies.contains_key(&link) {
            continue;
        }
        match audit.first_answer(providers, async |client| read(client, &link).await).await.map(|(_, policy)| policy) {
            Ok(Some(policy)) => {
                findings.sources_read += 1;
                policies.insert(link, policy);
            }
            Ok(None) => absent.push(link),
            Err(problem) => findings.unread(link, &problem),
        }
    }
    findings.notes.extend((!policies.is_empty()).then_some(NOT_WORKED_OUT.into()));
    for (link, policy) in policies {
        findings.rows.extend(rows(audit, org, link.into(), &policy, principal.as_deref()));
    }
    absent
}

/// All that any of the providers may view, by link.
async fn list(
    audit: &CplnAudit<'_>,
    org: &str,
    providers: &[&str],
    findings: &mut Findings,
) -> BTreeMap<String, Value> {
    let (mut policies, source) = (BTreeMap::new(), format!("/org/{org}/policy"));
    for provider in providers {
        match async { audit.client(provider).await?.policies().await }.await {
            // Every org has built-in policies.
            Ok(listed) if listed.is_empty() => {
                findings.unread(&source, &Problem::new(Reason::PermissionDenied, "the key may view no policy."));
            }
            Ok(listed) => {
                findings.sources_read += 1;
                policies.extend(listed.into_iter().map(|it| (format!("{source}/{}", text(&it, "name")), it)));
            }
            Err(problem) => findings.unread(&source, &problem),
        }
    }
    policies
}

/// `None` if it does not exist.
async fn read(client: &Client, link: &str) -> Result<Option<Value>> {
    match client.call(Method::GET, link, None).await? {
        Some(policy) if !policy["targetKind"].is_string() => {
            Err(Problem::retrying("the response is not a policy. Check the provider's endpoint."))
        }
        policy => Ok(policy),
    }
}

fn rows(audit: &CplnAudit<'_>, org: &str, link: Arc<str>, policy: &Value, asked: Option<&str>) -> Vec<Row> {
    let PolicyGrants { rights, scopes } = PolicyGrants::of(org, text(policy, "targetKind"), policy);
    let (places, record) = (Vec::from_iter(audit.declarations.at(&link)), Key::new([ENTRY]));
    let mut rows = Vec::new();
    for right @ (principal, permission) in rights.iter().filter(|(it, _)| asked.is_none_or(|asked| it == asked)) {
        for scope in &scopes {
            let attribution = match policy["origin"] == "builtin" {
                true => Attribution { state: Standing::BuiltIn, ..Attribution::default() },
                false => Attribution::of_parts(&places, &right_key(right), Some(&scope_key(scope)), &record),
            };
            rows.push(Row::new(principal, permission.clone(), scope.clone(), link.clone(), attribution));
        }
    }
    rows
}
