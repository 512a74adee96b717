//! What a write to a proxy may say, and how the service stores it.

use serde_json::{Value, json};

use super::{LINKS, error, identity, invalid, not_found};
use crate::emulator::{
    Reply, Request,
    json::{items, matches, merge, text, unknown_field},
};

const FIELDS: &str = "name region description urlMap sslCertificates sslPolicy serverTlsPolicy httpKeepAliveTimeoutSec \
                      fingerprint";

/// The type of the operation, and the merge patch that it makes.
pub fn change(
    path: &str,
    live: Option<&Value>,
    rest: &[&str],
    request: &Request,
) -> Result<(&'static str, Value), Reply> {
    let (body, mut given) = (&request.body, Value::Null);
    // Terraform sends `serverTlsPolicy: null` with every update, so the setters pass over what is null.
    merge(&mut given, body);
    match (request.method.as_str(), rest, live) {
        ("POST", [], Some(_)) => Err(error(409, "alreadyExists", format!("The resource '{path}' already exists"))),
        ("POST", [], None) => {
            if !matches("[a-z]([-a-z0-9]{0,61}[a-z0-9])?", text(body, "name")) {
                return Err(invalid("Invalid value for field 'resource.name'"));
            }
            let mut proxy = stored(path, body, FIELDS, &["urlMap", "sslCertificates"])?;
            let region = path.split("/targetHttpsProxies/").next().unwrap_or_default();
            merge(&mut proxy, &identity(path, "targetHttpsProxy"));
            merge(&mut proxy, &json!({"region": format!("{LINKS}{region}"), "tlsEarlyData": "DISABLED"}));
            Ok(("insert", proxy))
        }
        (_, _, None) => Err(not_found(path)),
        ("DELETE", [_], _) => Ok(("delete", Value::Null)),
        ("POST", [_, "setUrlMap"], _) => Ok(("setUrlMap", stored(path, &given, "urlMap", &["urlMap"])?)),
        ("POST", [_, "setSslCertificates"], _) => {
            Ok(("setSslCertificates", stored(path, &given, "sslCertificates", &["sslCertificates"])?))
        }
        ("PATCH", [_], Some(live)) if body["fingerprint"] != live["fingerprint"] => {
            Err(error(412, "conditionNotMet", "Invalid fingerprint.".into()))
        }
        ("PATCH", [_], _) => Ok(("patch", stored(path, body, "fingerprint sslPolicy serverTlsPolicy", &[])?)),
        _ => Err(Reply::new(404, Value::Null)),
    }
}

fn stored(path: &str, body: &Value, allowed: &str, required: &[&str]) -> Result<Value, Reply> {
    if let Some(field) =
        unknown_field(body, allowed).map(String::as_str).or(required.iter().copied().find(|it| body[it].is_null()))
    {
        return Err(invalid(format!("Invalid value for field 'resource.{field}'")));
    }
    let (region, mut stored) = (path.split('/').nth(3).unwrap_or_default(), body.clone());
    for (field, collection) in
        [("urlMap", "urlMaps"), ("sslPolicy", "sslPolicies"), ("serverTlsPolicy", "serverTlsPolicies")]
    {
        if let Some(given) = body[field].as_str() {
            stored[field] = json!(link(given, region, collection)?);
        }
    }
    if !body["sslCertificates"].is_null() {
        let given: Vec<_> = items(&body["sslCertificates"]).iter().filter_map(Value::as_str).collect();
        let is_managed = given.iter().any(|it| it.contains("certificatemanager"));
        let (collection, most) = if is_managed { ("certificates", 100) } else { ("sslCertificates", 15) };
        if !(1..=most).contains(&given.len()) {
            return Err(invalid(format!("Between 1 and {most} certificates must be specified.")));
        }
        stored["sslCertificates"] = given.iter().map(|it| link(it, region, collection)).collect::<Result<_, _>>()?;
    }
    if body["httpKeepAliveTimeoutSec"].as_u64().is_some_and(|seconds| !(5..=600).contains(&seconds)) {
        return Err(invalid("Invalid value for field 'resource.httpKeepAliveTimeoutSec'"));
    }
    Ok(stored)
}

/// Other services' resources come back under the project's number.
fn link(given: &str, region: &str, collection: &str) -> Result<String, Reply> {
    let (host, level) = match collection {
        "certificates" => ("(https:)?//certificatemanager.googleapis.com/(v1[a-z0-9]*/)?", "locations"),
        "serverTlsPolicies" => ("(//networksecurity.googleapis.com/)?", "locations"),
        _ => ("(https?://[^/]+/compute/v1/)?", "regions"),
    };
    if !matches(&format!("{host}projects/[^/]+/{level}/{region}/{collection}/[a-z][-_a-z0-9]*"), given) {
        return Err(invalid(format!("Invalid value '{given}'. It must be one of {collection} in {region}.")));
    }
    let (path, name) =
        (&given[given.find("projects/").unwrap_or_default()..], given.rsplit('/').next().unwrap_or_default());
    let numbered = format!("projects/123456789/locations/{region}/{collection}/{name}");
    match collection {
        _ if name.starts_with("missing") => Err(not_found(path)),
        "certificates" => Ok(format!("//certificatemanager.googleapis.com/{numbered}")),
        "serverTlsPolicies" => Ok(format!("//networksecurity.googleapis.com/{numbered}")),
        _ => Ok(format!("{LINKS}{path}")),
    }
}
