//! Control Plane (controlplane.com).

mod client;
mod import;
mod links;
mod policy;
mod provider;
mod query;
mod target;

use crate::engine::Family;

pub fn family() -> Family {
    Family::of::<provider::CplnProvider>().importable::<policy::CplnPolicy>().done()
}
