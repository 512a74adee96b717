//! The resources of a Pulumi stack.

use super::{Attributes, Resource, Standing, Take, raw::Raw, shortened};
use crate::cli::Result;

pub fn stack(stack: Raw<'_>, take: Take<'_>) -> Result<()> {
    let [resources] = stack.fields(["resources"]);
    resources.each_item(|resource| in_stack(resource).map_or(Ok(()), &mut *take))
}

/// `None` for the stack itself, its providers and its components.
fn in_stack(resource: Raw<'_>) -> Option<Resource<'_>> {
    let [token, urn, provider, custom, delete, external, outputs, inputs] =
        resource.fields(["type", "urn", "provider", "custom", "delete", "external", "outputs", "inputs"]);
    let (token, urn, provider) = (shortened(&token.text()), urn.text(), provider.text());
    if custom.is("false") || token.starts_with("pulumi:") {
        return None;
    }
    let r#type = match token.to_lowercase().split([':', '/']).collect::<Vec<_>>()[..] {
        ["gcp", "serviceaccount", .., "account"] => "googleserviceaccount".into(),
        ["gcp", module @ ("projects" | "organizations"), .., name] => {
            format!("google{}{name}", module.trim_end_matches('s'))
        }
        ["gcp", module, .., name] => format!("google{module}{name}"),
        [package, .., name] => format!("{package}{name}"),
        _ => String::new(),
    };
    let standing = match (delete.is("true"), external.is("true")) {
        (true, _) => Standing::Deposed,
        (_, true) => Standing::Data,
        _ => Standing::Managed,
    };
    let alias = provider.rsplit("::").nth(1).filter(|it| *it != "default" && !it.starts_with("default_"));
    Some(Resource {
        address: format!("{token} {}", shortened(urn.rsplit("::").next().unwrap_or_default())),
        written_type: token,
        r#type,
        alias: shortened(alias.unwrap_or_default()),
        standing,
        attributes: Attributes::Pulumi(if outputs.is_null() { inputs } else { outputs }),
    })
}
