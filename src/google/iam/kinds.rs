//! The IAM kinds: each is a way of naming a policy, and a way of declaring grants in it.

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::{
    forms::{Binding, Extent, Form, GuardedPolicy, OneMember, SomeBindings, WholePolicy},
    import::{self, ImportedParentName},
    import_references,
    parent_names::{Database, ParentName, Resource},
    parents::{Parent, SPANNER_DATABASE},
    target::IamPolicy,
};
use crate::{
    api::Reason,
    engine::{
        Column, Contents, KindInfo, Names, Problem, Reference, ReferenceValues, Result, Spec, TypedKind,
        grants::{Claim, GrantStrategy},
        preview::import::{Draft, Filter, Find, Identified, Importable, Selection},
    },
    google::{client::Client, limits::Request, object_ref::Values, provider::GoogleProvider},
};

macro_rules! kinds {
    ($(
        #[$doc:meta] $kind:ident($parent:ident, $form:ident), $plural:literal, $short:literal, [$($column:ident),*];
    )+) => {$(
        #[$doc]
        #[derive(Clone, Deserialize, JsonSchema)]
        #[schemars(extend("x-kubernetes-validations" = [$parent::rules(), $form::rules()].concat()))]
        pub struct $kind {
            #[serde(flatten)]
            parent: $parent,
            #[serde(flatten)]
            form: $form,
            // serde cannot deny unknown fields beside flattened ones.
            #[serde(flatten)]
            #[schemars(skip)]
            unknown: BTreeMap<String, IgnoredAny>,
            #[serde(skip)]
            values: Values,
        }

        impl $kind {
            fn claim_on(&self, parent: &Parent) -> Result<Claim<String>> {
                match self.unknown.keys().next() {
                    Some(field) => Err(Problem::invalid(format!("spec: unknown field `{field}`. Remove it."))),
                    None => self.form.claim(parent, &self.values),
                }
            }
        }

        impl TypedKind for $kind {
            const INFO: &'static KindInfo = &KindInfo {
                names: Names {
                    kind: stringify!($kind),
                    plural: $plural,
                    short: $short,
                    columns: &[$parent::COLUMN, $($column),*],
                },
                identity: $parent::IDENTITY,
                contents: Contents::Settings,
                can_expire: matches!($form::EXTENT, Extent::Member),
                ..KindInfo::DEFAULTS
            };
            const ADOPTS: bool = !matches!($form::EXTENT, Extent::Member);
            const REFERS_TO: &[&[&str]] = $parent::REFERS_TO;
            type Outputs = ();

            fn can_name(policy: &IamPolicy) -> bool {
                $parent::can_name(policy)
            }
        }

        impl Spec for $kind {
            type Strategy = GrantStrategy<IamPolicy>;

            fn target(&self, _: &str, _: &str, provider: &GoogleProvider) -> Result<IamPolicy> {
                self.parent.policy(provider.project.as_ref(), &self.values)
            }

            fn claim(&self, _: &str, policy: &IamPolicy) -> Result<Claim<String>> {
                check_unmoved(&self.parent, &self.values, policy)?;
                policy.checked(self.claim_on(policy.parent)?)
            }

            fn request(&self, policy: &IamPolicy, _: &Claim<String>) -> Request {
                Request { resource: Some(policy.to_string()), ..self.form.request(&self.values) }
            }

            fn check(&self, _: &str) -> Result<Request> {
                // It takes every form of grant.
                self.claim_on(&SPANNER_DATABASE).map(|_| self.form.request(&self.values))
            }

            fn references(&self) -> Vec<Reference> {
                [self.parent.references(), self.form.references()].concat()
            }

            fn with_references(&self, values: &ReferenceValues) -> Option<Arc<dyn Spec<Strategy = Self::Strategy>>> {
                Some(Arc::new(Self { values: Values::of(values), ..self.clone() }))
            }
        }
    )+};
}

macro_rules! importable {
    ($($kind:ident($parent:ident, $form:ident)),+) => {$(
        impl Importable for $kind {
            const FILTERS: &[Filter] = $parent::FILTERS;

            async fn live(client: &Client, provider: &GoogleProvider, selection: &Selection) -> Result<Vec<Draft>> {
                import::live::<$parent>($form::EXTENT, client, provider, selection).await
            }

            fn from_id(id: &str) -> Result<Identified> {
                import::from_id::<$parent>($form::EXTENT, id)
            }

            fn from_state(r#type: &str, attributes: &Value) -> Option<Result<Vec<Draft>>> {
                import::from_state::<$parent>($form::EXTENT, r#type, attributes)
            }

            fn refer(spec: &mut Value, find: Find<'_>) {
                import_references::refer(spec, find);
            }
        }
    )+};
}

/// `held` is the recorded policy, if there is one. The CRD keeps a reference as it is, but not what it resolves to.
fn check_unmoved(parent: &impl ParentName, values: &Values, held: &IamPolicy) -> Result<()> {
    let Some(Reference { field, .. }) = parent.references().pop() else { return Ok(()) };
    match parent.policy(None, values) {
        Ok(now) if now != *held => {
            let message = format!(
                "spec.{field} now resolves to {now}, but the grants are on {held}. Put the referent back, or create a \
                 new object and delete this one."
            );
            Err(Problem::new(Reason::ImmutableField, message))
        }
        Err(problem) if problem.reason != Reason::DependencyMissing => Err(problem),
        _ => Ok(()),
    }
}

const ROLE: Column = Column { name: "Role", path: ".spec.role" };
const MEMBER: Column = Column { name: "Member", path: ".spec.member" };

kinds! {
    /// Grants one role on a Spanner database to one member, and leaves the rest of the policy alone.
    SpannerDatabaseIamMember(Database, OneMember), "spannerdatabaseiammembers", "spannermember", [ROLE, MEMBER];
    /// All members of one role and condition on a Spanner database. Members that no object declares are removed.
    SpannerDatabaseIamBinding(Database, Binding), "spannerdatabaseiambindings", "spannerbinding", [ROLE];
    /// The whole IAM policy of a Spanner database. Grants that no object declares are removed.
    SpannerDatabaseIamPolicy(Database, WholePolicy), "spannerdatabaseiampolicies", "spannerpolicy", [];
    /// Grants one role on a Google Cloud resource to one member, and leaves the rest of the policy alone.
    GoogleIamMember(Resource, OneMember), "googleiammembers", "giammember", [ROLE, MEMBER];
    /// All members of one role and condition on a Google Cloud resource. Members that no object declares are removed.
    GoogleIamBinding(Resource, Binding), "googleiambindings", "giambinding", [ROLE];
    /// The whole IAM policy of a Google Cloud resource. Grants that no object declares are removed.
    GoogleIamPolicy(Resource, GuardedPolicy), "googleiampolicies", "giampolicy", [];
    /// Grants many roles on a Google Cloud resource to many members, and leaves the rest of the policy alone.
    GoogleIamPartialPolicy(Resource, SomeBindings), "googleiampartialpolicies", "giampartial", [];
}

importable! {
    SpannerDatabaseIamMember(Database, OneMember),
    SpannerDatabaseIamBinding(Database, Binding),
    SpannerDatabaseIamPolicy(Database, WholePolicy),
    GoogleIamMember(Resource, OneMember),
    GoogleIamBinding(Resource, Binding),
    GoogleIamPolicy(Resource, GuardedPolicy)
}
