//! IAM members that each have a bucket, and so a target, to themselves.

use anyhow::Result;
use serde_json::{Value, json};
use testbed::{
    emulator::{Emulator, Google, merge},
    pki::random_token,
    providers,
};

use super::stand::{Stand, in_parallel};

pub const KIND: &str = "GoogleIamMember";
pub const MEMBERS: &str = "/apis/moorline.dev/v1alpha1/namespaces/default/googleiammembers";

/// A provider, with an emulator of its own.
pub struct Buckets<'a> {
    stand: &'a Stand,
    provider: &'static str,
    pub google: Emulator<Google>,
}

impl<'a> Buckets<'a> {
    /// `settings` go into the provider's spec.
    pub fn new(stand: &'a Stand, provider: &'static str, settings: Value) -> Result<Self> {
        let google = Emulator::start(&random_token())?;
        let mut manifests = providers::google(provider, "demo", "moorline", &google);
        merge(&mut manifests[1]["spec"], &settings);
        stand.cluster.apply(&providers::list(&manifests))?;
        Ok(Self { stand, provider, google })
    }

    /// Grants `ann` a role on the bucket that has the object's name.
    pub fn create(&self, name: &str) -> Result<()> {
        let spec = json!({
            "providerRef": {"name": self.provider},
            "resource": format!("gs://{name}"),
            "role": "roles/storage.objectViewer",
            "member": "user:ann@example.com",
        });
        self.stand.create(MEMBERS, KIND, name, spec)
    }

    /// They are named `PREFIX-N`.
    pub fn create_many(&self, prefix: &str, count: usize) -> Result<()> {
        in_parallel(count, |n| self.create(&format!("{prefix}-{n}")))
    }

    pub fn grants(&self, bucket: &str, who: &str) -> bool {
        self.google.service().iam.policy(&format!("b/{bucket}")).to_string().contains(&format!("user:{who}@"))
    }

    /// How many of those from [`Self::create_many`] have their grant.
    pub fn count_granted(&self, prefix: &str, count: usize) -> usize {
        (0..count).filter(|n| self.grants(&format!("{prefix}-{n}"), "ann")).count()
    }
}
