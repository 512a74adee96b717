//! Google Cloud.

mod client;
mod composer;
mod compute;
mod iam;
mod names;
mod provider;
#[cfg(test)]
mod recordings;
mod regional_import;
mod service;

use crate::engine::Family;

pub fn family() -> Family {
    Family::of::<provider::GoogleProvider>()
        .importable::<composer::ComposerEnvironment>()
        .importable::<iam::SpannerDatabaseIamMember>()
        .importable::<iam::SpannerDatabaseIamBinding>()
        .importable::<iam::SpannerDatabaseIamPolicy>()
        .importable::<iam::GoogleIamMember>()
        .importable::<iam::GoogleIamBinding>()
        .importable::<iam::GoogleIamPolicy>()
        .importable::<compute::ComputeRegionTargetHttpsProxy>()
        .kind::<compute::ComputeInstanceTemplateLookup>()
        .done()
}
