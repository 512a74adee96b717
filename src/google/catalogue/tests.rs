//! Every input field of every kind is sent, and then either updated or refused by name.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use serde_json::{Value, json};

use super::{
    collection::Collection,
    descriptor::{self, Descriptor},
    desired::Desired,
    field::{Field, Same, Trait, Type},
    links,
    read::{Found, Observed},
    request::Values,
    spec::CatalogueSpec,
};
use crate::{
    api::KeySet,
    engine::{
        ObjectId, Spec,
        resources::{Desired as _, Holding},
    },
    json,
};

/// For each field at the bottom of the tree: its path, and two specs that differ in it alone.
fn samples(field: &Field, path: &str) -> Vec<(String, [Value; 2])> {
    let wrapped = |inner: &Field, path: &str, wrap: &dyn Fn(Value) -> Value| {
        samples(inner, path).into_iter().map(|(path, pair)| (path, pair.map(wrap))).collect::<Vec<_>>()
    };
    let pair = match field.r#type {
        _ if field.is(Trait::Secret) => [json!({"name": "one", "key": "k"}), json!({"name": "two", "key": "k"})],
        Type::Object => {
            let inner = |(name, it): (&String, &Field)| {
                wrapped(it, &super::values::within(path, name), &|value| {
                    json::overlay(&json!(it.needs), &json!({it.name_in_spec(name): value}))
                })
            };
            return field.fields.iter().flat_map(inner).collect();
        }
        Type::List => return wrapped(field.item(), path, &|value| json!([value])),
        Type::Map => return wrapped(field.item(), path, &|value| json!({"key": value})),
        Type::Boolean => [json!(false), json!(true)],
        Type::Integer | Type::Number => [json!(4321), json!(4322)],
        Type::Int64 => [json!("4321"), json!("4322")],
        Type::Duration => [json!("4321s"), json!("4322s")],
        Type::Timestamp => [json!("2091-01-01T00:00:00Z"), json!("2092-01-01T00:00:00Z")],
        _ if field.same == Some(Same::Ip) => [json!("10.0.0.0/24"), json!("10.0.0.0/16")],
        _ if field.link.is_some() => [json!("projects/p/things/one"), json!("projects/p/things/two")],
        _ => [json!("one."), json!("two.")],
    };
    vec![(path.to_owned(), pair)]
}

/// What a kind cannot do without.
fn least(descriptor: &Descriptor) -> Value {
    let in_id = descriptor.id.fields.iter().skip(1).map(|field| (field.as_str(), json!("A")));
    static GIVEN: LazyLock<BTreeMap<&str, Value>> = LazyLock::new(|| {
        descriptor::all().iter().map(|it| (&*it.kind, testbed::edits(&it.kind)["least"].take())).collect()
    });
    let given = &GIVEN[&*descriptor.kind];
    if given.is_null() { in_id.collect() } else { json::overlay(&in_id.collect(), given) }
}

fn collection(descriptor: &'static Descriptor) -> Collection {
    let id = |variable: &str| Some(if variable == "serviceAccount" { "a@p" } else { "p" });
    Collection::parse(descriptor, &links::fill(&descriptor.at[0], id).unwrap()).unwrap()
}

fn desired(descriptor: &'static Descriptor, sample: &Value) -> Arc<Desired> {
    let id = ObjectId { names: &descriptor.info().names, namespace: None, name: "it".into(), uid: "".into() };
    let mut spec = json::overlay(&least(descriptor), sample);
    (spec["allowRestart"], spec["allowDataLoss"]) = (json!(true), json!(true));
    let spec = CatalogueSpec::parse(descriptor, &id, &spec).unwrap();
    spec.claim("it", &collection(descriptor)).unwrap().desired
}

fn every_sample() -> impl Iterator<Item = (&'static Descriptor, String, [Value; 2])> {
    let of_kind =
        |kind: &'static Descriptor| samples(kind.inputs(), "").into_iter().map(move |(path, pair)| (kind, path, pair));
    let chosen = descriptor::all().iter().filter(|it| testbed::is_chosen(&it.kind));
    chosen.flat_map(of_kind).filter(|(kind, path, _)| !kind.id.fields.contains(path))
}

/// The whole of a create, as text.
fn creation(desired: &Desired) -> String {
    let collection = collection(desired.descriptor);
    let mut values = Values::of(&collection, &desired.key);
    values.new = desired.new_resource(None, &values);
    let request = values.request(&desired.descriptor.create);
    format!("{:?} {:?}", request.query, request.body)
}

/// For a resource that was made from `before`: the fields that differ from `after`, and each update as text.
fn changes(before: &Desired, after: &Desired) -> (Vec<String>, Vec<Option<String>>) {
    let (descriptor, key, live) = (before.descriptor, &before.key, before.marked(Some("mark")));
    let found = Found { id: "it".into(), value: live.clone(), is_not_in: Vec::new() };
    let observed = Observed { entries: [(key.clone(), Ok(found))].into(), ..Observed::default() };
    let record: KeySet =
        before.owned_keys().iter().map(|(map, name)| key.child(map, name)).chain([key.clone()]).collect();
    let steps = after.diff(&observed, &Holding::new(Some("mark"), key, &record)).unwrap();
    let collection = collection(descriptor);
    let request = |patch: &super::steps::Patch| {
        let mut values = Values { live: &live, ..Values::of(&collection, key) };
        patch.prepare(&mut values);
        values.request(&patch.update.call).summary()
    };
    let fields = steps.iter().flat_map(|step| &step.differences).map(|it| it.field.clone());
    (fields.collect(), steps.iter().map(|step| step.patch.as_ref().map(request)).collect())
}

#[test]
fn every_field_goes_with_the_create_or_with_an_update_after_it() {
    let is_lost = |(kind, _, [one, other]): &(&'static Descriptor, String, [Value; 2])| {
        let (plain, one, other) = (desired(kind, &json!({})), desired(kind, one), desired(kind, other));
        creation(&one) == creation(&other) && !changes(&plain, &other).1.iter().any(Option::is_some)
    };
    let lost: Vec<_> = every_sample().filter(is_lost).map(|(kind, path, _)| format!("{}: {path}", kind.kind)).collect();
    assert_eq!(lost, [""; 0]);
}

#[test]
fn every_changed_field_is_updated_or_refused_by_name() {
    let is_ignored = |(kind, path, [one, other]): &(&'static Descriptor, String, [Value; 2])| {
        let (fields, _) = changes(&desired(kind, one), &desired(kind, other));
        let names_it = |field: &String| {
            let field = field.trim_end_matches("SecretRef").split('[').next().unwrap();
            // A sample's path passes over the key of a map.
            let field = field.strip_suffix(".key").filter(|_| !path.contains(".key")).unwrap_or(field);
            let within_item = field.replacen(".key.", ".", 1);
            json::is_under(path, field) || json::is_under(field, path) || json::is_under(path, &within_item)
        };
        !fields.iter().any(names_it)
    };
    let ignored: Vec<_> =
        every_sample().filter(is_ignored).map(|(kind, path, _)| format!("{}: {path}", kind.kind)).collect();
    let excused = |kind: &'static Descriptor| {
        let paths = Vec::from_iter(json::items(&testbed::edits(&kind.kind)["notCompared"]).iter().cloned());
        paths.into_iter().map(|path| format!("{}: {}", kind.kind, path.as_str().unwrap()))
    };
    let chosen = descriptor::all().iter().filter(|it| testbed::is_chosen(&it.kind));
    assert_eq!(ignored, Vec::from_iter(chosen.flat_map(excused)));
}

#[test]
fn an_update_carries_the_new_value() {
    let is_left_out = |(kind, _, [one, other]): &(&'static Descriptor, String, [Value; 2])| {
        let (one, other) = (desired(kind, one), desired(kind, other));
        let (there, back) = (changes(&one, &other).1, changes(&other, &one).1);
        // Where a step waits, the one before it only clears the way.
        !there.is_empty() && there.iter().all(Option::is_some) && there == back
    };
    let left_out: Vec<_> =
        every_sample().filter(is_left_out).map(|(kind, path, _)| format!("{}: {path}", kind.kind)).collect();
    assert_eq!(left_out, [""; 0]);
}

#[test]
fn a_resource_as_it_was_sent_needs_no_change() {
    for (kind, path, [_, sample]) in every_sample() {
        let desired = desired(kind, &sample);
        assert_eq!(changes(&desired, &desired).0, [""; 0], "{}: {path}", kind.kind);
    }
}

#[test]
fn a_spec_that_cannot_work_is_refused_with_its_field() {
    for (kind, spec, complaint) in [
        ("PubSubTopic", json!({"name": "a:publish"}), "spec.name: \"a:publish\" cannot name"),
        ("PubSubTopic", json!({"name": ".."}), "spec.name: \"..\" cannot name"),
        ("PubSubTopic", json!({"name": "subscriptions/a"}), "spec.name must be a name, or a path"),
        ("PubSubTopic", json!({"project": "123"}), "its number will not do"),
        ("PubSubTopic", json!({"project": "one", "name": "projects/two/topics/a"}), "Make them agree"),
        ("PubSubTopic", json!({"labels": {"moorline-owner": "x"}}), "Moorline sets moorline-owner itself"),
        ("PubSubTopic", json!({"labels": {"team": ["a"]}}), "spec.labels.team: write text"),
        ("PubSubTopic", json!({"messageRetentionDuration": "a week"}), "write a time such as"),
        ("PubSubTopic", json!({"kmsKeyName": "key"}), "write projects/PROJECT/locations/LOCATION/keyRings/"),
        ("PubSubTopic", json!({"kmsKeyName": "key", "kmsKeyNameRef": {"name": "key"}}), "and not both"),
        ("PubSubTopic", json!({"newer": 1}), "spec.newer: this release has no such field"),
        ("BigQueryDataset", json!({"name": "a-b"}), "cannot name this resource"),
        ("BigQueryDataset", json!({"maxTimeTravelHours": "long"}), "write a whole number"),
        ("IamCustomRole", json!({"project": "p", "organization": 1}), "and not both"),
        ("SpannerInstance", json!({"nodeCount": 1, "processingUnits": 1000}), "and not both"),
        ("SpannerDatabase", json!({}), "spec.instance is needed. Set it, or instanceRef"),
        ("SqlInstance", json!({"rootPassword": "hush"}), "spec.rootPassword: this release has no such field"),
        ("DnsRecordSet", json!({"managedZone": "z", "type": "A/../B"}), "spec.type"),
    ] {
        let descriptor = descriptor::find(kind).unwrap();
        let id = ObjectId { names: &descriptor.info().names, namespace: None, name: "it".into(), uid: "".into() };
        let provider = serde_json::from_value(json!({"project": "p", "region": "r"})).unwrap();
        let claim = CatalogueSpec::parse(descriptor, &id, &spec)
            .and_then(|it| it.claim("it", &it.target("it", "", &provider)?));
        let message = claim.err().unwrap_or_else(|| panic!("{spec} is accepted")).message;
        assert!(message.contains(complaint), "{spec}: {message}");
    }
}
