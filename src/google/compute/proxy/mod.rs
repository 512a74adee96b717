//! The kind `ComputeRegionTargetHttpsProxy`.

mod import;
mod links;
pub(super) mod target;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use self::{
    links::{CERTIFICATE, Collection, MANAGED_CERTIFICATE, SERVER_TLS_POLICY, SSL_POLICY, URL_MAP},
    target::{COLLECTIONS, Desired, Outputs, Proxy},
};
use crate::{
    api::Key,
    engine::{
        Column, Contents, KindInfo, Names, Problem, Result, Spec, TypedKind,
        resources::{Claim, ResourceStrategy},
    },
    google::{
        limits::Request,
        names::{Project, Region},
        provider::GoogleProvider,
        service::Service,
    },
};

/// A regional target HTTPS proxy. Other resources are named by a name, a path or a self-link.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "has(self.sslCertificates) != has(self.certificateManagerCertificates)",
    "message": "give either sslCertificates or certificateManagerCertificates, and not both",
}]))]
pub struct ComputeRegionTargetHttpsProxy {
    /// The proxy's name, or its path. Default: `metadata.name`.
    #[schemars(length(max = 400), extend("x-kubernetes-validations" = [{
        "rule": "self.matches('^(.*/targetHttpsProxies/)?[a-z]([a-z0-9-]{0,61}[a-z0-9])?$')",
        "message": "write up to 63 lower-case letters, digits and hyphens, beginning with a letter and not ending in \
                   a hyphen",
    }]))]
    name: Option<String>,
    /// The project's id, never its number. Default: the provider's.
    project: Option<Project>,
    /// The region. Default: the provider's.
    region: Option<Region>,
    /// What it is for. Fixed at creation.
    #[schemars(length(max = 2048))]
    description: Option<String>,
    /// The regional URL map that requests go to.
    url_map: Link,
    /// Up to 15 of Compute's own certificates. The first is the default.
    #[schemars(length(min = 1, max = 15))]
    ssl_certificates: Option<Vec<Link>>,
    /// Up to 100 of Certificate Manager's certificates. The first is the default.
    #[schemars(length(min = 1, max = 100))]
    certificate_manager_certificates: Option<Vec<Link>>,
    /// The regional SSL policy. Taking it out of the spec takes it off the proxy.
    ssl_policy: Option<Link>,
    /// The server TLS policy, for mutual TLS. Taking it out of the spec takes it off the proxy.
    server_tls_policy: Option<Link>,
    /// How long an idle connection stays open. Fixed at creation.
    #[schemars(range(min = 5, max = 600))]
    http_keep_alive_timeout_sec: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("maxLength" = 500, "pattern" = "^[^,[:space:]]+$"))]
#[schemars(title = "one name, path or self-link, with no spaces or commas")]
struct Link(String);

impl TypedKind for ComputeRegionTargetHttpsProxy {
    const INFO: &'static KindInfo = &KindInfo {
        names: Names {
            kind: "ComputeRegionTargetHttpsProxy",
            plural: "computeregiontargethttpsproxies",
            short: "httpsproxy",
            columns: &[
                Column { name: "Url-Map", path: ".spec.urlMap" },
                Column { name: "Id", path: ".status.remote.proxyId" },
            ],
        },
        identity: &["name", "project", "region"],
        contents: Contents::Settings,
        ..KindInfo::DEFAULTS
    };
    type Outputs = Outputs;
}

impl Spec for ComputeRegionTargetHttpsProxy {
    type Strategy = ResourceStrategy<Proxy>;

    fn target(&self, object_name: &str, _: &str, provider: &GoogleProvider) -> Result<Proxy> {
        let (name, own) = (self.name.as_deref().unwrap_or(object_name), (self.project.as_ref(), self.region.as_ref()));
        provider.regional(COLLECTIONS, name, own).map(Proxy)
    }

    fn claim(&self, _: &str, proxy: &Proxy) -> Result<Claim<Desired>> {
        let link = |field, collection: &Collection, link: &Link| collection.link(field, &link.0, proxy);
        let optional =
            |field, collection, given: &Option<Link>| given.as_ref().map(|it| link(field, collection, it)).transpose();
        let (field, collection, listed) = match (&self.ssl_certificates, &self.certificate_manager_certificates) {
            (Some(listed), None) => ("sslCertificates", &CERTIFICATE, listed),
            (None, Some(listed)) => ("certificateManagerCertificates", &MANAGED_CERTIFICATE, listed),
            _ => return Err(Problem::invalid("spec needs either sslCertificates or certificateManagerCertificates.")),
        };
        let mut ssl_certificates = Vec::new();
        for certificate in listed {
            let certificate = link(field, collection, certificate)?;
            if !ssl_certificates.contains(&certificate) {
                ssl_certificates.push(certificate);
            }
        }
        let desired = Desired {
            description: self.description.clone(),
            url_map: link("urlMap", &URL_MAP, &self.url_map)?,
            ssl_certificates,
            ssl_policy: optional("sslPolicy", &SSL_POLICY, &self.ssl_policy)?,
            server_tls_policy: optional("serverTlsPolicy", &SERVER_TLS_POLICY, &self.server_tls_policy)?,
            http_keep_alive_timeout_sec: self.http_keep_alive_timeout_sec,
        };
        Ok(Claim { key: Key::new(["proxy"]), desired: Arc::new(desired) })
    }

    fn request(&self, proxy: &Proxy, claim: &Claim<Desired>) -> Request {
        let Desired { url_map, ssl_certificates, ssl_policy, server_tls_policy, .. } = &*claim.desired;
        let named = [url_map].into_iter().chain(ssl_certificates).chain(ssl_policy).chain(server_tls_policy);
        Request { links: named.map(|link| links::full_name(link)).collect(), ..Request::of(Service::Compute, &proxy.0) }
    }
}
