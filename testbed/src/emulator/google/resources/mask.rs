//! How an update's body is laid over a resource: by a mask, as a merge patch, or in its place.

use serde_json::Value;

use super::{Outcome, call::Call, fields::camel_case, notes::MaskRule, refusal::Refusal};
use crate::emulator::json::{at, merge, put};

/// `sent` has no output-only fields.
pub fn apply(call: &Call, old: &Value, sent: &Value) -> Outcome {
    let mut new = old.clone();
    match (call.mask(), call.notes.mask) {
        (Some(""), MaskRule::Required) => {
            return Err(Refusal::invalid("The update mask must be set, and must name at least one field."));
        }
        (Some(""), MaskRule::Free) => new = replaced(call, old, sent),
        (None, _) if call.method.http == "PUT" => new = replaced(call, old, sent),
        (None | Some(""), _) => merge(&mut new, sent),
        (Some(mask), _) => {
            for path in mask.split(',') {
                let path = resolve(call, path.trim())?;
                put(&mut new, &path, at(sent, &path));
            }
        }
    }
    call.schema().keep_outputs(old, &mut new);
    for field in call.notes.outputs() {
        put(&mut new, field, at(old, field));
    }
    Ok(new)
}

/// What cannot change need not be repeated.
fn replaced(call: &Call, old: &Value, sent: &Value) -> Value {
    let mut new = Value::Null;
    merge(&mut new, sent);
    for field in immutable_fields(call).into_iter().filter(|field| at(sent, field).is_null()) {
        put(&mut new, field, at(old, field));
    }
    new
}

pub fn immutable_fields(call: &Call) -> Vec<&'static str> {
    let notes = call.notes;
    let is_fixed = |name: &String| {
        notes.mutable.as_ref().is_some_and(|mutable| !mutable.contains(name)) && notes.outputs().all(|it| it != name)
    };
    let others = call.schema().properties().filter(|(name, field)| !field.is_output() && is_fixed(name));
    notes.immutable.iter().chain(others.map(|(name, _)| name)).map(String::as_str).collect()
}

/// One path of a mask, as a body spells it.
fn resolve(call: &Call, given: &str) -> Outcome<String> {
    let refuse = |why| Refusal::invalid(format!("Invalid update mask: the field '{given}' {why}."));
    let (mut schema, mut names) = (Some(call.schema()), Vec::new());
    for name in given.split('.') {
        let holder = schema.ok_or_else(|| refuse("does not exist"))?;
        if holder.is_map() && call.notes.mask == MaskRule::Free {
            schema = None;
            names.push(name.to_owned());
            continue;
        }
        let name = camel_case(name);
        let field = holder.property(&name).ok_or_else(|| refuse("does not exist"))?;
        if field.is_output() {
            return Err(refuse("is output only"));
        }
        schema = Some(field);
        names.push(name);
    }
    let path = names.join(".");
    let covers = |field: &str| path == field || path.starts_with(&format!("{field}."));
    let is_token = call.notes.token.as_ref().is_some_and(|token| token.field == path);
    match immutable_fields(call).into_iter().chain(call.notes.outputs().map(String::as_str)).any(covers) {
        true if !is_token => Err(refuse("is immutable")),
        _ => Ok(path),
    }
}
