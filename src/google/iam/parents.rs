//! The things that have an IAM policy. Another kind of parent is another row.

use self::{
    Dialect::{AccessList, Bucket, Compute, GetWithQuery, PostWithBody, PostWithQuery},
    Id::{Anywhere, BillingAccount, Email, Lower, Mixed, Number},
    Traits::{Hierarchy, Ordinary, Unconditional},
};
use crate::google::service::Service::{
    self, ArtifactRegistry, BigQuery, Billing, Deploy, Functions, Iam, Kms, PubSub, ResourceManager, Run,
    SecretManager, Spanner, Storage,
};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Parent {
    pub service: Service,
    /// What comes before the name in a call's path.
    pub root: &'static str,
    /// The levels of its name, from the top.
    pub levels: &'static [(&'static str, Id)],
    pub dialect: Dialect,
    pub traits: Traits,
}

/// How a policy is read and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    PostWithBody,
    PostWithQuery,
    GetWithQuery,
    Compute,
    Bucket,
    /// The policy is a field of a BigQuery dataset.
    AccessList,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Traits {
    Ordinary,
    /// It may drop a condition, which would widen the grant.
    Unconditional,
    /// Its policy holds the rights of those who could repair it.
    Hierarchy,
}

/// What an id may look like. A second name for one policy would be a second target, and the two would fight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Id {
    /// Begins with a letter, so it is never a project's number.
    Lower,
    Mixed,
    Number,
    Email,
    BillingAccount,
    Anywhere,
}

impl Id {
    fn admits(self, id: &str) -> bool {
        type Test<'a> = &'a dyn Fn(char) -> bool;
        let is_lower = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let (first, rest): (Test<'_>, Test<'_>) = match self {
            Lower => (&|c| c.is_ascii_lowercase(), &|c| is_lower(c) || "-_.:".contains(c)),
            Mixed => (&|c| c != '.', &|c| c.is_ascii_alphanumeric() || "-_.~+%".contains(c)),
            Number => (&|c| c != '0', &|c| c.is_ascii_digit()),
            Email => (&|c| c.is_ascii_alphanumeric(), &|c| is_lower(c) || "-_.@".contains(c)),
            BillingAccount => (&|c| c != '-', &|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '-'),
            Anywhere => return id == "_",
        };
        id.starts_with(first) && id.chars().all(rest) && (self != Email || id.contains('@'))
    }
}

const fn row(
    service: Service,
    root: &'static str,
    levels: &'static [(&'static str, Id)],
    dialect: Dialect,
    traits: Traits,
) -> Parent {
    Parent { service, root, levels, dialect, traits }
}

const PROJECT: (&str, Id) = ("projects", Lower);
const LOCATION: (&str, Id) = ("locations", Lower);

pub const SPANNER_DATABASE: Parent =
    row(Spanner, "v1", &[PROJECT, ("instances", Lower), ("databases", Lower)], PostWithBody, Ordinary);

pub const ALL: &[Parent] = &[
    SPANNER_DATABASE,
    row(Spanner, "v1", &[PROJECT, ("instances", Lower)], PostWithBody, Ordinary),
    row(ResourceManager, "v3", &[PROJECT], PostWithBody, Hierarchy),
    row(ResourceManager, "v3", &[("folders", Number)], PostWithBody, Hierarchy),
    row(ResourceManager, "v3", &[("organizations", Number)], PostWithBody, Hierarchy),
    row(PubSub, "v1", &[PROJECT, ("topics", Mixed)], GetWithQuery, Unconditional),
    row(PubSub, "v1", &[PROJECT, ("subscriptions", Mixed)], GetWithQuery, Unconditional),
    row(Kms, "v1", &[PROJECT, LOCATION, ("keyRings", Mixed)], GetWithQuery, Ordinary),
    row(Kms, "v1", &[PROJECT, LOCATION, ("keyRings", Mixed), ("cryptoKeys", Mixed)], GetWithQuery, Ordinary),
    row(Iam, "v1", &[PROJECT, ("serviceAccounts", Email)], PostWithQuery, Ordinary),
    row(Storage, "storage/v1/b", &[("projects", Anywhere), ("buckets", Mixed)], Bucket, Ordinary),
    row(Service::Compute, "compute/v1", &[PROJECT, ("regions", Lower), ("subnetworks", Lower)], Compute, Ordinary),
    row(Deploy, "v1", &[PROJECT, LOCATION, ("targets", Lower)], GetWithQuery, Ordinary),
    row(SecretManager, "v1", &[PROJECT, ("secrets", Mixed)], GetWithQuery, Ordinary),
    row(Run, "v2", &[PROJECT, LOCATION, ("services", Lower)], GetWithQuery, Ordinary),
    row(Run, "v2", &[PROJECT, LOCATION, ("jobs", Lower)], GetWithQuery, Ordinary),
    row(Functions, "v2", &[PROJECT, LOCATION, ("functions", Mixed)], GetWithQuery, Ordinary),
    row(ArtifactRegistry, "v1", &[PROJECT, LOCATION, ("repositories", Lower)], GetWithQuery, Ordinary),
    row(Billing, "v1", &[("billingAccounts", BillingAccount)], GetWithQuery, Hierarchy),
    row(BigQuery, "bigquery/v2", &[PROJECT, ("datasets", Mixed)], AccessList, Ordinary),
];

impl Parent {
    pub fn is_named(&self, path: &str) -> bool {
        let parts: Vec<_> = path.split('/').collect();
        let fits = |(pair, (collection, id)): (&[&str], &(&str, Id))| pair[0] == *collection && id.admits(pair[1]);
        parts.len() == self.levels.len() * 2 && parts.chunks(2).zip(self.levels).all(fits)
    }

    /// Its path, with a placeholder for each id.
    pub fn form(&self) -> String {
        let placeholder = |id| match id {
            Lower | Mixed => "ID",
            Number => "NUMBER",
            Email => "EMAIL",
            BillingAccount => "ID-IN-CAPITALS",
            Anywhere => "_",
        };
        Vec::from_iter(self.levels.iter().map(|(collection, id)| format!("{collection}/{}", placeholder(*id))))
            .join("/")
    }
}
