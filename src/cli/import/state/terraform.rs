//! The three layouts of Terraform's state: version 4, the versions before it, and what `show -json` prints.

use super::{Attributes, Resource, Standing, Take, raw::Raw, shortened};
use crate::cli::{Error, Result};

const DEEPEST_MODULE: usize = 64;

/// What the instances of one resource share.
struct Block {
    r#type: String,
    alias: String,
    standing: Standing,
}

impl Block {
    fn new(r#type: Raw<'_>, provider: Raw<'_>, standing: Standing) -> Self {
        Self { r#type: shortened(&r#type.text()), alias: shortened(&alias(&provider.text())), standing }
    }

    fn instance<'a>(&self, address: &str, standing: Option<Standing>, attributes: Attributes<'a>) -> Resource<'a> {
        let standing = standing.unwrap_or(self.standing);
        let suffix = if standing == Standing::Deposed { " (deposed)" } else { "" };
        Resource {
            address: shortened(address) + suffix,
            written_type: self.r#type.clone(),
            r#type: self.r#type.replace('_', ""),
            alias: self.alias.clone(),
            standing,
            attributes,
        }
    }
}

fn standing(mode: Raw<'_>) -> Standing {
    if mode.text() == "data" { Standing::Data } else { Standing::Managed }
}

/// From `module.a.provider["SOURCE"].alias`. Before 0.13 it is `module.a.provider.NAME.alias`, or just `NAME.alias`.
fn alias(provider: &str) -> String {
    let (module, alias) = match provider.split_once("provider[") {
        Some((module, rest)) => (module, rest.split_once(']').unwrap_or_default().1),
        None => {
            let (module, rest) = provider.rsplit_once(".provider.").unwrap_or(("", provider));
            let rest = rest.strip_prefix("provider.").unwrap_or(rest);
            (module, rest.find('.').map_or("", |dot| &rest[dot..]))
        }
    };
    format!("{}{alias}", module.replace("module.", ""))
}

pub fn version_4(resources: Raw<'_>, take: Take<'_>) -> Result<()> {
    resources.each_item(|resource| {
        let [module, mode, r#type, name, provider, instances] =
            resource.fields(["module", "mode", "type", "name", "provider", "instances"]);
        let block = Block::new(r#type, provider, standing(mode));
        let data = if block.standing == Standing::Data { "data" } else { "" };
        let parts = [&module.text(), data, &block.r#type, &name.text()];
        let address = shortened(&parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("."));
        instances.each_item(|instance| {
            let [index, deposed, nested, flat, secret_paths] =
                instance.fields(["index_key", "deposed", "attributes", "attributes_flat", "sensitive_attributes"]);
            let index = if index.is_null() { String::new() } else { format!("[{}]", index.json()) };
            let attributes = match nested.is_null() && flat.is_map() {
                true => Attributes::Flat { flat, secret_paths },
                false => Attributes::Nested { nested, secret_paths },
            };
            let deposed = deposed.is_text().then_some(Standing::Deposed);
            take(block.instance(&format!("{address}{index}"), deposed, attributes))
        })
    })
}

pub fn version_3(modules: Raw<'_>, take: Take<'_>) -> Result<()> {
    modules.each_item(|module| {
        let ([path, resources], mut prefix, mut depth) = (module.fields(["path", "resources"]), String::new(), 0);
        path.each_item(|step| {
            // The first step is always `root`.
            if depth > 0 {
                prefix = shortened(&format!("{prefix}module.{}.", step.text()));
            }
            depth += 1;
            within_depth(depth)
        })?;
        resources.each_field(|key, resource| {
            let [r#type, provider, primary, deposed] = resource.fields(["type", "provider", "primary", "deposed"]);
            let standing = if key.starts_with("data.") { Standing::Data } else { Standing::Managed };
            let (block, address) = (Block::new(r#type, provider, standing), format!("{prefix}{}", with_index(key)));
            let mut instance = |instance: Raw<'_>, standing| {
                let [flat, secret_paths] = instance.fields(["attributes", "sensitive_attributes"]);
                take(block.instance(&address, standing, Attributes::Flat { flat, secret_paths }))
            };
            if primary.is_map() {
                instance(primary, None)?;
            }
            deposed.each_item(|old| instance(old, Some(Standing::Deposed)))
        })
    })
}

/// The state has `TYPE.NAME.0` where Terraform's commands take `TYPE.NAME[0]`.
fn with_index(key: &str) -> String {
    let steps = key.strip_prefix("data.").unwrap_or(key).split('.').count();
    match key.rsplit_once('.').filter(|_| steps == 3) {
        Some((resource, index)) => format!("{resource}[{index}]"),
        None => key.into(),
    }
}

pub fn shown(module: Raw<'_>, depth: usize, take: Take<'_>) -> Result<()> {
    within_depth(depth)?;
    let [resources, children] = module.fields(["resources", "child_modules"]);
    resources.each_item(|resource| {
        let [address, mode, r#type, provider, deposed, values, mask] =
            resource.fields(["address", "mode", "type", "provider", "deposed_key", "values", "sensitive_values"]);
        let (block, deposed) = (Block::new(r#type, provider, standing(mode)), deposed.is_text());
        take(block.instance(&address.text(), deposed.then_some(Standing::Deposed), Attributes::Shown { values, mask }))
    })?;
    children.each_item(|child| shown(child, depth + 1, take))
}

fn within_depth(depth: usize) -> Result<()> {
    let refusal = || Error(format!("its modules are nested deeper than the limit of {DEEPEST_MODULE} levels"));
    (depth <= DEEPEST_MODULE).then_some(()).ok_or_else(refusal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_alias_is_found_however_a_version_writes_the_provider() {
        for (provider, words) in [
            (r#"provider["example.com/a/kafka"]"#, ""),
            (r#"provider["example.com/a/kafka"].eu"#, ".eu"),
            (r#"module.a.provider["example.com/a/kafka"]"#, "a."),
            ("provider.kafka", ""),
            ("provider.kafka.eu", ".eu"),
            ("module.a.module.b.provider.kafka.eu", "a.b.eu"),
            ("kafka.eu", ".eu"),
            ("", ""),
        ] {
            assert_eq!(alias(provider), words, "{provider}");
        }
    }
}
