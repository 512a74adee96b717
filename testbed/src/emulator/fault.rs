use std::{io, time::Duration};

use axum::{
    body::Body,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use futures::stream;
use serde::Deserialize;
use tokio::time::sleep;

use super::{Reply, Request, Service};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    /// Strikes the requests whose method and path, joined by a space, contain this.
    pub on: String,
    pub times: u32,
    pub effect: Effect,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    /// The service refuses with this status and message.
    Error(u16, String),
    /// Something in between answers with this status and a web page.
    Garbage(u16),
    /// No answer comes.
    Hang,
    /// The request is carried out, and its reply breaks off.
    CutOff,
    /// The request is carried out, and its reply never ends.
    Endless,
    /// The caller gets a 504 at once, and the request is carried out after this many milliseconds.
    Late(u64),
    /// The request is carried out after this many milliseconds, and then answered.
    Slow(u64),
}

impl Fault {
    pub fn once(on: &str, effect: Effect) -> Self {
        Self { on: on.into(), times: 1, effect }
    }

    pub fn always(on: &str, effect: Effect) -> Self {
        Self { on: on.into(), times: u32::MAX, effect }
    }
}

/// The newest fault that matches comes first.
pub fn strike(faults: &mut Vec<Fault>, request: &Request) -> Option<Effect> {
    faults.retain(|fault| fault.times > 0);
    let line = format!("{} {}", request.method, request.path);
    let fault = faults.iter_mut().rfind(|fault| line.contains(&fault.on))?;
    fault.times -= 1;
    Some(fault.effect.clone())
}

impl Effect {
    pub async fn respond<S: Service>(self, carry_out: impl FnOnce() -> Reply + Send + 'static) -> Response {
        let after = |milliseconds, carry_out: Box<dyn FnOnce() -> Reply + Send>| {
            // In a task of its own, so that it happens even if the caller goes away.
            tokio::spawn(async move {
                sleep(Duration::from_millis(milliseconds)).await;
                carry_out()
            })
        };
        match self {
            Self::Error(status, message) => S::error(status, &message).into_response(),
            Self::Garbage(status) => {
                (StatusCode::from_u16(status).unwrap_or_default(), "<html>Something else</html>").into_response()
            }
            Self::Hang => std::future::pending().await,
            Self::CutOff => {
                carry_out();
                Body::from_stream(stream::iter([Ok("{\"cut"), Err(io::Error::other("cut off"))])).into_response()
            }
            Self::Endless => {
                carry_out();
                Body::from_stream(stream::repeat_with(|| Ok::<_, io::Error>(" ".repeat(1 << 16)))).into_response()
            }
            Self::Late(milliseconds) => {
                after(milliseconds, Box::new(carry_out));
                S::error(504, "The deadline passed before the call completed.").into_response()
            }
            Self::Slow(milliseconds) => after(milliseconds, Box::new(carry_out)).await.map_err(drop).into_response(),
        }
    }
}
