//! References in `validate` and `plan`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    api::{Difference, Reason},
    engine::{
        Family, TenantSecrets,
        preview::{Access, Candidate, Candidates, World},
        testing::{Rig, linked, seconds, services},
    },
};

type Manifest = (&'static str, &'static str, Value);

fn document((kind, name, spec): &Manifest) -> Value {
    json!({"metadata": {"name": name, "namespace": "a", "uid": format!("{kind} {name}"), "generation": 1}, "spec": spec})
}

fn validate(manifests: &[Manifest]) -> Vec<(usize, Reason)> {
    let kinds: Vec<_> = manifests.iter().map(|(kind, ..)| *kind).collect();
    let problems = linked::family().check(&Candidates { kinds: &kinds, load: &|at| document(&manifests[at]) });
    problems.into_iter().map(|(at, problem)| (at, problem.reason)).collect()
}

/// The plan for these new objects and for the deletion of those that are `pruned`, one line for each item.
async fn plan(rig: &Rig, new: &[Manifest], pruned: &[&str]) -> Vec<String> {
    let mut objects = Vec::from_iter(new.iter().map(|it| Candidate::new(it.0, &document(it), true).unwrap()));
    for (kind, (_, live)) in
        ["Part", "Access"].map(|it| std::iter::repeat(it).zip(rig.cluster.list(it))).into_iter().flatten()
    {
        let (mut object, is_pruned) = (document(&(kind, "", live.spec)), pruned.contains(&&*live.metadata.name));
        let metadata = &mut object["metadata"];
        (metadata["name"], metadata["uid"]) = (json!(live.metadata.name), json!(live.metadata.uid));
        metadata["finalizers"] = json!(live.metadata.finalizers);
        metadata["deletionTimestamp"] = json!(is_pruned.then_some(live.metadata.creation_timestamp));
        object["status"] = live.status;
        objects.push(Candidate::new(kind, &object, is_pruned).unwrap());
    }
    let spec = json!({"access": [{"namespaces": ["a"]}]});
    let world = World {
        objects: &objects,
        providers: [("default".into(), Access { spec, recorded_cluster_id: None, secrets: Ok(BTreeMap::new()) })]
            .into(),
        namespaces: &BTreeMap::new(),
        secrets: &TenantSecrets::default(),
        missing_kinds: &[],
        cluster_name: "default",
        progress: &|_, _| {},
    };
    let mut previews = linked::family().preview(&world).await;
    previews.sort_by_key(|preview| preview.round);
    let lines = previews.into_iter().flat_map(|preview| preview.items).map(|item| {
        let fields = Difference::lines(&item.differences).into_iter().filter(|it| it.contains("after apply"));
        [format!("{:?} {}", item.action, item.reason.unwrap_or(item.subject))].into_iter().chain(fields).collect()
    });
    lines.map(|parts: Vec<_>| parts.join("; ")).collect()
}

#[test]
fn validate_accepts_referents_that_are_not_in_the_files() {
    let child = ("Part", "child", json!({"parentRef": "top", "useRefs": ["other"]}));
    assert_eq!(validate(&[child, ("Access", "grant", json!({"parentRef": "child", "memberRefs": ["account"]}))]), []);
}

#[test]
fn validate_finds_a_cycle() {
    let part = |name, used| ("Part", name, json!({"useRefs": [used]}));
    let found = validate(&[part("outside", "one"), part("one", "two"), part("two", "one")]);
    assert_eq!(found, [(1, Reason::InvalidSpec), (2, Reason::InvalidSpec)]);
}

#[test]
fn validate_finds_a_conflict_through_a_chain_of_references() {
    let rival = |name| ("Part", name, json!({"parentRef": "child", "name": "same"}));
    let manifests =
        [rival("one"), rival("two"), ("Part", "child", json!({"parentRef": "top"})), ("Part", "top", json!({}))];
    assert_eq!(validate(&manifests), [(1, Reason::Conflict)]);
}

#[tokio::test(start_paused = true)]
async fn plan_creates_in_the_order_of_references() {
    let new = [
        ("Access", "grant", json!({"parentRef": "child", "memberRefs": ["top"]})),
        ("Part", "child", json!({"parentRef": "top"})),
        ("Part", "top", json!({})),
    ];
    let lines = plan(&Rig::with_parts(&[]).await, &new, &[]).await;
    assert_eq!(lines, ["Create parts/top", "Create parts/top/child", "Grant parts/top"]);
}

#[tokio::test(start_paused = true)]
async fn plan_says_which_values_are_known_only_after_apply() {
    let new = [("Part", "used", json!({})), ("Part", "user", json!({"serialRef": "used"}))];
    let lines = plan(&Rig::with_parts(&[]).await, &new, &[]).await;
    assert_eq!(lines, ["Create parts/used", "Create parts/user; serialRef: absent -> Part used (known after apply)"]);
}

#[tokio::test(start_paused = true)]
async fn plan_refuses_what_refers_to_something_that_it_refuses() {
    let rig = Rig::with_parts(&[]).await;
    services().things.entry("parts/account".into()).or_default();
    let new = [("Part", "account", json!({})), ("Access", "grant", json!({"memberRefs": ["account"]}))];
    assert_eq!(plan(&rig, &new, &[]).await, ["Refuse AlreadyExists", "Refuse DependencyMissing"]);
}

#[tokio::test(start_paused = true)]
async fn plan_shows_what_a_new_referent_sets_going_in_the_cluster() {
    let rig = Rig::with_parts(&[]).await;
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    seconds(5).await;
    let lines = plan(&rig, &[("Part", "account", json!({}))], &[]).await;
    assert_eq!(lines, ["Create parts/account", "Grant parts/account"]);
}

#[tokio::test(start_paused = true)]
async fn plan_deletes_a_referent_only_after_its_referrers() {
    let rig = Rig::with_parts(&["account"]).await;
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    seconds(5).await;
    assert_eq!(plan(&rig, &[], &["account"]).await, ["Wait InUse"]);
    assert_eq!(plan(&rig, &[], &["account", "grant"]).await, ["Revoke parts/account", "Delete parts/account"]);
}
