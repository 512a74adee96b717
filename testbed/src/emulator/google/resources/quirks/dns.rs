//! Zones, their own NS and SOA records, and changes of record sets.

use std::net::{Ipv4Addr, Ipv6Addr};

use serde_json::{Value, json};

use super::Quirks;
use crate::emulator::{
    google::resources::{
        Outcome, Resources,
        call::{Action, Call},
        fields::{same, values_mut},
        refusal::{Refusal, require},
        store::{Change, Entry, Store},
        write::Draft,
    },
    json::{at, items, put, text},
};

pub struct Dns;

impl Quirks for Dns {
    fn answer(&self, resources: &mut Resources, call: &Call) -> Outcome<Option<Value>> {
        match (call.collection(), call.action()) {
            ("changes", Action::Create) => change(resources, call).map(Some),
            // The document has no response, and the service sends an empty one.
            ("managedZones", Action::Delete) => resources.delete(call).map(|_| Some(json!({}))),
            ("changes", Action::List) => resources.answer_on_operations(call).map(Some),
            ("resourceRecordSets", Action::List) => {
                let is_sound = call.query("type").is_none() || call.query("name").is_some();
                require(is_sound, "parameters.name", "It is required with a type.").map(|()| None)
            }
            _ => Ok(None),
        }
    }

    fn id(&self, call: &Call) -> Outcome<Option<String>> {
        Ok((call.collection() == "resourceRecordSets").then(|| id(&call.body)))
    }

    fn complete(&self, resources: &Resources, call: &Call, draft: &mut Draft) -> Outcome<()> {
        if call.collection() == "managedZones" {
            return zone(resources, call, draft);
        }
        record_set(&resources.store, call, &mut draft.entry)?;
        match call.method.name.as_str() {
            // A change is checked as a whole, since it may delete what is in the way.
            "get" => Ok(()),
            _ => check_aliases(&draft.entry, siblings(&resources.store, call)),
        }
    }

    fn delete(&self, store: &Store, call: &Call, entry: &Entry) -> Outcome<Vec<Change>> {
        if entry.unseen.is_built_in {
            return Err(needs_own_records());
        }
        if store.children(&entry.key).any(|record| !record.unseen.is_built_in) {
            let message = call.spell("The resource named '{id}' cannot be deleted because it is not empty");
            return Err(Refusal::invalid(message).because("containerNotEmpty"));
        }
        Ok(Vec::new())
    }

    fn lists(&self, call: &Call, body: &Value) -> bool {
        ["name", "type", "dnsName"].iter().all(|field| call.query(field).is_none_or(|wanted| body[field] == wanted))
    }
}

fn id(record_set: &Value) -> String {
    format!("{}/{}", text(record_set, "name"), text(record_set, "type"))
}

fn about<'a>(call: &Call<'a>, record_set: &Value) -> Call<'a> {
    let zone = call.parent().map_or_else(|| call.path.clone(), |zone| zone.path);
    call.about("resourceRecordSets", format!("{zone}/rrsets/{}", id(record_set)))
}

fn siblings<'a>(store: &'a Store, call: &Call) -> impl Iterator<Item = &'a Entry> + use<'a> {
    store.children(&call.parent().map(|zone| zone.key()).unwrap_or_default())
}

fn needs_own_records() -> Refusal {
    Refusal::invalid("A zone must have exactly one NS and one SOA record set at its apex.").because("invalidZoneApex")
}

fn zone(resources: &Resources, call: &Call, draft: &mut Draft) -> Outcome<()> {
    // Terraform sends an empty one for a public zone, and plans a change if it comes back.
    if same(&draft.entry.body["privateVisibilityConfig"], &Value::Null) {
        put(&mut draft.entry.body, "privateVisibilityConfig", &Value::Null);
    }
    let body = &draft.entry.body;
    for field in ["privateVisibilityConfig", "forwardingConfig", "peeringConfig"] {
        let is_set = !same(at(body, field), &Value::Null);
        require(!is_set || body["visibility"] == "private", field, "Only a private zone can have it.")?;
    }
    let is_signed = |zone: &Value| zone["dnssecConfig"]["state"] == "on";
    require(!is_signed(body) || body["visibility"] == "public", "dnssecConfig", "A private zone cannot be signed.")?;
    for field in ["dnssecConfig.defaultKeySpecs", "dnssecConfig.nonExistence"] {
        let is_fixed = is_signed(&draft.old) && is_signed(body);
        require(!is_fixed || !draft.changes(field), field, "It is immutable while DNSSEC is on.")?;
    }
    if !draft.is_new() {
        return Ok(());
    }
    let authority = format!("{} cloud-dns-hostmaster.google.com. 1 21600 3600 259200 300", text(body, "nameServers.0"));
    for (kind, data) in [("NS", body["nameServers"].clone()), ("SOA", json!([authority]))] {
        let record = json!({"name": body["dnsName"], "type": kind, "ttl": 21600, "rrdatas": data});
        let mut entry = resources.draft(&about(call, &record), record)?.entry;
        entry.unseen.is_built_in = true;
        draft.along.push(entry.put());
    }
    Ok(())
}

fn record_set(store: &Store, call: &Call, entry: &mut Entry) -> Outcome<()> {
    let (name, kind) = (text(&entry.body, "name").to_owned(), text(&entry.body, "type").to_owned());
    if let Some(zone) = call.parent().and_then(|zone| store.get(&zone.key())) {
        let apex = text(&zone.body, "dnsName");
        require(name == apex || name.ends_with(&format!(".{apex}")), "name", format!("'{name}' is outside {apex}"))?;
        require(name != apex || kind != "CNAME", "type", "The apex of a zone cannot be a CNAME.")?;
        entry.unseen.is_built_in = name == apex && ["NS", "SOA"].contains(&kind.as_str());
    }
    let count = items(&entry.body["rrdatas"]).len();
    require((count > 0) != entry.body["routingPolicy"].is_object(), "rrdatas", "Give it or a routing policy.")?;
    require(kind != "CNAME" || count <= 1, "rrdatas", "A CNAME has one record.")?;
    for data in values_mut(&mut entry.body, "rrdatas") {
        let stored = record(&kind, data.as_str().unwrap_or_default());
        *data = json!(stored.ok_or_else(|| Refusal::invalid_field("rrdatas", format!("{data} is no {kind} record.")))?);
    }
    Ok(())
}

/// One record's data as it comes back.
fn record(kind: &str, data: &str) -> Option<String> {
    match kind {
        "A" => data.parse::<Ipv4Addr>().ok().map(|it| it.to_string()),
        "AAAA" => data.parse::<Ipv6Addr>().ok().map(|it| it.to_string()),
        "CNAME" | "NS" | "MX" | "PTR" | "SRV" => data.ends_with('.').then(|| data.to_owned()),
        // Each word of a text with no quotes becomes a string of its own.
        "TXT" | "SPF" if !data.starts_with('"') => {
            Some(Vec::from_iter(data.split_whitespace().map(|word| format!("\"{word}\""))).join(" "))
        }
        _ => Some(data.to_owned()),
    }
}

fn check_aliases<'a>(new: &Entry, others: impl Iterator<Item = &'a Entry>) -> Outcome<()> {
    let mut namesakes = others.filter(|other| other.key != new.key && other.body["name"] == new.body["name"]);
    let conflicts = namesakes.any(|other| other.body["type"] == "CNAME" || new.body["type"] == "CNAME");
    require(!conflicts, "type", "A name with a CNAME can have no other record set.")
}

/// All of it is made at once, or none. It is pending only for the name servers.
fn change(resources: &mut Resources, call: &Call) -> Outcome {
    let drafts = |field: &str| -> Outcome<Vec<Entry>> {
        items(&call.body[field]).iter().map(|it| Ok(resources.draft(&about(call, it), it.clone())?.entry)).collect()
    };
    let (deletions, additions) = (drafts("deletions")?, drafts("additions")?);
    require(deletions.len() + additions.len() > 0, "entity.change", "A change cannot be empty.")?;
    let has = |list: &[Entry], key: &str| list.iter().any(|entry| entry.key == key);
    let sorted = |entry: &Entry| {
        let mut body = entry.body.clone();
        body["rrdatas"].as_array_mut().into_iter().for_each(|data| data.sort_by_key(Value::to_string));
        body
    };
    for deleted in &deletions {
        let stored = resources.find(&about(call, &deleted.body))?;
        if !same(&sorted(stored), &sorted(deleted)) {
            return Err(Refusal::with_code(412, format!("Precondition not met for deleting '{}'", id(&stored.body))));
        }
        if stored.unseen.is_built_in && !has(&additions, &stored.key) {
            return Err(needs_own_records());
        }
    }
    let kept = || siblings(&resources.store, call).filter(|entry| !has(&deletions, &entry.key));
    for (index, added) in additions.iter().enumerate() {
        if kept().chain(&additions[..index]).any(|other| other.key == added.key) {
            return Err(Refusal::exists(format!("The record set '{}' already exists", id(&added.body))));
        }
        check_aliases(added, kept().chain(&additions))?;
    }
    let bodies = |list: &[Entry]| Value::from_iter(list.iter().map(|entry| entry.body.clone()));
    let number = resources.operations.under(&format!("{}/", call.path)).len() + 1;
    let change = json!({
        "kind": "dns#change", "id": number.to_string(), "status": "pending", "startTime": call.spell("{now}"),
        "additions": bodies(&additions), "deletions": bodies(&deletions),
    });
    let removals = deletions.into_iter().map(|entry| Change::Remove(entry.key));
    resources.apply(removals.chain(additions.into_iter().map(Entry::put)).collect());
    let call = Call { path: format!("{}/{number}", call.path), ..call.clone() };
    Ok(resources.begin(&call, &Value::Null, change, Vec::new(), None))
}
