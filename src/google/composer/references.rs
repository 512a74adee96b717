//! The fields of an environment that can name another object.

use serde_json::{Value, json};

use super::desired::{ATTACHMENT, BUCKET, NETWORK, SUBNETWORK};
use crate::{
    engine::{Reference, Result},
    google::{
        names,
        object_ref::{Values, both_given},
    },
    json::{get, set, take},
};

/// Puts each reference's value in the field beside it. A field with no value yet is left out, and so left alone.
pub fn fill_in(fields: &mut Value, references: &[Reference], values: &Values) -> Result<()> {
    let mut unknown = Vec::new();
    for reference in references {
        let field = reference.field.trim_end_matches("Ref");
        if !get(fields, field).is_null() {
            return Err(both_given(field));
        }
        match values.get(reference) {
            Some(name) if field == BUCKET => set(fields, field, json!(names::last_part(name))),
            Some(name) => set(fields, field, json!(names::path(name))),
            None => unknown.push(field),
        }
    }
    // One update sets all three, so a part of them would detach or move the environment.
    let networking = [NETWORK, SUBNETWORK, ATTACHMENT];
    if networking.iter().any(|field| unknown.contains(field)) {
        networking.iter().for_each(|field| _ = take(fields, field));
    }
    Ok(())
}
