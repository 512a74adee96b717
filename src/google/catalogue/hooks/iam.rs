use serde_json::{Map, Value};

use super::Hooks;
use crate::{
    engine::Result,
    google::catalogue::{collection::Collection, desired::Desired, identity::PROJECT},
};

/// It is created by a short name, and read by its e-mail address.
pub struct ServiceAccount;

/// The project `example.com:shop` has its accounts at `shop.example.com.iam.gserviceaccount.com`.
fn domain(collection: &Collection) -> String {
    let project: Vec<_> = collection.id(PROJECT).unwrap_or_default().rsplit(':').collect();
    format!("@{}.iam.gserviceaccount.com", project.join("."))
}

impl Hooks for ServiceAccount {
    fn name_and_id(&self, name: &str, _: &Map<String, Value>, collection: &Collection) -> Result<(String, String)> {
        let email = if name.contains('@') { name.to_owned() } else { name.to_owned() + &domain(collection) };
        Ok((self.name_of(&email, collection), email))
    }

    fn name_of(&self, email: &str, collection: &Collection) -> String {
        email.strip_suffix(&domain(collection)).unwrap_or(email).to_owned()
    }

    /// An address at another domain is one of Google's own accounts.
    fn can_create(&self, desired: &Desired) -> bool {
        desired.name.as_ref().is_some_and(|name| !name.contains('@'))
    }
}
