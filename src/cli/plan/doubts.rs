//! Marks the lines of a plan that something out of view could change.

use std::collections::BTreeSet;

use crate::{
    api::Reason,
    cli::{providers::HOW_TO_SEE, view::Gaps},
    engine::preview::{Item, Verb},
};

const DECLARED: &str = "an object that is out of view declares it too";
const HELD: &str = "an object that is out of view holds it";
const REFERENT: &str = "what it waits for is out of view";
const PROVIDER: &str = "the cluster's provider has other settings or limits";
const LABELS: &str = "the namespace's labels select other access rules";

/// `without_provider` names the objects whose provider is out of view, and for which nothing stands in.
pub fn mark(item: &mut Item, gaps: &Gaps, without_provider: &BTreeSet<String>) {
    let has_reason = |reason: Reason| item.reason.as_ref().is_some_and(|its| *its == reason.to_string());
    if has_reason(Reason::ProviderNotReady) && item.objects.iter().any(|it| without_provider.contains(it)) {
        let subject = format!("This account may not read its provider. {HOW_TO_SEE}");
        *item = Item::new(Verb::Unknown, subject, std::mem::take(&mut item.objects));
        return;
    }
    let by_objects = match item.action {
        Verb::Revoke | Verb::Delete => Some(DECLARED),
        Verb::Create | Verb::Update => Some(HELD),
        Verb::Grant if item.is_exclusive => Some(HELD),
        Verb::Refuse if has_reason(Reason::AlreadyExists) => Some(HELD),
        Verb::Refuse if has_reason(Reason::DependencyMissing) && !gaps.kinds.is_empty() => Some(REFERENT),
        Verb::Note if has_reason(Reason::Drifted) => Some(DECLARED),
        _ => None,
    };
    // A refusal with no reason is the API server's.
    let needs_provider = item.action != Verb::Unknown && (item.action != Verb::Refuse || item.reason.is_some());
    let doubts = [
        by_objects.filter(|_| gaps.hides_objects()),
        (needs_provider && !gaps.providers.is_empty()).then_some(PROVIDER),
        (needs_provider && !gaps.labels.is_empty()).then_some(LABELS),
    ];
    item.unless = doubts.into_iter().flatten().collect();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_in_doubt_only_for_what_could_change_it() {
        let shop = || BTreeSet::from(["shop".to_owned()]);
        let others = Gaps { only_namespaces: shop(), ..Gaps::default() };
        let kinds = Gaps { kinds: [("shop".into(), ["SqlInstance"].into())].into(), ..others.clone() };
        let providers = Gaps { providers: ["KafkaProvider"].into(), ..others.clone() };
        let labels = Gaps { labels: shop(), ..Gaps::default() };
        for (verb, reason, gaps, expected) in [
            (Verb::Revoke, None, &Gaps::default(), &[][..]),
            (Verb::Revoke, None, &others, &[DECLARED]),
            (Verb::Delete, None, &providers, &[DECLARED, PROVIDER]),
            (Verb::Create, None, &others, &[HELD]),
            (Verb::Grant, None, &others, &[]),
            (Verb::Keep, None, &others, &[]),
            (Verb::Refuse, Some(Reason::AlreadyExists), &others, &[HELD]),
            (Verb::Refuse, Some(Reason::DependencyMissing), &others, &[]),
            (Verb::Refuse, Some(Reason::DependencyMissing), &kinds, &[REFERENT]),
            (Verb::Refuse, Some(Reason::NotPermitted), &others, &[]),
            (Verb::Refuse, Some(Reason::NotPermitted), &labels, &[LABELS]),
            (Verb::Refuse, None, &providers, &[]),
            (Verb::Unknown, None, &providers, &[]),
        ] {
            let mut item =
                Item { reason: reason.map(|it| it.to_string()), ..Item::new(verb, String::new(), Vec::new()) };
            mark(&mut item, gaps, &BTreeSet::new());
            assert_eq!(item.unless, expected, "{verb:?} {reason:?} with {:?}", gaps.list());
        }
    }
}
