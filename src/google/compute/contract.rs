//! Checks the two kinds against recorded traffic.

use serde_json::{Value, json};

use super::{ComputeRegionTargetHttpsProxy, operations, proxy::target::Proxy, template::outputs};
use crate::{
    api::Key,
    engine::{
        Spec,
        resources::{Desired, Entry, Holding, Progress, Resources},
    },
    google::{
        names::last_part,
        recordings::{logs, responses},
    },
};

#[test]
#[cfg_attr(not(google_data), ignore = "MOORLINE_GOOGLE_DATA is not set")]
fn a_proxy_is_created_as_terraform_creates_it_and_then_reads_as_in_sync() {
    let recordings = logs("mock", "compute-region-https-proxy");
    assert_eq!(recordings.len(), 2);
    for (name, exchanges) in recordings {
        let of_proxy = |method: &str| {
            let is_it = |line: &str| line.starts_with(method) && line.contains("/targetHttpsProxies");
            exchanges.iter().find(|exchange| is_it(&exchange.request_line)).unwrap()
        };
        let (mut sent, live) = (of_proxy("POST").request.clone(), of_proxy("GET").response.clone());
        sent.as_object_mut().unwrap().remove("region");
        let field = if name.contains("certmanager") { "certificateManagerCertificates" } else { "sslCertificates" };
        let short = |link: &Value| last_part(link.as_str().unwrap()).to_owned();
        let (url_map, certificate) = (short(&sent["urlMap"]), short(&sent["sslCertificates"][0]));
        let spec = json!({"description": sent["description"], "urlMap": url_map, field: [certificate]});
        let proxy = Proxy("projects/acme/regions/us-central1/targetHttpsProxies/abc".into());
        let claim = serde_json::from_value::<ComputeRegionTargetHttpsProxy>(spec).unwrap().claim("", &proxy).unwrap();
        assert_eq!(claim.desired.creation(&proxy).body, sent, "{name}");
        assert!(claim.desired.diff(&Some(live), &Holding::nothing(&claim.key)).unwrap().is_empty(), "{name}");
    }
    let real = responses("targetHttpsProxies").pop().map(|(_, body)| body);
    let Entry::Present(found) = Proxy(String::new()).entry(&real, &Key::new(["proxy"])) else { panic!("it is absent") };
    assert_eq!(found.outputs["proxyId"], "781173915319107753");
}

#[test]
#[cfg_attr(not(google_data), ignore = "MOORLINE_GOOGLE_DATA is not set")]
fn a_real_operation_that_failed_inside_a_200_reads_as_failed() {
    let (_, exchanges) = logs("real", "compute-failed-operation").pop().unwrap();
    let Progress::Failed(problem) = operations::progress(&exchanges[0].response) else { panic!("it did not fail") };
    assert!(problem.message.starts_with("RESOURCE_IN_USE_BY_ANOTHER_RESOURCE: The network"), "{problem}");
    assert!(problem.reason.is_outage(), "it would not be tried again");
}

#[test]
#[cfg_attr(not(google_data), ignore = "MOORLINE_GOOGLE_DATA is not set")]
fn a_real_template_is_shown_whole_but_for_its_kinds_and_metadata() {
    fn without_kinds(value: &Value) -> Value {
        match value {
            Value::Array(items) => items.iter().map(without_kinds).collect(),
            Value::Object(fields) => fields
                .iter()
                .filter(|(name, _)| *name != "kind")
                .map(|(name, it)| (name.clone(), without_kinds(it)))
                .collect(),
            other => other.clone(),
        }
    }
    let answers = responses("instanceTemplates").into_iter().filter(|(name, _)| name.starts_with("get"));
    let templates: Vec<_> =
        answers.flat_map(|(_, body)| body["items"].as_array().cloned().unwrap_or(vec![body])).collect();
    assert!(templates.len() >= 3);
    for template in templates {
        let shown = outputs::of(&template).unwrap();
        assert_eq!(
            shown["selfLinkUnique"],
            format!("{}?uniqueId={}", template["selfLink"], template["id"]).replace('"', "")
        );
        let properties = without_kinds(&template["properties"]);
        for (field, value) in
            properties.as_object().unwrap().iter().filter(|(field, _)| !["metadata", "tags"].contains(&field.as_str()))
        {
            assert_eq!(shown.get(field), Some(value), "{field}");
        }
    }
}
