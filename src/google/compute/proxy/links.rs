//! The resources that a proxy refers to.

use super::target::Proxy;
use crate::{
    engine::Result,
    google::names::{Ids, path},
};

pub struct Collection {
    levels: &'static [&'static str],
    /// What the API wants in front of the path.
    prefix: &'static str,
}

pub const URL_MAP: Collection = Collection { levels: &["projects", "regions", "urlMaps"], prefix: "" };
pub const SSL_POLICY: Collection = Collection { levels: &["projects", "regions", "sslPolicies"], prefix: "" };
pub const CERTIFICATE: Collection = Collection { levels: &["projects", "regions", "sslCertificates"], prefix: "" };
pub const SERVER_TLS_POLICY: Collection =
    Collection { levels: &["projects", "locations", "serverTlsPolicies"], prefix: "" };
pub const MANAGED_CERTIFICATE: Collection =
    Collection { levels: &["projects", "locations", "certificates"], prefix: "//certificatemanager.googleapis.com/" };

impl Collection {
    /// What is not given is the proxy's own.
    pub fn link(&self, field: &str, given: &str, proxy: &Proxy) -> Result<String> {
        let own = [("project", Some(proxy.project())), ("region", Some(proxy.region()))];
        Ok(format!("{}{}", self.prefix, Ids::new(self.levels).with(2, field, Some(given))?.finish(&own)?))
    }
}

/// For a link as `Collection::link` gives it.
pub fn full_name(link: &str) -> String {
    match link {
        _ if link.starts_with("//") => link.to_owned(),
        _ if link.contains("/serverTlsPolicies/") => format!("//networksecurity.googleapis.com/{link}"),
        _ => format!("//compute.googleapis.com/{link}"),
    }
}

/// Whatever host and version the service puts in front. It may also give a project by its number, which is taken to
/// be the declared project's.
pub fn same(live: &str, declared: &str) -> bool {
    let (live, declared): (Vec<_>, Vec<_>) =
        (path(live).splitn(3, '/').collect(), path(declared).splitn(3, '/').collect());
    match (live.as_slice(), declared.as_slice()) {
        ([_, number, live], [_, _, declared]) if number.bytes().all(|byte| byte.is_ascii_digit()) => live == declared,
        _ => live == declared,
    }
}
