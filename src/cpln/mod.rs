//! Control Plane (controlplane.com).

mod client;
mod links;
mod policy;
mod provider;
mod query;
mod target;

use crate::engine::Family;

pub fn family() -> Family {
    Family::of::<provider::CplnProvider>().kind::<policy::CplnPolicy>().done()
}
