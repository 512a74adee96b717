//! Joins drafts, takes out what is empty or secret, and names them.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::found::Packed;
use crate::{
    api::present_fields,
    engine::preview::import::{Draft, Finish, Importer, Name},
    tfstate::{HIDDEN, conform},
};

/// Tidied, without repeats, and sorted by name. Each name is now the object's.
pub fn named(importer: &dyn Importer, schema: &Value, mut drafts: Vec<Packed>) -> Vec<Packed> {
    drop_repeats(&mut drafts);
    drafts = folded(importer, drafts);
    for packed in &mut drafts {
        *packed = Packed::new(tidied(packed.draft(), schema, importer.finish()), std::mem::take(&mut packed.origins));
    }
    drop_repeats(&mut drafts);
    let mut names: Vec<_> = drafts.iter().map(|it| it.name.for_object(&identity(importer, it))).collect();
    let mut order = Vec::from_iter(0..drafts.len());
    order.sort_by_key(|place| &names[*place]);
    let namesakes = order.chunk_by(|one, other| names[*one] == names[*other]).filter(|bearers| bearers.len() > 1);
    // Namesakes in two projects or regions.
    for place in Vec::from_iter(namesakes.flatten().filter(|place| matches!(drafts[**place].name, Name::Own(_)))) {
        names[*place] = Name::Described(names[*place].clone()).for_object(&identity(importer, &drafts[*place]));
    }
    drafts.iter_mut().zip(names).for_each(|(draft, name)| draft.name = Name::Own(name));
    drafts.sort_unstable_by(|one, other| (one.name.text(), &one.spec).cmp(&(other.name.text(), &other.spec)));
    drafts
}

fn drop_repeats(drafts: &mut Vec<Packed>) {
    drafts.sort_unstable_by(|one, other| (&one.spec, one.name.text()).cmp(&(&other.spec, other.name.text())));
    drafts.dedup_by(|repeat, kept| {
        let is_repeat = repeat.spec == kept.spec;
        if is_repeat {
            kept.origins.append(&mut repeat.origins);
        }
        is_repeat
    });
}

/// Unpacks only the drafts of one object at a time.
fn folded(importer: &dyn Importer, mut drafts: Vec<Packed>) -> Vec<Packed> {
    let object = |packed: &Packed| importer.shared_object(&packed.spec());
    if drafts.first().and_then(object).is_none() {
        return drafts;
    }
    // By a hash first, so that the sort holds no second copy of each.
    drafts.sort_by_cached_key(|packed| {
        let mut hasher = DefaultHasher::new();
        object(packed).hash(&mut hasher);
        hasher.finish()
    });
    let (mut rest, mut objects) = (drafts.into_iter().peekable(), Vec::new());
    while let Some(first) = rest.next() {
        let (shared, mut others, mut origins) = (object(&first), Vec::new(), first.origins.clone());
        while let Some(next) = rest.next_if(|next| object(next) == shared) {
            others.push(next.draft());
            origins.extend(next.origins);
        }
        objects.push(Packed::new(importer.fold(first.draft(), others), origins));
    }
    objects
}

fn tidied(mut draft: Draft, schema: &Value, finish: Finish) -> Draft {
    let conform = |spec: &Value, schema| if finish == Finish::Rough { conform(spec, schema) } else { spec.clone() };
    draft.spec = conform(&draft.spec, schema);
    let secret_keys = drop_secret_keys(&mut draft.spec, schema);
    draft.spec = Value::Object(present_fields(&conform(&draft.spec, schema)));
    if !secret_keys.is_empty() {
        let note = format!("These are secret in the state, and left out: {}.", secret_keys.join(", "));
        draft.note = Some([draft.note, Some(note)].into_iter().flatten().collect::<Vec<_>>().join(" "));
    }
    draft
}

fn identity(importer: &dyn Importer, draft: &Packed) -> String {
    let mut fields = present_fields(&draft.spec());
    match &draft.name {
        Name::Own(_) => fields.retain(|name, _| importer.kind().identity.contains(&name.as_str())),
        Name::Described(words) => {
            fields.retain(|_, value| !value.is_array());
            fields.insert(String::new(), json!(words));
        }
    }
    Value::Object(fields).to_string()
}

/// Takes secrets out of maps, where a key that is not declared is simply left alone. Returns their keys.
fn drop_secret_keys(value: &mut Value, schema: &Value) -> Vec<String> {
    let Value::Object(fields) = value else { return Vec::new() };
    if schema["additionalProperties"].is_object() {
        let keys = fields.iter().filter(|(_, value)| *value == HIDDEN).map(|(key, _)| key.clone()).collect();
        fields.retain(|_, value| value != HIDDEN);
        return keys;
    }
    fields.iter_mut().flat_map(|(name, field)| drop_secret_keys(field, &schema["properties"][name])).collect()
}
