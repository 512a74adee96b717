//! The `kinds` of an access rule.

use std::{marker::PhantomData, sync::Arc};

use serde_json::{Value, json};

use super::acls;
use crate::engine::{
    Definition, KindInfo, Kinds, Names, ObjectId, Registry, Result, Spec,
    grants::GrantStrategy,
    kind::{Kind, Typed},
    testing::{
        Rig,
        kinds::{Address, Grant},
        seconds,
    },
};

type Acls = GrantStrategy<Address<false>>;

/// `Acl` as a kind that is installed by service.
struct Optional(Typed<Grant<false>>);

impl Definition for Optional {
    fn names(&self) -> &'static Names {
        self.0.names()
    }

    fn crd(&self) -> Value {
        self.0.crd()
    }

    fn service(&self) -> Option<&'static str> {
        Some("acls")
    }
}

impl Kind<Acls> for Optional {
    fn info(&self) -> &'static KindInfo {
        self.0.info()
    }

    fn parse_spec(&self, object: &ObjectId, spec: &Value) -> Result<Arc<dyn Spec<Strategy = Acls>>> {
        self.0.parse_spec(object, spec)
    }

    fn parse_target(&self, recorded: &str) -> Option<Address<false>> {
        self.0.parse_target(recorded)
    }
}

async fn reason_under(rig: &Rig, access: Value) -> String {
    rig.cluster.set("ModelProvider", "default", "access", access);
    seconds(1).await;
    rig.acl("a/one", &["x"]);
    seconds(5).await;
    rig.reason("Acl", "a/one")
}

#[tokio::test(start_paused = true)]
async fn a_rule_with_kinds_refuses_the_others_and_says_how_to_allow_them() {
    let rig = Rig::new();
    assert_eq!(reason_under(&rig, json!([{"namespaces": ["a"], "kinds": ["Mem*"]}])).await, "NotPermitted");
    let message = rig.message("Acl", "a/one");
    assert!(message.contains("does not allow the kind Acl") && message.contains("the kinds of a rule"), "{message}");
}

#[tokio::test(start_paused = true)]
async fn an_optional_kind_is_allowed_only_by_one_rule_that_names_both_it_and_the_namespace() {
    let rig = Rig::of(Registry::new().group(Kinds::new().with(Arc::new(Optional(Typed(PhantomData))))));
    let apart = json!([{"namespaces": ["a"]}, {"namespaces": ["b"], "kinds": ["*"]}]);
    assert_eq!(reason_under(&rig, apart).await, "NotPermitted");
    assert_eq!(reason_under(&rig, json!([{"namespaces": ["a"], "kinds": ["A*"]}])).await, "InSync");
}

#[tokio::test(start_paused = true)]
async fn taking_a_kind_off_a_rule_revokes_nothing() {
    let rig = Rig::new();
    assert_eq!(reason_under(&rig, json!([{"namespaces": ["a"]}])).await, "InSync");
    assert_eq!(reason_under(&rig, json!([{"namespaces": ["a"], "kinds": ["Member"]}])).await, "NotPermitted");
    assert_eq!(acls(), ["x"]);
}
