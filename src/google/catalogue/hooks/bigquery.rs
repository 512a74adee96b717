use super::Hooks;
use crate::{
    engine::{Problem, Result},
    google::catalogue::desired::Desired,
    json,
};

/// How an `iamMember` begins, and the field that BigQuery moves it to.
const MOVED: [(&str, &str); 5] = [
    ("user:", "userByEmail"),
    ("serviceAccount:", "userByEmail"),
    ("group:", "groupByEmail"),
    ("domain:", "domain"),
    ("allAuthenticatedUsers", "specialGroup"),
];

pub struct Dataset;

impl Hooks for Dataset {
    /// An entry that comes back in another form could be neither confirmed nor revoked.
    fn check(&self, desired: &Desired) -> Result<()> {
        for member in json::items(&desired.value["access"]).iter().map(|entry| json::text(entry, "iamMember")) {
            if let Some((_, field)) = MOVED.iter().find(|(start, _)| member.starts_with(start)) {
                let id = member.split_once(':').map_or(member, |(_, id)| id);
                return Err(Problem::invalid(format!(
                    "spec.access: BigQuery does not keep {member} as an iamMember. Write {field}: {id}."
                )));
            }
        }
        Ok(())
    }
}
