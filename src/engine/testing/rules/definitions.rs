//! Kinds as values, and kinds that come, go, list or are out of date.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};

use super::{acls, log};
use crate::engine::{
    Definition, HeldBy, KindInfo, Kinds, Names, ObjectId, Registry, Result, Spec,
    kind::Kind,
    kube::parse_spec,
    resources::ResourceStrategy,
    schema::{self, Fields},
    testing::{
        Rig,
        kinds::{Address, names},
        seconds, services,
        things::Thing,
    },
};

/// One implementation for any number of kinds. A row gives the name, the collection and the one field.
struct RowKind {
    info: &'static KindInfo,
    collection: String,
    field: String,
}

impl Definition for RowKind {
    fn names(&self) -> &'static Names {
        &self.info.names
    }

    fn crd(&self) -> Value {
        let spec = json!({"type": "object", "properties": {&self.field: {"type": "string"}}});
        schema::managed(self.info, Fields { spec, outputs: json!({}), adopts: true })
    }
}

impl Kind<ResourceStrategy<Address<true>>> for RowKind {
    fn info(&self) -> &'static KindInfo {
        self.info
    }

    fn parse_spec(
        &self,
        _: &ObjectId,
        spec: &Value,
    ) -> Result<Arc<dyn Spec<Strategy = ResourceStrategy<Address<true>>>>> {
        let fields = [(self.field.clone(), parse_spec(&spec[&self.field])?)].into();
        Ok(Arc::new(Thing { name: None, collection: Some(self.collection.clone()), fields }))
    }

    fn parse_target(&self, recorded: &str) -> Option<Address<true>> {
        Some(Address(recorded.into()))
    }
}

#[tokio::test(start_paused = true)]
async fn a_hundred_and_fifty_kinds_run_from_a_table_with_one_implementation() {
    let row = |n: usize| {
        let info = KindInfo { names: names(format!("Kind{n}").leak()), held_by: HeldBy::Mark, ..KindInfo::DEFAULTS };
        Arc::new(RowKind { info: Box::leak(info.into()), collection: format!("all{n}"), field: format!("field{n}") })
    };
    let table: Vec<_> = (0..150).map(row).collect();
    let rig = Rig::of(table.iter().fold(Registry::new(), |family, kind| family.group(Kinds::new().with(kind.clone()))));
    for kind in &table {
        let schema = kind.crd()["spec"]["versions"][0]["schema"]["openAPIV3Schema"].take();
        rig.cluster.install_with(kind.names().kind, schema);
        rig.cluster.apply(kind.names().kind, "a/one", json!({&kind.field: "set", "deletionPolicy": "Delete"}));
    }
    seconds(5).await;
    for kind in &table {
        assert_eq!(rig.reason(kind.names().kind, "a/one"), "InSync");
        assert_eq!(services().things[&format!("{}/one", kind.collection)].fields[&kind.field], "set");
        rig.cluster.delete(kind.names().kind, "a/one");
    }
    seconds(5).await;
    assert_eq!(services().things.len(), 0);
}

fn downgrade(rig: &Rig, kind: &str) {
    let keeps_all = json!({"x-kubernetes-preserve-unknown-fields": true});
    rig.cluster.install_with(kind, json!({"properties": {"spec": {"properties": {}}, "status": keeps_all}}));
}

#[tokio::test(start_paused = true)]
async fn a_kind_that_is_not_installed_is_never_listed() {
    let rig = Rig::new();
    rig.cluster.uninstall("Acl");
    seconds(3600).await;
    assert!(!rig.cluster.state().lists.contains(&"Acl"));
}

#[tokio::test(start_paused = true)]
async fn a_kind_starts_when_its_crd_is_installed() {
    let rig = Rig::new();
    rig.cluster.uninstall("Acl");
    seconds(60).await;
    rig.cluster.install("Acl");
    rig.acl("a/one", &["x"]);
    seconds(1).await;
    assert_eq!(acls(), ["x"]);
}

#[tokio::test(start_paused = true)]
async fn a_kind_stops_when_its_crd_goes() {
    let rig = Rig::new();
    seconds(1).await;
    assert!(rig.cluster.is_watched("Acl"));
    rig.cluster.uninstall("Acl");
    seconds(1).await;
    assert!(!rig.cluster.is_watched("Acl"));
}

#[tokio::test(start_paused = true)]
async fn a_crd_that_is_deleted_revokes_nothing_even_while_the_watch_on_crds_is_behind() {
    let rig = Rig::new();
    rig.acl("a/one", &["x"]);
    seconds(1).await;
    rig.cluster.state().watch_lag = Duration::from_secs(60);
    rig.cluster.begin_uninstall("Acl");
    rig.cluster.state().watch_lag = Duration::ZERO;
    rig.cluster.delete("Acl", "a/one");
    seconds(1).await;
    assert_eq!(rig.reason("Acl", "a/one"), "Gone");
    assert_eq!(acls(), ["x"]);
}

#[tokio::test(start_paused = true)]
async fn a_kind_whose_crd_would_prune_its_spec_is_left_alone_until_that_is_upgraded() {
    let rig = Rig::new();
    seconds(1).await;
    downgrade(&rig, "Acl");
    seconds(1).await;
    rig.acl("a/one", &["x"]);
    seconds(600).await;
    assert_eq!(rig.cluster.state().writes, 0);
    rig.cluster.install("Acl");
    seconds(1).await;
    assert_eq!(acls(), ["x"]);
}

#[tokio::test(start_paused = true)]
async fn no_provider_is_used_while_its_crd_would_prune_its_spec() {
    let rig = Rig::new();
    seconds(1).await;
    downgrade(&rig, "ModelProvider");
    seconds(1).await;
    rig.acl("a/one", &["x"]);
    seconds(600).await;
    assert!(rig.message("Acl", "a/one").starts_with("The CRD of ModelProvider is older"));
    assert_eq!(services().reads, 0);
    rig.cluster.install("ModelProvider");
    seconds(1).await;
    assert_eq!(acls(), ["x"]);
}

/// Puts the kind `Authority`, which can name only the target `policy`, out of view in each of the two ways.
async fn with_authorities_out_of_view(test: impl AsyncFn(&Rig)) {
    let list_slowly = |rig: &Rig| {
        rig.cluster.state().listing_pace.insert("Authority", Duration::from_secs(1000));
        rig.cluster.relist();
    };
    let ways: [&dyn Fn(&Rig); 2] = [&|rig| downgrade(rig, "Authority"), &list_slowly];
    for hide in ways {
        let rig = Rig::new();
        rig.cluster.apply("Member", "a/shared", json!({"entries": ["x"]}));
        rig.cluster.apply("Member", "a/apart", json!({"target": "apart", "entries": ["x"]}));
        seconds(30).await;
        hide(&rig);
        seconds(1).await;
        test(&rig).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_kind_that_is_out_of_view_holds_back_no_grant() {
    with_authorities_out_of_view(async |rig| {
        rig.cluster.apply("Member", "a/new", json!({"entries": ["y"]}));
        seconds(1).await;
        assert_eq!(rig.reason("Member", "a/new"), "InSync");
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_kind_that_is_out_of_view_holds_back_no_removal_from_a_target_that_it_cannot_name() {
    with_authorities_out_of_view(async |rig| {
        rig.cluster.delete("Member", "a/apart");
        seconds(1).await;
        assert_eq!(rig.reason("Member", "a/apart"), "Gone");
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_removal_waits_until_a_kind_that_can_name_its_target_is_in_view() {
    with_authorities_out_of_view(async |rig| {
        rig.cluster.delete("Member", "a/shared");
        seconds(990).await;
        assert!(rig.message("Member", "a/shared").contains("until the operator can see every Authority"));
        rig.cluster.state().listing_pace.clear();
        rig.cluster.install("Authority");
        seconds(10).await;
        assert_eq!(rig.reason("Member", "a/shared"), "Gone");
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn an_authority_neither_prunes_nor_changes_its_status_while_members_are_listed() {
    let mut rig = Rig::new();
    rig.cluster.apply("Member", "a/member", json!({"entries": ["x"]}));
    rig.cluster.apply("Authority", "a/all", json!({"entries": []}));
    seconds(30).await;
    rig.crash();
    let writes = rig.cluster.state().writes;
    rig.cluster.state().listing_pace.insert("Member", Duration::from_secs(100));
    rig.start();
    seconds(600).await;
    assert_eq!(log(), ["Create x"]);
    assert_eq!(rig.cluster.state().writes, writes);
}

#[tokio::test(start_paused = true)]
async fn an_authority_takes_no_scope_while_a_kind_is_out_of_view() {
    let rig = Rig::new();
    downgrade(&rig, "Member");
    rig.cluster.apply("Authority", "a/all", json!({"entries": ["x"]}));
    seconds(600).await;
    assert!(rig.message("Authority", "a/all").starts_with("This object waits until the operator can see every Member"));
    rig.cluster.install("Member");
    seconds(1).await;
    assert_eq!(rig.reason("Authority", "a/all"), "InSync");
}

#[tokio::test(start_paused = true)]
async fn a_crd_that_is_not_served_is_not_listed_until_it_is() {
    let rig = Rig::new();
    rig.cluster.set_established("Acl", "False");
    seconds(600).await;
    assert!(!rig.cluster.is_watched("Acl"));
    rig.cluster.set_established("Acl", "True");
    seconds(1).await;
    assert!(rig.cluster.is_watched("Acl"));
}

#[tokio::test(start_paused = true)]
async fn a_removal_waits_while_the_crd_of_a_kind_that_can_name_its_target_is_not_served() {
    let rig = Rig::new();
    rig.cluster.apply("Member", "a/member", json!({"entries": ["x"]}));
    rig.cluster.apply("Authority", "a/all", json!({"entries": ["x"]}));
    seconds(30).await;
    rig.cluster.set_established("Authority", "False");
    seconds(1).await;
    rig.cluster.delete("Member", "a/member");
    seconds(600).await;
    assert!(rig.message("Member", "a/member").contains("its CRD is not served"));
    assert_eq!(log(), ["Create x"]);
}

#[tokio::test(start_paused = true)]
async fn a_false_404_for_a_crd_does_not_stop_its_kind_for_good() {
    let rig = Rig::new();
    rig.cluster.state().false_404s = 10;
    rig.acl("a/one", &["x"]);
    seconds(15).await;
    assert_eq!(acls(), ["x"]);
}
