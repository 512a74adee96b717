//! Compute Engine.

#[cfg(test)]
mod contract;
mod operations;
mod proxy;
mod template;

pub use self::{proxy::ComputeRegionTargetHttpsProxy, template::ComputeInstanceTemplateLookup};

/// What comes before a name in a call's path.
const ROOT: &str = "compute/v1";
