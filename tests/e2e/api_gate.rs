//! An HTTP relay in front of the real API server. It counts calls, and delays, refuses or interrupts chosen ones.

use std::{
    net::{Ipv4Addr, TcpListener},
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use futures::stream;
use reqwest::{Certificate, Client};
use serde_json::{Value, json};
use testbed::cluster::Cluster;
use tokio::sync::{mpsc, oneshot};

const REFUSAL: &str = "the gate refuses this call";

#[derive(Clone, Copy)]
pub enum Obstacle {
    /// The call is answered with this HTTP status, and the API server never sees it.
    Refuse(u16),
    Delay(Duration),
    /// No response comes, and the connection stays up.
    Hang,
}

/// What can happen to a watch that is open.
#[derive(Clone, Copy)]
pub enum Interruption {
    /// It ends, as on its timeout.
    End,
    /// It ends with a 410 inside the stream, which calls for a new list.
    Expire,
    /// It stays open and carries nothing more.
    Silence,
}

/// Calls are chosen by a verb and a part of the URL. The verb is the HTTP method, or `WATCH`, or `*` for all.
pub struct ApiGate {
    pub url: String,
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

struct Shared {
    upstream: String,
    client: Client,
    calls: Mutex<Vec<Call>>,
    rules: Mutex<Vec<Rule>>,
    watches: Mutex<Vec<(String, mpsc::UnboundedSender<Interruption>)>>,
}

struct Call {
    verb: String,
    path: String,
}

impl Call {
    fn is(&self, verb: &str, part: &str) -> bool {
        (verb == "*" || verb == self.verb) && self.path.contains(part)
    }
}

struct Rule {
    verb: &'static str,
    part: String,
    times: u32,
    obstacle: Obstacle,
}

impl ApiGate {
    pub fn to(cluster: &Cluster) -> anyhow::Result<Self> {
        let roots = [Certificate::from_pem(cluster.authority.as_bytes())?];
        let shared = Arc::new(Shared {
            upstream: format!("https://127.0.0.1:{}", cluster.port),
            client: Client::builder().tls_certs_only(roots).no_proxy().http1_only().build()?,
            calls: Mutex::default(),
            rules: Mutex::default(),
            watches: Mutex::default(),
        });
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}", listener.local_addr()?);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let router = Router::new().fallback(serve).with_state(shared.clone());
        let (stop, stopped) = oneshot::channel();
        std::thread::spawn(move || {
            runtime.spawn(axum::serve(listener, router).into_future());
            runtime.block_on(stopped)
        });
        Ok(Self { url, shared, _stop: stop })
    }

    pub fn once(&self, verb: &'static str, part: &str, obstacle: Obstacle) {
        self.shared.rules.lock().unwrap().push(Rule { verb, part: part.into(), times: 1, obstacle });
    }

    pub fn always(&self, verb: &'static str, part: &str, obstacle: Obstacle) {
        self.shared.rules.lock().unwrap().push(Rule { verb, part: part.into(), times: u32::MAX, obstacle });
    }

    /// Lets later calls through. Those that hang go on hanging.
    pub fn heal(&self, part: &str) {
        self.shared.rules.lock().unwrap().retain(|rule| rule.part != part);
    }

    /// How many such calls have arrived, whatever became of them.
    pub fn calls(&self, verb: &str, part: &str) -> usize {
        self.shared.calls.lock().unwrap().iter().filter(|call| call.is(verb, part)).count()
    }

    pub fn open_watches(&self, part: &str) -> usize {
        self.watches(part).len()
    }

    pub fn interrupt(&self, part: &str, interruption: Interruption) {
        for watch in self.watches(part) {
            // It may have ended by itself just now.
            let _ = watch.send(interruption);
        }
    }

    fn watches(&self, part: &str) -> Vec<mpsc::UnboundedSender<Interruption>> {
        let all = self.shared.watches.lock().unwrap();
        let open = all.iter().filter(|(path, watch)| path.contains(part) && !watch.is_closed());
        open.map(|(_, watch)| watch.clone()).collect()
    }
}

impl Shared {
    fn note(&self, call: Call) -> Option<Obstacle> {
        let mut rules = self.rules.lock().unwrap();
        let rule = rules.iter_mut().find(|rule| rule.times > 0 && call.is(rule.verb, &rule.part));
        self.calls.lock().unwrap().push(call);
        let rule = rule?;
        rule.times -= 1;
        Some(rule.obstacle)
    }
}

async fn serve(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    mut headers: HeaderMap,
    body: Bytes,
) -> Response {
    let (path, query) = (uri.path(), uri.query().unwrap_or_default());
    let is_watch = query.split('&').any(|pair| matches!(pair, "watch=true" | "watch=1"));
    let verb = if is_watch { "WATCH" } else { method.as_str() };
    match shared.note(Call { verb: verb.into(), path: format!("{path}?{query}") }) {
        Some(Obstacle::Refuse(code)) => {
            return (StatusCode::from_u16(code).unwrap(), Json(status(code))).into_response();
        }
        Some(Obstacle::Delay(time)) => tokio::time::sleep(time).await,
        Some(Obstacle::Hang) => std::future::pending().await,
        None => {}
    }
    headers.remove(header::HOST);
    headers.remove(header::ACCEPT_ENCODING);
    let request = shared.client.request(method, format!("{}{path}?{query}", shared.upstream));
    let Ok(response) = request.headers(headers).body(body).send().await else {
        return StatusCode::BAD_GATEWAY.into_response();
    };
    let (code, mut headers) = (response.status(), response.headers().clone());
    headers.remove(header::TRANSFER_ENCODING);
    let (sender, interruptions) = mpsc::unbounded_channel();
    if is_watch && code.is_success() {
        shared.watches.lock().unwrap().push((path.into(), sender));
    }
    (code, headers, relay(response, interruptions)).into_response()
}

fn relay(response: reqwest::Response, interruptions: mpsc::UnboundedReceiver<Interruption>) -> Body {
    let chunks = stream::unfold(Some((response, interruptions, true)), |state| async {
        let (mut response, mut interruptions, is_between_events) = state?;
        tokio::select! {
            biased;
            Some(interruption) = interruptions.recv(), if is_between_events => match interruption {
                Interruption::End => None,
                Interruption::Expire => {
                    let event = json!({"type": "ERROR", "object": status(410)});
                    Some((Ok(Bytes::from(format!("{event}\n"))), None))
                }
                Interruption::Silence => std::future::pending().await,
            },
            chunk = response.chunk() => {
                let chunk = chunk.transpose()?;
                let ends_event = chunk.as_ref().map(|bytes| bytes.ends_with(b"\n")).ok();
                Some((chunk, ends_event.map(|ends| (response, interruptions, ends))))
            }
        }
    });
    Body::from_stream(chunks)
}

fn status(code: u16) -> Value {
    let reason = match code {
        401 => "Unauthorized",
        403 => "Forbidden",
        404 => "NotFound",
        409 => "Conflict",
        410 => "Expired",
        429 => "TooManyRequests",
        _ => "InternalError",
    };
    json!({
        "apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Failure",
        "code": code, "reason": reason, "message": REFUSAL,
    })
}
