//! What the families' clients share: bounded HTTP calls, rate limits, and credentials.

pub mod aws_credentials;
pub mod google_credentials;
mod http;
pub mod jwt;
mod limiter;
pub mod oauth;
mod token_file;

pub use http::{Body, Endpoint, Http, Reply, is_refusal};
pub use limiter::{Limiter, Rate};
pub use token_file::TokenFile;

/// The longest that any one call to a service may take.
pub const CALL_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(20);
/// The most pages to follow in one listing.
pub const MOST_PAGES: usize = 10_000;
pub const CONNECT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(5);
