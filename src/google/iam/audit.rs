//! Who has which role on Google's resources, by their policies and those above them.

use std::{collections::HashSet, sync::Arc};

use futures::{StreamExt, future::LocalBoxFuture, stream};
use serde_json::Value;

use super::{grant, import::policy_named, parents::Dialect, policy::Policy, target::IamPolicy};
use crate::{
    api::Key,
    engine::{
        Problem, Result,
        grants::{Grants, Reading},
        preview::audit::{Attribution, Audit, Auditor, Findings, Question, Reach, Row, Subject},
    },
    google::{client::Client, names::fold_member, provider::GoogleProvider},
    json::items,
};

const CONCURRENT_READS: usize = 8;

const NOT_WORKED_OUT: &str = "Google: the members of groups and other sets of principals, who can act as a service \
                              account, and deny policies are not worked out. Conditions are shown and not evaluated. \
                              Every role is listed, whether or not it has permissions on the resource.";
const ONLY_NAMED: &str = "Google: only resources that an object names were read. Pass --resource for another.";
const ONLY_DIRECT: &str = "Google: inherited grants were not read.";
const BUCKET_ACLS: &str = "Google: the ACLs of a bucket's objects are not read, and a bucket's acl declares nothing.";
const AUTHORIZED_VIEWS: &str = "Google: a dataset's authorized views, routines and datasets are not listed.";

type GoogleAudit<'a> = Audit<'a, GoogleProvider>;

pub struct IamAuditor;

impl Auditor<GoogleProvider> for IamAuditor {
    fn is_asked(&self, question: &Question) -> Result<bool> {
        let is_member = |given: &str| grant::is_member(given.strip_prefix("deleted:").unwrap_or(given));
        let fits = question.principal.as_deref().is_none_or(is_member);
        match &question.subject {
            Some(Subject::Resource(_)) if !fits => {
                Err(Problem::invalid("Write --principal as an IAM member, such as user:ann@example.com."))
            }
            Some(Subject::Resource(name)) => policy_named(name)
                .map(|_| true)
                .map_err(|problem| Problem::invalid(problem.message.replacen("spec.resource", "--resource", 1))),
            Some(_) => Ok(false),
            None => Ok(fits),
        }
    }

    fn audit<'a>(&'a self, audit: &'a GoogleAudit<'a>) -> LocalBoxFuture<'a, Findings> {
        Box::pin(async move {
            let mut findings = Findings::default();
            let mut level = starting_points(audit);
            let mut seen: HashSet<_> = level.iter().map(|step| step.policy.clone()).collect();
            while !level.is_empty() {
                let visits = stream::iter(level).map(|step| visit(audit, step)).buffered(CONCURRENT_READS);
                let (found, above): (Vec<_>, Vec<_>) = visits.unzip().await;
                found.into_iter().for_each(|found| findings.extend(found));
                level = above.into_iter().flatten().filter(|step| seen.insert(step.policy.clone())).collect();
            }
            if !seen.is_empty() {
                findings.note(NOT_WORKED_OUT);
                findings.notes.extend((audit.question.reach == Reach::Direct).then_some(ONLY_DIRECT.into()));
            }
            if audit.question.subject.is_none() && !audit.providers().is_empty() {
                findings.note(ONLY_NAMED);
            }
            findings
        })
    }
}

/// A policy to read, and why.
struct Step<'a> {
    policy: IamPolicy,
    cause: Cause<'a>,
}

#[derive(Clone, Copy)]
enum Cause<'a> {
    Asked,
    NamedByObject,
    /// With the provider that read the one below.
    Above(&'a str),
}

fn starting_points<'a>(audit: &GoogleAudit<'_>) -> Vec<Step<'a>> {
    if let Some(Subject::Resource(name)) = &audit.question.subject {
        return Vec::from_iter(policy_named(name).map(|policy| Step { policy, cause: Cause::Asked }));
    }
    audit.places().filter_map(|name| Some(Step { policy: name.parse().ok()?, cause: Cause::NamedByObject })).collect()
}

/// Returns what the policy grants, and the next one up. That one is read even if this one cannot be.
async fn visit<'a>(audit: &'a GoogleAudit<'a>, step: Step<'a>) -> (Findings, Option<Step<'a>>) {
    let (mut findings, policy, mut providers) = (Findings::default(), &step.policy, providers_for(audit, &step));
    let read = async |client: &Client| policy.read(client, None).await;
    match audit.first_answer(&providers, read).await {
        Ok((provider, Reading::Found(found))) => {
            providers.sort_by_key(|it| *it != provider);
            add_rows(audit, &step, &found, &mut findings);
        }
        Ok((_, Reading::ParentGone(problem))) => {
            if let Cause::NamedByObject = step.cause {
                findings.sources_read += 1;
                findings.note(format!("Google: {policy} does not exist, so it has no grants."));
            } else {
                findings.unread(policy, &problem);
            }
            return (findings, None);
        }
        Err(problem) => findings.unread(policy, &problem),
    }
    if audit.question.reach == Reach::Direct || providers.is_empty() {
        return (findings, None);
    }
    let above = audit.first_answer(&providers, async |client: &Client| policy.above(client).await).await;
    let above = above.inspect_err(|problem| findings.unread(format_args!("what is above {policy}"), problem));
    let next = above.ok().and_then(|(provider, above)| Some(Step { policy: above?, cause: Cause::Above(provider) }));
    (findings, next)
}

/// The likeliest to have the right come first.
fn providers_for<'a>(audit: &'a GoogleAudit<'a>, step: &Step<'a>) -> Vec<&'a str> {
    let naming = audit.declarations.at(&step.policy.to_string()).into_iter().flat_map(|place| place.providers());
    let mut providers: Vec<_> = naming.filter(|it| audit.question.may_use(it)).collect();
    match step.cause {
        Cause::NamedByObject => {}
        // It may be above several resources, and only another one's provider may read it.
        Cause::Above(provider) => providers.extend([provider].into_iter().chain(audit.providers())),
        Cause::Asked if providers.is_empty() => {
            let project = step.policy.name.strip_prefix("projects/").and_then(|rest| rest.split('/').next());
            let is_at_home = |it: &str| audit.spec(it).is_ok_and(|spec| spec.defaults().get("project") == project);
            providers.extend(audit.providers());
            providers.sort_by_key(|it| (!is_at_home(it), *it != "default"));
        }
        Cause::Asked => {}
    }
    let mut listed = HashSet::new();
    providers.retain(|provider| listed.insert(*provider));
    providers
}

fn add_rows(audit: &GoogleAudit<'_>, step: &Step<'_>, found: &Policy, findings: &mut Findings) {
    let source: Arc<str> = step.policy.to_string().into();
    let places = Vec::from_iter(audit.declarations.at(&source));
    let asked = audit.question.principal.as_deref().map(fold_member);
    for key in &found.grants {
        let Ok([role, title, _, expression, member]) = <[String; 5]>::try_from(key.parts()) else { continue };
        if asked.as_deref().is_none_or(|asked| includes(&member, asked)) {
            findings.rows.push(Row {
                inherited: matches!(step.cause, Cause::Above(_)),
                condition: (!expression.is_empty()).then(|| format!("{title}: {expression}")),
                ..Row::new(&member, role, source.to_string(), source.clone(), Attribution::of(&places, key))
            });
        }
    }
    findings.sources_read += 1;
    match step.policy.parent.dialect {
        Dialect::Bucket => findings.note(BUCKET_ACLS),
        Dialect::AccessList => findings.note(AUTHORIZED_VIEWS),
        _ => {}
    }
}

/// Whether a grant to `member` reaches `principal`, as far as the two names alone tell.
fn includes(member: &str, principal: &str) -> bool {
    let (kind, name) = principal.split_once(':').unwrap_or_default();
    let is_in = |domain| matches!(kind, "user" | "group") && name.rsplit_once('@').is_some_and(|(_, it)| it == domain);
    match member {
        "allUsers" => kind != "deleted",
        "allAuthenticatedUsers" if matches!(kind, "user" | "group" | "serviceAccount" | "domain") => true,
        _ => member == principal || member.strip_prefix("domain:").is_some_and(is_in),
    }
}

/// The name of a resource's policy, if it has one.
pub fn policy_of(resource: &str) -> Option<String> {
    policy_named(resource).ok().map(|policy| policy.to_string())
}

/// The grants in the fields of a resource. Only a dataset's policy is among its fields.
pub fn grants_in(resource: &str, fields: &Value) -> Vec<Key> {
    let policy = policy_named(resource).ok();
    let dataset = policy.as_ref().and_then(IamPolicy::dataset);
    items(&fields["access"]).iter().filter_map(|entry| dataset?.key(entry)).collect()
}

#[cfg(test)]
mod tests {
    use super::includes;

    #[test]
    fn a_grant_reaches_a_principal_by_name_by_domain_or_by_being_public() {
        for (member, principal, reaches) in [
            ("user:ann@acme.com", "user:ann@acme.com", true),
            ("domain:acme.com", "user:ann@acme.com", true),
            ("allUsers", "principal://iam.googleapis.com/x", true),
            ("allAuthenticatedUsers", "serviceAccount:a@p.iam.gserviceaccount.com", true),
            ("allAuthenticatedUsers", "allAuthenticatedUsers", true),
            ("allAuthenticatedUsers", "allUsers", false),
            ("domain:acme.com", "user:ann@not-acme.com", false),
            ("group:ann@acme.com", "user:ann@acme.com", false),
            ("deleted:user:ann@acme.com?uid=1", "user:ann@acme.com", false),
        ] {
            assert_eq!(includes(member, principal), reaches, "{member} and {principal}");
        }
    }
}
