//! Service accounts, and custom roles with their soft delete.

use serde_json::{Value, json};

use super::{Quirks, bigquery};
use crate::emulator::{
    google::resources::{
        Outcome, Resources, account_key,
        call::{Action, Call},
        refusal::{Refusal, require},
        store::{Change, Entry, Store, path_of},
        write::{Draft, check_fresh},
    },
    json::{items, put, text},
};

pub struct Iam;

/// How an account is named in policies once it is deleted.
pub fn deleted_member(account: &Value) -> String {
    format!("deleted:serviceAccount:{}?uid={}", text(account, "email"), text(account, "uniqueId"))
}

impl Quirks for Iam {
    /// An account can be named by its unique id, and with `-` for its project.
    fn locate(&self, store: &Store, path: String) -> String {
        let Some((project, id)) = path.split_once("/serviceAccounts/") else { return path };
        let key = match id.contains('@') {
            true => account_key(id).filter(|_| project == "projects/-"),
            false => store.under("iam/").find(|entry| entry.body["uniqueId"] == id).map(|entry| entry.key.clone()),
        };
        key.map_or(path, |key| path_of(&key).to_owned())
    }

    fn answer(&self, resources: &mut Resources, call: &Call) -> Outcome<Option<Value>> {
        let switch = |resources: &mut Resources, field, is_on: bool| {
            resources.revise(call, |draft| {
                draft.entry.body[field] = json!(is_on);
                Ok(())
            })
        };
        let is_deleted = resources.find(call).is_ok_and(|role| role.body["deleted"] == true);
        let answer = match (call.collection(), call.action()) {
            ("serviceAccounts", Action::Verb(verb @ ("enable" | "disable"))) => {
                switch(resources, "disabled", verb == "disable")
            }
            ("serviceAccounts", Action::Update) if call.method.http == "PUT" => resources.revise(call, |draft| {
                put(&mut draft.entry.body, "displayName", &call.body["displayName"]);
                Ok(())
            }),
            ("roles", Action::Update | Action::Delete) if is_deleted => {
                Err(Refusal::precondition(format!("The role {} is deleted. Undelete it first.", call.path)))
            }
            ("roles", action @ (Action::Delete | Action::Verb("undelete"))) => {
                let role = resources.find(call)?;
                if let Some(etag) = call.query("etag").or(call.body["etag"].as_str()) {
                    check_fresh(call, "etag", &role.body["etag"], &json!(etag))?;
                }
                if action != Action::Delete && !is_deleted {
                    return Err(Refusal::precondition("A role that is not deleted cannot be undeleted."));
                }
                switch(resources, "deleted", !is_deleted)
            }
            _ => return Ok(None),
        };
        answer.map(Some)
    }

    fn id(&self, call: &Call) -> Outcome<Option<String>> {
        let email = format!("{}@{}.iam.gserviceaccount.com", text(&call.body, "accountId"), call.project);
        Ok((call.collection() == "serviceAccounts").then_some(email))
    }

    fn complete(&self, _: &Resources, call: &Call, draft: &mut Draft) -> Outcome<()> {
        let body = &mut draft.entry.body;
        if call.collection() == "serviceAccounts" {
            body["oauth2ClientId"] = body["uniqueId"].clone();
        } else if let Some(permissions) = body.get_mut("includedPermissions").and_then(Value::as_array_mut) {
            permissions.sort_by_key(Value::to_string);
            permissions.dedup();
        }
        let unknown = items(&body["includedPermissions"]).iter().any(|it| it.to_string().contains("missing"));
        require(!unknown, "includedPermissions", "A permission is not valid.")
    }

    fn delete(&self, store: &Store, call: &Call, account: &Entry) -> Outcome<Vec<Change>> {
        Ok(bigquery::forget_account(store, call, &deleted_member(&account.body)))
    }

    fn lists(&self, call: &Call, body: &Value) -> bool {
        body["deleted"] != true || call.asks("showDeleted")
    }

    fn show(&self, _: &Store, call: &Call, _: &Entry, body: &mut Value) {
        match (call.collection(), call.method.name.as_str()) {
            ("roles", "list") if call.query("view") != Some("FULL") => put(body, "includedPermissions", &Value::Null),
            // A patch answers with little more than it was sent.
            ("serviceAccounts", "patch") => {
                let sent = call.sent();
                let is_shown = |name: &str| name == "name" || (name != "etag" && sent.get(name).is_some());
                body.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, _| is_shown(name)));
            }
            _ => {}
        }
    }
}
