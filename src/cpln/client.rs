//! Calls to Control Plane's API, and what its errors mean.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use reqwest::{
    Method, StatusCode,
    header::{AUTHORIZATION, HeaderMap, HeaderValue},
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::{sync::Mutex, time::Instant};

use crate::{
    api::Reason,
    engine::{Failure, Problem, Result},
    json::{items, text},
    net::{Body, Endpoint, Http, Limiter, MOST_PAGES, Rate, Reply, is_refusal},
};

const PERMISSIONS_KEPT: Duration = Duration::from_mins(10);

pub type Permissions = Arc<BTreeSet<String>>;

pub struct Client {
    http: Http,
    endpoint: Endpoint,
    org: String,
    headers: HeaderMap,
    limiter: Limiter,
    /// By kind, with when each list was fetched.
    permissions: Mutex<HashMap<String, (Option<Permissions>, Instant)>>,
}

impl Client {
    pub fn new(endpoint: Endpoint, org: &str, token: &SecretString, rate: Rate) -> Result<Self> {
        let token = token.expose_secret().trim().trim_start_matches("Bearer ");
        let header = token.bytes().all(|byte| byte.is_ascii_graphic()).then(|| format!("Bearer {token}"));
        let mut header = header.and_then(|header| HeaderValue::from_str(&header).ok()).ok_or_else(|| {
            Problem::invalid(
                "The key in tokenSecretRef has a space, a line break or another stray character in it. Put the key \
                 alone in the Secret.",
            )
        })?;
        header.set_sensitive(true);
        let headers = HeaderMap::from_iter([(AUTHORIZATION, header)]);
        let (limiter, permissions) = (Limiter::new("cpln", rate), Mutex::default());
        Ok(Self { http: Http::new()?, endpoint, org: org.into(), headers, limiter, permissions })
    }

    pub async fn probe(&self) -> Result<()> {
        let answer = match self.call(Method::GET, &format!("/org/{}/policy/-schema/permissions", self.org), None).await
        {
            Ok(Some(answer)) => Some(answer),
            // The list of permissions is the cheaper call, but a key can do its work without it.
            _ => self.call(Method::GET, &format!("/org/{}/policy", self.org), None).await?,
        };
        let missing = || {
            Problem::new(
                Reason::DependencyMissing,
                format!("Org {} does not exist. Fix spec.org of the provider.", self.org),
            )
        };
        answer.map(drop).ok_or_else(missing)
    }

    /// `None` if the service says that `link` does not exist. An answer with no JSON in it is `Null`.
    pub async fn call(&self, method: Method, link: &str, body: Option<&Value>) -> Result<Option<Value>, Failure> {
        let (path, query) = link.split_once('?').map_or((link, None), |(path, query)| (path, Some(query)));
        let mut url = self.endpoint.url(path.trim_start_matches('/'), &[])?;
        url.set_query(query);
        let Reply { status, body } =
            self.http.send(self.limiter.wait().await, method, url, self.headers.clone(), body.map(Body::Json)).await?;
        match body {
            _ if status.is_success() => Ok(Some(body.unwrap_or_default())),
            // A 404 that is not JSON came from something in between, and says nothing about the policy.
            Some(Value::Object(_)) if status == StatusCode::NOT_FOUND => Ok(None),
            _ => Err(failure(status, &body.unwrap_or_default())),
        }
    }

    /// The org's policies, as far as the key may view them.
    pub async fn policies(&self) -> Result<Vec<Value>> {
        let (mut link, mut policies) = (format!("/org/{}/policy", self.org), Vec::new());
        for _ in 0..MOST_PAGES {
            let mut page = self.call(Method::GET, &link, None).await?.unwrap_or_default();
            let listed = page.get_mut("items").and_then(Value::as_array_mut);
            policies.append(listed.ok_or_else(|| Problem::retrying("the response lists no policies."))?);
            match items(&page["links"]).iter().find(|link| link["rel"] == "next") {
                Some(next) => link = text(next, "href").to_owned(),
                None => return Ok(policies),
            }
        }
        Err(Problem::retrying(format!("the listing has more than {MOST_PAGES} pages.")))
    }

    /// The permissions that exist for a kind. Empty if the service has none for it, and `None` if it will not say.
    pub async fn permissions(&self, org: &str, kind: &str) -> Option<Permissions> {
        let mut known = self.permissions.lock().await;
        if let Some((permissions, _)) = known.get(kind).filter(|(_, fetched)| fetched.elapsed() < PERMISSIONS_KEPT) {
            return permissions.clone();
        }
        let list = async |kind: &str| {
            let parent = if kind == "org" { "/org".to_owned() } else { format!("/org/{org}/{kind}") };
            self.call(Method::GET, &format!("{parent}/-schema/permissions"), None).await
        };
        let permissions = match list(kind).await {
            Ok(Some(list)) => {
                let names = list["items"].as_array()?.iter().filter_map(|item| item["name"].as_str());
                Some(Arc::new(names.map(str::to_owned).collect()))
            }
            // A 404 is about the kind only if the service has such lists at all.
            Ok(None) => list("policy").await.ok()?.map(|_| Permissions::default()),
            Err(failure) if failure.problem().reason.is_outage() => return None,
            Err(_) => None,
        };
        known.insert(kind.to_owned(), (permissions.clone(), Instant::now()));
        permissions
    }
}

fn failure(status: StatusCode, body: &Value) -> Failure {
    let words = body["message"].as_str().unwrap_or("Control Plane gave no cause");
    let say = |reason, advice: &str| Problem::new(reason, format!("{words} ({status}){advice}"));
    match status {
        // The same status stands for an org's limit, which no waiting lifts, and for too many calls.
        StatusCode::TOO_MANY_REQUESTS if body.to_string().to_lowercase().contains("quota") => {
            Failure::Refused(say(Reason::Rejected, ". Have the org's quota raised, or delete what is not needed."))
        }
        StatusCode::TOO_MANY_REQUESTS => Failure::Refused(say(Reason::Retrying, "")),
        StatusCode::NOT_FOUND => Failure::Refused(say(Reason::Retrying, ". Check the provider's endpoint.")),
        StatusCode::UNAUTHORIZED => {
            Failure::Refused(say(Reason::ProviderNotReady, ". Check the key in tokenSecretRef."))
        }
        StatusCode::FORBIDDEN => {
            Failure::Refused(say(Reason::PermissionDenied, ". Check the org's name, and the key's rights on policies."))
        }
        StatusCode::CONFLICT | StatusCode::PRECONDITION_FAILED => Failure::Raced(say(Reason::Retrying, "")),
        _ if is_refusal(status) => Failure::Refused(say(Reason::Rejected, "")),
        _ => Failure::Unknown(say(Reason::Retrying, "")),
    }
}
