//! Runs a kind's CEL rules. A rule's message gives the fix; this adds the value that broke it.

use kube_cel::{CompiledSchema, ErrorKind, ValidationError};
use serde_json::{Value, json};

use super::{
    Fault,
    shown::{Place, without_value},
    words::{fields, listed},
};
use crate::{cli::catalogue::Entry, json::items};

/// With `old`, also the rules on what may change.
pub fn broken_rules(kind: &Entry, object: &Value, old: Option<&Value>) -> Vec<Fault> {
    let errors = kube_cel::validate_compiled(kind.rules(), object, old).err();
    let (old, rules) = (old.unwrap_or(&Value::Null), Some(kind.rules()));
    let root = Node { name: "", place: Place::root(), value: object, old, schema: kind.schema(), rules };
    let mut faults: Vec<_> = errors.iter().flatten().flat_map(|error| explain(error, &root)).collect();
    // The rules run in no fixed order.
    faults.sort_by(|one, other| one.field.cmp(&other.field));
    faults
}

#[derive(Clone)]
struct Node<'a> {
    name: &'a str,
    place: Place,
    value: &'a Value,
    old: &'a Value,
    schema: &'a Value,
    rules: Option<&'a CompiledSchema>,
}

impl<'a> Node<'a> {
    /// The node that `path` begins with, and the rest of the path.
    fn step<'p>(&self, path: &'p str) -> Option<(Self, &'p str)> {
        if let Some((index, rest)) = path.strip_prefix('[').and_then(|path| path.split_once(']')) {
            let (index, rules) = (index.parse().ok()?, self.rules.and_then(|it| it.items.as_deref()));
            let (place, value, old) = (self.place.item(index), &self.value[index], &self.old[index]);
            return Some((Self { name: "", place, value, old, schema: &self.schema["items"], rules }, rest));
        }
        let path = path.strip_prefix('.').unwrap_or(path);
        let rest = |name: &str| path.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        // A key may hold dots itself, so the longest that fits is taken.
        let keys = self.value.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        let names = fields(self.schema).map(|(name, _)| name).chain(keys);
        let name = names.filter(|name| rest(name).is_some()).max_by_key(|name| name.len())?;
        Some((self.child(name), rest(name)?))
    }

    fn child(&self, name: &'a str) -> Self {
        let (place, schema, rules) = match self.schema["properties"].get(name) {
            Some(schema) => (self.place.field(name), schema, self.rules.and_then(|it| it.properties.get(name))),
            None => {
                let rules = self.rules.and_then(|it| it.additional_properties.as_deref());
                (self.place.entry(name), &self.schema["additionalProperties"], rules)
            }
        };
        Self { name, place, value: &self.value[name], old: &self.old[name], schema, rules }
    }

    fn rule(&self, text: &str) -> Option<&'a Value> {
        items(&self.schema["x-kubernetes-validations"]).iter().find(|rule| rule["rule"] == text)
    }

    /// Its fields that a rule reads.
    fn read_by(&self, rule: &str) -> Vec<Self> {
        let after_self = rule.split("self.").skip(1);
        let read: Vec<_> = after_self.filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next()).collect();
        fields(self.schema).filter(|(name, _)| read.contains(name)).map(|(name, _)| self.child(name)).collect()
    }

    fn setting(&self) -> Option<String> {
        let shown = self.place.scalar(self.value).map(|value| format!("{}: {value}", self.name));
        (!self.value.is_null()).then(|| shown.unwrap_or_else(|| self.name.into()))
    }
}

fn explain(error: &ValidationError, root: &Node<'_>) -> Vec<Fault> {
    let path = error.field_path.trim_start_matches('.');
    let (mut field, mut around, mut rest) = (root.clone(), Vec::new(), path);
    while let Some((inner, after)) = field.step(rest).filter(|_| !rest.is_empty()) {
        around.push(std::mem::replace(&mut field, inner));
        rest = after;
    }
    // A rule with `fieldPath` belongs to a node around the field.
    let owner = around.iter().chain([&field]).rfind(|node| node.rule(&error.rule).is_some()).unwrap_or(&field);
    let fix = match owner.rule(&error.rule).and_then(|rule| rule["message"].as_str()) {
        Some(_) if error.kind == ErrorKind::ValidationFailure => error.message.as_str(),
        // The interpreter's own words quote the rule, and may quote the value.
        Some(message) => message,
        None => "write it as `kubectl explain` describes this field",
    };
    if error.rule.contains("oldSelf") {
        return vec![Fault::new(path, format!("{fix}{}", change(&field)))];
    }
    let read = owner.read_by(&error.rule);
    let others: Vec<_> = read.iter().filter(|it| it.place.path != path).filter_map(Node::setting).collect();
    let others = listed(&others, "and");
    let with = if others.is_empty() { String::new() } else { format!(" with {others}") };
    let refuse = |place: &Place, value: &Value| {
        Fault::new(&place.path, format!("{} is not allowed{with}; {fix}", place.show(value)))
    };
    let found = match field.value {
        Value::Null => format!("it is required{with}"),
        _ if owner.place.path == path && !others.is_empty() => format!("it has {others}"),
        _ if owner.place.path == path && !read.is_empty() => {
            format!("it has no {}", listed(&read.iter().map(|it| it.name).collect::<Vec<_>>(), "or"))
        }
        Value::Object(_) if field.schema["properties"].is_object() => format!("it is not allowed{with}"),
        _ => match culprits(&error.rule, owner, &field).as_slice() {
            [] => return vec![refuse(&field.place, field.value)],
            culprits => return culprits.iter().map(|(place, value)| refuse(place, value)).collect(),
        },
    };
    vec![Fault::new(path, format!("{found}; {fix}"))]
}

fn change(field: &Node<'_>) -> String {
    let show = |value: &Value| if value.is_null() { Some("absent".into()) } else { field.place.scalar(value) };
    match (show(field.old), show(field.value)) {
        (Some(old), Some(new)) => format!(" (it was {old}, and would be {new})"),
        _ => {
            let inner = fields(field.schema).map(|(name, _)| field.child(name));
            inner.filter(|it| it.old != it.value).take(1).map(|it| change(&it)).collect()
        }
    }
}

/// The keys of a map, or items of a list, that break `rule` each on its own.
fn culprits(rule: &str, owner: &Node<'_>, field: &Node<'_>) -> Vec<(Place, Value)> {
    let breaks = |part: Value| {
        let mut trial = part;
        if owner.place.path != field.place.path {
            let others = owner.read_by(rule).into_iter().filter(|it| it.name != field.name && !it.value.is_null());
            trial = others.map(|it| (it.name, it.value.clone())).chain([(field.name, trial)]).collect();
        }
        let errors = owner.rules.and_then(|rules| kube_cel::validate_compiled(rules, &trial, None).err());
        errors.iter().flatten().any(|error| error.rule == rule)
    };
    match field.value {
        Value::Object(entries) if !breaks(json!({})) => {
            let broken = entries.iter().filter(|(key, value)| breaks(json!({*key: value})));
            broken.map(|(key, _)| without_value(key)).map(|key| (field.place.key(&key), key.into())).collect()
        }
        Value::Array(items) if !breaks(json!([])) => {
            let broken = items.iter().enumerate().filter(|(_, item)| breaks(json!([item])));
            broken.map(|(index, item)| (field.place.item(index), item.clone())).collect()
        }
        _ => Vec::new(),
    }
}
