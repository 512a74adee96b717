//! The resources in a state file of Terraform or Pulumi. What it marks as secret goes no further.

use std::{collections::BTreeSet, path::Path};

use serde_json::{Value, json};

use crate::{
    cli::{Error, Result, input},
    json::items,
    tfstate::HIDDEN,
};

const LARGEST_STATE: u64 = 512 << 20;
/// The key and value by which Pulumi marks a secret.
const PULUMI_SECRET: (&str, &str) = ("4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270");

#[derive(Clone, Copy)]
pub enum Tool {
    Terraform,
    Pulumi,
}

pub struct Resource {
    pub address: String,
    /// Terraform's, in lower case and without underscores.
    pub r#type: String,
    pub attributes: Value,
    /// Words for the provider configuration that it was made with; empty for the default one.
    pub alias: String,
}

impl Resource {
    /// The service, if the provider says which cluster or org this is in. Google's resources say so themselves.
    fn sited_service(&self) -> Option<&'static str> {
        ["kafka", "cpln"].into_iter().find(|service| self.r#type.starts_with(service))
    }
}

/// For each resource, the name of its provider if that cannot be the one that the others have.
pub fn own_providers(resources: &[Resource]) -> Vec<Option<String>> {
    let in_use: BTreeSet<_> = resources.iter().map(|it| (it.sited_service(), &it.alias)).collect();
    let own = |resource: &Resource| {
        let service = resource.sited_service()?;
        let words = resource.alias.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("-").to_lowercase();
        (!name.is_empty() && in_use.iter().filter(|(of, _)| *of == Some(service)).count() > 1).then_some(name)
    };
    resources.iter().map(own).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Tool {
    pub fn read(self, file: &Path) -> Result<Vec<Resource>> {
        let fail = |cause: &str| Error(format!("{}: {cause}", input::name(file)));
        let state: Value = serde_json::from_str(&input::read_text(file, LARGEST_STATE)?)
            .map_err(|error| fail(&format!("it is not JSON: {error}")))?;
        let stack = [&state["deployment"], &state["checkpoint"]["latest"]].into_iter().find(|it| it.is_object());
        match (self, stack) {
            (Self::Terraform, Some(_)) => Err(fail("this is Pulumi's; pass it as --pulumi-state")),
            (Self::Terraform, _) if state["version"] == 4 => {
                Ok(items(&state["resources"]).iter().flat_map(instances).collect())
            }
            (Self::Terraform, _) if state["format_version"].is_string() && state["planned_values"].is_null() => {
                Ok(shown(&state["values"]["root_module"]))
            }
            (Self::Terraform, _) => {
                Err(fail("it is neither a state of version 4, unencrypted, nor what `show -json` prints of one"))
            }
            (Self::Pulumi, Some(stack)) => Ok(items(&stack["resources"]).iter().filter_map(in_stack).collect()),
            (Self::Pulumi, None) => Err(fail("it is not what `pulumi stack export` prints")),
        }
    }
}

/// A data source, and an object that is waiting to be destroyed, get a type that no kind takes.
fn terraform(address: String, resource: &Value, is_deposed: bool, attributes: Value) -> Resource {
    let is_managed = resource["mode"] != "data" && !is_deposed;
    let r#type = if is_managed { text(&resource["type"]).replace('_', "") } else { String::new() };
    // As in `module.a.provider["SOURCE"].alias`.
    let (module, rest) = text(&resource["provider"]).split_once("provider[").unwrap_or_default();
    let alias = format!("{}{}", module.replace("module.", ""), rest.split_once(']').unwrap_or_default().1);
    Resource { address: if is_deposed { format!("{address} (deposed)") } else { address }, r#type, attributes, alias }
}

fn instances(resource: &Value) -> Vec<Resource> {
    let data = if resource["mode"] == "data" { "data" } else { "" };
    let parts = [text(&resource["module"]), data, text(&resource["type"]), text(&resource["name"])];
    let address = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".");
    let instance = |instance: &Value| {
        let mut attributes = instance["attributes"].clone();
        items(&instance["sensitive_attributes"]).iter().for_each(|path| hide_at(&mut attributes, items(path)));
        let index = instance.get("index_key").map(|key| format!("[{key}]")).unwrap_or_default();
        terraform(format!("{address}{index}"), resource, instance["deposed"].is_string(), attributes)
    };
    items(&resource["instances"]).iter().map(instance).collect()
}

/// Where a path cannot be followed, as into a set, all that is left is hidden.
fn hide_at(value: &mut Value, path: &[Value]) {
    let Some((step, rest)) = path.split_first() else { return hide(value) };
    let key = step["value"].get("value").unwrap_or(&step["value"]);
    match (key, value) {
        (Value::String(name), Value::Object(fields)) => {
            fields.get_mut(name).into_iter().for_each(|it| hide_at(it, rest))
        }
        (Value::Number(place), Value::Array(items)) => {
            place.as_u64().and_then(|place| items.get_mut(place as usize)).into_iter().for_each(|it| hide_at(it, rest));
        }
        (_, value) => hide(value),
    }
}

fn shown(module: &Value) -> Vec<Resource> {
    let resource = |resource: &Value| {
        let mut attributes = resource["values"].clone();
        hide_like(&mut attributes, &resource["sensitive_values"]);
        terraform(text(&resource["address"]).into(), resource, resource["deposed_key"].is_string(), attributes)
    };
    items(&module["resources"])
        .iter()
        .map(resource)
        .chain(items(&module["child_modules"]).iter().flat_map(shown))
        .collect()
}

/// `mask` has the value's shape, with `true` for what is secret.
fn hide_like(value: &mut Value, mask: &Value) {
    match value {
        _ if *mask == true => hide(value),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| hide_like(field, &mask[name])),
        Value::Array(items) => items.iter_mut().enumerate().for_each(|(place, item)| hide_like(item, &mask[place])),
        _ => {}
    }
}

fn hide(value: &mut Value) {
    match value {
        Value::Null => {}
        Value::Object(fields) => fields.values_mut().for_each(hide),
        Value::Array(items) => items.iter_mut().for_each(hide),
        _ => *value = json!(HIDDEN),
    }
}

/// `None` for the stack itself, its providers and its components.
fn in_stack(resource: &Value) -> Option<Resource> {
    let token = text(&resource["type"]);
    if resource["custom"] == false || token.starts_with("pulumi:") {
        return None;
    }
    let r#type = match token.to_lowercase().split([':', '/']).collect::<Vec<_>>()[..] {
        _ if resource["delete"] == true || resource["external"] == true => String::new(),
        ["gcp", module @ ("projects" | "organizations"), .., name] => {
            format!("google{}{name}", module.trim_end_matches('s'))
        }
        ["gcp", module, .., name] => format!("google{module}{name}"),
        [package, .., name] => format!("{package}{name}"),
        _ => String::new(),
    };
    let mut attributes = resource.get("outputs").unwrap_or(&resource["inputs"]).clone();
    hide_pulumis(&mut attributes);
    let name = text(&resource["urn"]).rsplit("::").next().unwrap_or_default();
    let alias =
        text(&resource["provider"]).rsplit("::").nth(1).filter(|it| *it != "default" && !it.starts_with("default_"));
    Some(Resource { address: format!("{token} {name}"), r#type, attributes, alias: alias.unwrap_or_default().into() })
}

fn hide_pulumis(value: &mut Value) {
    match value {
        _ if value[PULUMI_SECRET.0] == PULUMI_SECRET.1 => *value = json!(HIDDEN),
        Value::Object(fields) => fields.values_mut().for_each(hide_pulumis),
        Value::Array(items) => items.iter_mut().for_each(hide_pulumis),
        _ => {}
    }
}
