//! Google Cloud.

mod client;
mod composer;
mod credentials;
mod iam;
mod names;
mod provider;

use crate::engine::Family;

pub fn family() -> Family {
    Family::of::<provider::GoogleProvider>()
        .kind::<composer::ComposerEnvironment>()
        .kind::<iam::SpannerDatabaseIamMember>()
        .done()
}
