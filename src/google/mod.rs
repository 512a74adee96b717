//! Google Cloud.

mod client;
mod composer;
mod compute;
mod iam;
mod names;
mod provider;
#[cfg(test)]
mod recordings;
mod service;

use crate::engine::Family;

pub fn family() -> Family {
    Family::of::<provider::GoogleProvider>()
        .kind::<composer::ComposerEnvironment>()
        .kind::<iam::SpannerDatabaseIamMember>()
        .kind::<iam::SpannerDatabaseIamBinding>()
        .kind::<iam::SpannerDatabaseIamPolicy>()
        .kind::<iam::GoogleIamMember>()
        .kind::<iam::GoogleIamBinding>()
        .kind::<iam::GoogleIamPolicy>()
        .kind::<compute::ComputeRegionTargetHttpsProxy>()
        .kind::<compute::ComputeInstanceTemplateLookup>()
        .done()
}
