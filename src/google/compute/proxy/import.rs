//! Makes ComputeRegionTargetHttpsProxy objects from proxies that exist.

use serde_json::{Value, json};

use super::{ComputeRegionTargetHttpsProxy, links};
use crate::{
    engine::{
        Result,
        preview::import::{Draft, Filter, Identified, Importable, Name, Selection},
    },
    google::{
        client::Client,
        compute::ROOT,
        names::{last_part, path},
        provider::GoogleProvider,
        regional_import,
        service::Service,
    },
    tfstate::{attribute, items, text},
};

impl Importable for ComputeRegionTargetHttpsProxy {
    const FILTERS: &[Filter] = regional_import::FILTERS;

    async fn live(client: &Client, provider: &GoogleProvider, selection: &Selection) -> Result<Vec<Draft>> {
        let (project, region) = regional_import::place(selection, provider)?;
        let path = format!("{ROOT}/projects/{project}/regions/{region}/targetHttpsProxies");
        let proxies = client.list(Service::Compute, &path, "items").await?;
        Ok(proxies
            .iter()
            .filter(|proxy| selection.allows_name(text(proxy, "name")))
            .map(|it| draft(it, project, region))
            .collect())
    }

    fn from_id(id: &str) -> Result<Identified> {
        regional_import::from_id(id)
    }

    fn from_state(r#type: &str, attributes: &Value) -> Option<Result<Vec<Draft>>> {
        let (project, region) = (text(attributes, "project"), last_part(text(attributes, "region")));
        (r#type == "googlecomputeregiontargethttpsproxy").then(|| Ok(vec![draft(attributes, project, region)]))
    }
}

/// The API's names are Terraform's in another case.
fn draft(proxy: &Value, project: &str, region: &str) -> Draft {
    let shortest = |link: &str| {
        let rest = path(link).splitn(3, '/').nth(2).unwrap_or_default();
        let is_near =
            rest.split('/').nth(1) == Some(region) && links::same(link, &format!("projects/{project}/{rest}"));
        (if is_near { last_part(link) } else { path(link) }).to_owned()
    };
    let listed = |name| items(attribute(proxy, name)).iter().filter_map(Value::as_str);
    let (mut managed, mut classic): (Vec<_>, Vec<_>) =
        listed("ssl_certificates").partition(|link| link.contains("/certificates/"));
    if listed("certificate_manager_certificates").next().is_some() {
        (managed, classic) = (listed("certificate_manager_certificates").collect(), Vec::new());
    }
    let [managed, classic] = [managed, classic].map(|links| Vec::from_iter(links.into_iter().map(shortest)));
    let spec = json!({
        "name": proxy["name"], "project": project, "region": region, "description": proxy["description"],
        "urlMap": shortest(text(proxy, "url_map")), "sslCertificates": classic,
        "certificateManagerCertificates": managed,
        "sslPolicy": shortest(text(proxy, "ssl_policy")), "serverTlsPolicy": shortest(text(proxy, "server_tls_policy")),
        "httpKeepAliveTimeoutSec": attribute(proxy, "http_keep_alive_timeout_sec"),
    });
    Draft::new(Name::Own(text(proxy, "name").into()), spec)
}
