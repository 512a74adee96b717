//! What the imports of resources in a region have in common.

use super::{
    names::{Project, Region, path},
    provider::GoogleProvider,
};
use crate::engine::{
    Problem, Result,
    preview::import::{Filter, Identified, Selection},
};

pub const FILTERS: &[Filter] = &[Filter::Project, Filter::Region, Filter::Name, Filter::Prefix];

/// The project and the region to look in.
pub fn place<'a>(selection: &'a Selection, provider: &'a GoogleProvider) -> Result<(&'a str, &'a str)> {
    let needed = |flag| Problem::invalid(format!("Pass --{flag}, since the provider has none."));
    let project = selection.get(Filter::Project).or(provider.project.as_ref().map(Project::id));
    let region = selection.get(Filter::Region).or(provider.region.as_ref().map(Region::id));
    Ok((project.ok_or_else(|| needed("project"))?, region.ok_or_else(|| needed("region"))?))
}

pub fn from_id(id: &str) -> Result<Identified> {
    let ids = match path(id).split('/').collect::<Vec<_>>()[..] {
        ["projects", project, "locations" | "regions", region, _, name] => vec![project, region, name],
        ref ids if ids.len() <= 3 => ids.to_vec(),
        _ => return Err(Problem::invalid("The id is the resource's path, PROJECT/REGION/NAME, or its name.")),
    };
    let filters = [Filter::Name, Filter::Region, Filter::Project].into_iter().zip(ids.into_iter().rev());
    Ok(Identified::ToRead(Selection::of(filters)))
}
