//! What the families' clients share: bounded HTTP calls and rate limits.

mod http;
mod limiter;

pub use http::{Endpoint, Http, Reply};
pub use limiter::{Limiter, Rate};

/// The longest that any one call to a service may take.
pub const CALL_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(20);
pub const CONNECT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(5);
