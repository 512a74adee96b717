//! What the service accepts in a policy, and how it rewrites one. A wrong permission or link is stored without a word.

use serde_json::{Value, json};

use super::{KINDS, refuse};
use crate::emulator::{
    Reply,
    json::{items, matches, merge, put, text, unknown_field},
};

const FIELDS: &str = "name kind id version created lastModified links description tags origin targetKind target \
                      targetLinks targetQuery bindings";
const KINDS_WITHOUT_PERMISSIONS: &str = "accessreport|command|dbcluster|deployment|event|imagesummary|memcachecluster|\
                                         permissions|policymembership|resource|resourcepolicy|spicedbcluster|tenant";

fn require(holds: bool, message: &str) -> Result<(), Reply> {
    if holds { Ok(()) } else { Err(refuse(400, message)) }
}

fn only(object: &Value, fields: &str) -> Result<(), Reply> {
    unknown_field(object, fields).map_or(Ok(()), |name| Err(refuse(400, format!("\"{name}\" is not allowed"))))
}

pub fn normalised(org: &str, sent: &Value) -> Result<Value, Reply> {
    only(sent, FIELDS)?;
    let (name, kind, description) = (text(sent, "name"), text(sent, "targetKind"), text(sent, "description").trim());
    require(matches("[a-z][-a-z0-9]{1,61}[a-z0-9]", name), "\"name\" is not valid")?;
    let is_kind = KINDS.iter().any(|(known, ..)| *known == kind) || matches(KINDS_WITHOUT_PERMISSIONS, kind);
    require(is_kind, "\"targetKind\" is not a kind")?;
    require(description.chars().count() <= 250, "\"description\" is too long")?;
    require(sent["target"].is_null() || sent["target"] == "all", "\"target\" must be [all]")?;
    require(items(&sent["bindings"]).len() <= 50, "\"bindings\" has too many items")?;
    let bindings: Result<Vec<_>, _> = items(&sent["bindings"]).iter().rev().map(|each| binding(org, each)).collect();
    let mut policy = json!({
        "name": name,
        "description": if description.is_empty() { name } else { description },
        "tags": tags(&sent["tags"])?,
        "targetKind": kind,
        "targetLinks": links(org, &sent["targetLinks"])?,
        "bindings": bindings?,
    });
    put(&mut policy, "target", &sent["target"]);
    if !sent["targetQuery"].is_null() {
        policy["targetQuery"] = query(kind, &sent["targetQuery"])?;
    }
    Ok(policy)
}

fn tags(sent: &Value) -> Result<Value, Reply> {
    let kept = sent.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null() && *value != "");
    let tags: serde_json::Map<_, _> = kept.map(|(key, value)| (key.clone(), as_tag(value))).collect();
    require(tags.len() <= 50, "\"tags\" has too many keys")?;
    Ok(Value::Object(tags))
}

fn as_tag(value: &Value) -> Value {
    if value.is_boolean() { json!(value.to_string()) } else { value.clone() }
}

/// Order is not kept.
fn links(org: &str, sent: &Value) -> Result<Vec<String>, Reply> {
    require(items(sent).len() <= 200, "a list of links has too many items")?;
    let expand = |link: &Value| match link.as_str().unwrap_or_default() {
        link if link.starts_with("/org/") => Ok(link.to_owned()),
        link if link.starts_with("//") => Ok(format!("/org/{org}{}", &link[1..])),
        link => Err(refuse(400, format!("\"{link}\" is not a link"))),
    };
    let fold = |link: String| if link.contains("/user/") { link.to_lowercase() } else { link };
    items(sent).iter().rev().map(|link| expand(link).map(fold)).collect()
}

fn binding(org: &str, sent: &Value) -> Result<Value, Reply> {
    only(sent, "permissions principalLinks")?;
    let permissions: Vec<_> = items(&sent["permissions"]).iter().map(Value::as_str).collect();
    let is_ordered = permissions.is_sorted_by(|first, second| first < second);
    require(is_ordered && !permissions.is_empty(), "\"permissions\" must be sorted, unique and not empty")?;
    let principals = links(org, &sent["principalLinks"])?;
    require(!principals.is_empty(), "\"principalLinks\" must not be empty")?;
    Ok(json!({"permissions": permissions, "principalLinks": principals}))
}

fn query(kind: &str, sent: &Value) -> Result<Value, Reply> {
    only(sent, "kind fetch context spec")?;
    only(&sent["spec"], "match terms sort")?;
    let term = |sent: &Value| {
        only(sent, "property rel tag op value")?;
        let subjects = ["property", "rel", "tag"].iter().filter(|subject| sent[subject].is_string()).count();
        require(subjects == 1, "a term must have exactly one of property, rel and tag")?;
        let mut term = json!({"op": "="});
        merge(&mut term, sent);
        if sent["tag"].is_string() {
            put(&mut term, "value", &as_tag(&sent["value"]));
        }
        Ok(term)
    };
    let terms: Result<Vec<_>, Reply> = items(&sent["spec"]["terms"]).iter().map(term).collect();
    let mut query = json!({"kind": kind, "fetch": "items", "context": {}, "spec": {"match": "all"}});
    merge(&mut query, sent);
    query["spec"]["terms"] = json!(terms?);
    Ok(query)
}
