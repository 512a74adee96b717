//! A BigQuery dataset has no `setIamPolicy`. Its list `access` is the policy, in other words than IAM's.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{
    grant,
    policy::{Policy, binding_of, new_binding},
};
use crate::{
    api::Key,
    engine::{Problem, Result},
    json::{items, text},
};

/// BigQuery takes either name, and shows the first.
const LEGACY_ROLES: [(&str, &str); 3] = [
    ("READER", "roles/bigquery.dataViewer"),
    ("WRITER", "roles/bigquery.dataEditor"),
    ("OWNER", "roles/bigquery.dataOwner"),
];

/// Each special group, with the type of IAM member that it is for the dataset's own project.
const PROJECT_GROUPS: [(&str, &str); 3] =
    [("projectReaders", "projectViewer"), ("projectWriters", "projectEditor"), ("projectOwners", "projectOwner")];

const SIGNED_IN: &str = "allAuthenticatedUsers";

/// The fields that say whom an entry is for. One with none of them is for a view, a routine or a dataset.
pub const MEMBER_FIELDS: [&str; 5] = ["userByEmail", "groupByEmail", "domain", "specialGroup", "iamMember"];

#[derive(Clone, Copy)]
pub struct Dataset<'a> {
    project: &'a str,
    id: &'a str,
}

impl<'a> Dataset<'a> {
    /// `path` is `projects/P/datasets/D`.
    pub fn at(path: &'a str) -> Self {
        let mut ids = path.split('/').skip(1).step_by(2);
        Self { project: ids.next().unwrap_or_default(), id: ids.next().unwrap_or_default() }
    }

    /// Its document has the grants as `bindings`, and `access` as it came.
    pub fn policy(self, dataset: &Value) -> Result<Policy> {
        let (access, id) = (&dataset["access"], text(dataset, "datasetReference.datasetId"));
        let hides_condition = |entry: &Value| text(entry, "role").contains("_with_conditionalbinding_");
        if id.is_empty() || !(access.is_null() || access.is_array()) || items(access).iter().any(hides_condition) {
            return Err(Problem::retrying("the dataset came without its id, or with its access list cut short."));
        }
        // A dataset can be set to ignore case, and one list under two names would be two targets.
        if id != self.id {
            return Err(Problem::invalid(format!("BigQuery calls this dataset {id}. Write it that way.")));
        }
        let mut bindings: Vec<Value> = Vec::new();
        for one in items(access).iter().filter_map(|entry| self.binding(entry)) {
            let same = bindings.iter_mut().find(|binding| binding_of(binding) == binding_of(&one));
            match same.and_then(|binding| binding["members"].as_array_mut()) {
                Some(members) => members.push(one["members"][0].clone()),
                None => bindings.push(one),
            }
        }
        Policy::new(json!({"etag": dataset["etag"], "bindings": bindings, "access": access}))
    }

    /// The patch to send. Every entry that is not removed goes back as it came.
    pub fn edited(self, read: &Policy, add: &[(&Key, &String)], remove: &[&Key]) -> Value {
        let remove: HashSet<_> = remove.iter().copied().collect();
        let stays = |entry: &&Value| self.key(entry).is_none_or(|key| !remove.contains(&key));
        let new = add.iter().filter(|(key, _)| !read.grants.contains(key));
        let kept = items(&read.document["access"]).iter().filter(stays).cloned();
        json!({"access": Vec::from_iter(kept.chain(new.filter_map(|(key, member)| self.entry(key, member))))})
    }

    /// Refuses a member that would be read back as another, since its grant would then have two keys.
    pub fn check_member(self, member: &str) -> Result<()> {
        let (field, value) = self.written(member);
        match self.member(field, value) {
            read if read == member => Ok(()),
            read => Err(Problem::invalid(format!("BigQuery stores {member} as {read}. Write that instead."))),
        }
    }

    /// An entry as a binding of one member. `None` if it is not a grant.
    pub fn binding(self, entry: &Value) -> Option<Value> {
        let field = MEMBER_FIELDS.into_iter().find(|field| !text(entry, field).is_empty())?;
        let mut binding =
            json!({"role": role(entry["role"].as_str()?), "members": [self.member(field, text(entry, field))]});
        if !entry["condition"].is_null() {
            binding["condition"] = entry["condition"].clone();
        }
        Some(binding)
    }

    /// Terraform writes a special group by its bare name, and may put `iamMember:` before any member.
    pub fn terraform_member(self, member: &str) -> String {
        match PROJECT_GROUPS.iter().any(|(group, _)| *group == member) {
            true => self.member("specialGroup", member),
            false => self.member("iamMember", member.strip_prefix("iamMember:").unwrap_or(member)),
        }
    }

    pub fn key(self, entry: &Value) -> Option<Key> {
        let binding = self.binding(entry)?;
        Some(grant::key(binding_of(&binding), binding["members"][0].as_str()?))
    }

    fn entry(self, key: &Key, member: &str) -> Option<Value> {
        let (mut entry, (field, value)) = (new_binding(key, member)?, self.written(member));
        entry.as_object_mut()?.remove("members");
        entry[field] = json!(value);
        Some(entry)
    }

    /// The IAM member that a field of an entry names.
    fn member(self, field: &str, value: &str) -> String {
        match field {
            "userByEmail" if value.starts_with("deleted:") => value.to_owned(),
            "userByEmail" if value.to_lowercase().ends_with(".gserviceaccount.com") => {
                format!("serviceAccount:{value}")
            }
            // A Kubernetes account has no address.
            "userByEmail" if !value.contains('@') => format!("serviceAccount:{value}"),
            "userByEmail" => format!("user:{value}"),
            "groupByEmail" => format!("group:{value}"),
            "domain" => format!("domain:{value}"),
            "specialGroup" => match PROJECT_GROUPS.iter().find(|(group, _)| *group == value) {
                Some((_, kind)) => format!("{kind}:{}", self.project),
                None => value.to_owned(),
            },
            _ => match self.written(value) {
                ("userByEmail", email) => self.member("userByEmail", email),
                _ => value.to_owned(),
            },
        }
    }

    /// The field of an entry that names an IAM member, and its value.
    fn written(self, member: &str) -> (&'static str, &str) {
        let (kind, name) = member.split_once(':').unwrap_or_default();
        let group = PROJECT_GROUPS.iter().find(|(_, of_project)| *of_project == kind && name == self.project);
        match (kind, group) {
            (_, Some((group, _))) => ("specialGroup", group),
            ("user" | "serviceAccount", _) if name.contains('@') => ("userByEmail", name),
            ("group", _) => ("groupByEmail", name),
            ("domain", _) => ("domain", name),
            _ if member == SIGNED_IN => ("specialGroup", member),
            _ => ("iamMember", member),
        }
    }
}

fn role(written: &str) -> &str {
    LEGACY_ROLES.iter().find(|(legacy, _)| *legacy == written).map_or(written, |(_, role)| role)
}

/// The additions whose address BigQuery stored under another type, as when a group's is sent as a user's. Each comes
/// with the grant that the write made instead.
pub fn retyped<'a>(before: &Policy, stored: &'a Policy, add: &[(&Key, &String)]) -> Vec<(Key, &'a Key)> {
    let was_sent = |key: &Key| before.grants.contains(key) || add.iter().any(|(added, _)| *added == key);
    let new: Vec<_> = stored.grants.iter().filter(|key| !was_sent(key)).collect();
    let missing = add.iter().map(|(key, _)| *key).filter(|key| !stored.grants.contains(key));
    let instead = |key: &Key| new.iter().copied().find(|it| differ_only_in_type(it, key));
    missing.filter_map(|key| Some((key.clone(), instead(key)?))).collect()
}

/// Whether a grant that the write removed is still there, other than as what BigQuery made of an addition.
pub fn ignored_removal(stored: &Policy, add: &[(&Key, &String)], remove: &[&Key]) -> bool {
    remove
        .iter()
        .any(|key| stored.grants.contains(key) && !add.iter().any(|(added, _)| differ_only_in_type(added, key)))
}

fn differ_only_in_type(one: &Key, other: &Key) -> bool {
    let without_type = |key: &Key| {
        let mut parts = key.parts();
        let address = parts.pop()?.split_once(':')?.1.to_owned();
        Some((parts, address))
    };
    without_type(one).is_some_and(|it| Some(it) == without_type(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    const VIEWER: &str = "roles/bigquery.dataViewer";

    fn sales() -> Dataset<'static> {
        Dataset::at("projects/acme/datasets/sales")
    }

    fn with_access(access: Value) -> Value {
        json!({"etag": "1", "datasetReference": {"datasetId": "sales"}, "access": access})
    }

    fn read(access: Value) -> Policy {
        sales().policy(&with_access(access)).unwrap()
    }

    fn viewer(member: &str) -> Key {
        grant::key([VIEWER, "", "", ""], member)
    }

    #[test]
    fn each_member_is_written_to_its_field_and_read_back_as_itself() {
        let pool = "principalSet://iam.googleapis.com/locations/global/workforcePools/staff/*";
        for (member, field, value) in [
            ("user:Jo@acme.com", "userByEmail", "Jo@acme.com"),
            ("serviceAccount:etl@acme.iam.gserviceaccount.com", "userByEmail", "etl@acme.iam.gserviceaccount.com"),
            ("serviceAccount:acme.svc.id.goog[a/b]", "iamMember", "serviceAccount:acme.svc.id.goog[a/b]"),
            ("group:ops@acme.com", "groupByEmail", "ops@acme.com"),
            ("domain:acme.com", "domain", "acme.com"),
            ("projectViewer:acme", "specialGroup", "projectReaders"),
            ("projectEditor:acme", "specialGroup", "projectWriters"),
            ("projectOwner:acme", "specialGroup", "projectOwners"),
            ("projectOwner:other", "iamMember", "projectOwner:other"),
            ("allAuthenticatedUsers", "specialGroup", "allAuthenticatedUsers"),
            ("allUsers", "iamMember", "allUsers"),
            (pool, "iamMember", pool),
        ] {
            sales().check_member(member).unwrap();
            let patch = sales().edited(&read(json!([])), &[(&viewer(member), &member.to_owned())], &[]);
            assert_eq!(patch, json!({"access": [{"role": VIEWER, field: value}]}));
            assert_eq!(Vec::from_iter(read(patch["access"].clone()).grants), [viewer(member)]);
        }
    }

    #[test]
    fn every_spelling_of_a_grant_has_one_key_and_goes_with_it() {
        let policy = read(json!([
            {"role": "READER", "userByEmail": "Jo@acme.com"},
            {"role": VIEWER, "userByEmail": "jo@acme.com"},
            {"role": "READER", "iamMember": "user:jo@acme.com"},
            {"role": "READER", "iamMember": "serviceAccount:jo@acme.com"},
        ]));
        assert_eq!(Vec::from_iter(&policy.grants), [&viewer("user:jo@acme.com")]);
        assert_eq!(sales().edited(&policy, &[], &[&viewer("user:jo@acme.com")]), json!({"access": []}));
    }

    #[test]
    fn a_member_that_would_be_read_back_as_another_is_refused() {
        for (member, advice) in [
            ("user:etl@acme.iam.gserviceaccount.com", "as serviceAccount:etl@acme.iam.gserviceaccount.com."),
            ("serviceAccount:jo@acme.com", "as user:jo@acme.com."),
        ] {
            assert!(sales().check_member(member).unwrap_err().message.contains(advice), "{member}");
        }
    }

    #[test]
    fn a_condition_makes_another_grant() {
        let (member, plain) = ("user:jo@acme.com".to_owned(), json!({"role": "READER", "userByEmail": "jo@acme.com"}));
        let key = grant::key([VIEWER, "soon", "", "true"], &member);
        let patch = sales().edited(&read(json!([plain])), &[(&key, &member)], &[]);
        assert_eq!(patch["access"][1]["condition"], json!({"title": "soon", "expression": "true"}));
        assert_eq!(sales().edited(&read(patch["access"].clone()), &[], &[&key]), json!({"access": [plain]}));
    }

    #[test]
    fn views_routines_and_datasets_stay_when_every_grant_goes() {
        let others = json!([
            {"view": {"projectId": "acme", "datasetId": "reports", "tableId": "daily"}},
            {"role": "roles/bigquery.routineDataViewer", "routine": {"routineId": "mask"}},
            {"dataset": {"dataset": {"datasetId": "reports"}, "targetTypes": ["VIEWS"]}},
            {"role": "READER", "somethingNewer": "x"},
        ]);
        let policy =
            read(json!([items(&others), &[json!({"role": "OWNER", "specialGroup": "projectOwners"})]].concat()));
        assert_eq!(sales().edited(&policy, &[], &Vec::from_iter(&policy.grants))["access"], others);
    }

    #[test]
    fn a_dataset_that_could_not_be_written_back_safely_is_not_read() {
        let hidden = json!([{"role": format!("{VIEWER}_with_conditionalbinding_7a"), "userByEmail": "jo@acme.com"}]);
        for dataset in [
            with_access(hidden),
            with_access(json!({})),
            json!({"etag": "1", "access": []}),
            json!({"datasetReference": {"datasetId": "sales"}, "access": []}),
            json!({"etag": "1", "datasetReference": {"datasetId": "Sales"}, "access": []}),
        ] {
            assert!(sales().policy(&dataset).is_err(), "{dataset}");
        }
    }

    #[test]
    fn a_grant_that_stays_is_an_ignored_removal_unless_an_addition_has_its_role_and_address() {
        let stored = read(json!([{"role": "READER", "groupByEmail": "ops@acme.com"}]));
        let (kept, spelling) = (viewer("group:ops@acme.com"), String::new());
        for (added, is_ignored) in [
            (None, true),
            (Some(viewer("user:jo@acme.com")), true),
            (Some(grant::key(["roles/bigquery.dataOwner", "", "", ""], "group:ops@acme.com")), true),
            (Some(viewer("user:ops@acme.com")), false),
        ] {
            let add = Vec::from_iter(added.iter().map(|key| (key, &spelling)));
            assert_eq!(ignored_removal(&stored, &add, &[&kept]), is_ignored, "{added:?}");
            assert!(!ignored_removal(&stored, &add, &[&viewer("user:gone@acme.com")]));
        }
    }

    #[test]
    fn only_a_new_grant_of_the_same_address_counts_as_retyped() {
        let (member, group) =
            ("user:ops@acme.com".to_owned(), json!([{"role": "READER", "groupByEmail": "ops@acme.com"}]));
        let (key, other) = (viewer(&member), json!([{"role": "READER", "groupByEmail": "dev@acme.com"}]));
        for (before, after, count) in [(json!([]), &group, 1), (group.clone(), &group, 0), (json!([]), &other, 0)] {
            assert_eq!(retyped(&read(before), &read(after.clone()), &[(&key, &member)]).len(), count, "{after}");
        }
    }
}
