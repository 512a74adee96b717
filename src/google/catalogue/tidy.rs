//! Takes out of a resource what Google would refuse beside the rest of it.

use serde_json::Value;

use super::{
    compare::Edit,
    descriptor::Descriptor,
    field::{Field, Trait, Type},
};
use crate::json;

impl Field {
    /// Whether the sibling that it depends on says that it cannot be set. `holder` is the object that has both.
    pub fn is_switched_off(&self, holder: &Value) -> bool {
        self.needs.iter().any(|(sibling, value)| !holder[sibling].is_null() && holder[sibling] != *value)
    }

    /// Takes out what is switched off, and the zeros that stand for "none". A merge has to say so.
    pub fn tidy(&self, value: &mut Value, is_merge: bool) {
        for (name, field) in &self.fields {
            let is_off = field.is_switched_off(value);
            let Some(inner) = value.get_mut(name) else { continue };
            let is_none = field.is(Trait::Removable) && field.is_zero(inner);
            if is_merge && is_none {
                *inner = Value::Null;
            } else if is_merge && is_off && field.r#type == Type::List {
                *inner = Value::Array(Vec::new());
            } else if is_off || is_none {
                json::take(value, name);
            } else {
                field.tidy(inner, is_merge);
            }
        }
    }
}

impl Descriptor {
    /// A read has the choice that Google made, which has to give way to the one that an edit makes.
    pub fn drop_rivals(&self, resource: &mut Value, edits: &[Edit]) {
        let is_edited = |path: &String| edits.iter().any(|edit| json::is_under(&edit.path.join("."), path));
        for group in &self.exclusive {
            let is_set = |path: &String| {
                json::get(resource, path)
                    .as_array()
                    .map_or(!json::get(resource, path).is_null(), |items| !items.is_empty())
            };
            if group.iter().any(|path| is_edited(path) && is_set(path)) {
                group.iter().filter(|path| !is_edited(path)).for_each(|path| _ = json::take(resource, path));
            }
        }
    }
}
