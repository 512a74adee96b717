//! `/healthz`, `/readyz` and `/metrics`.

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};

use super::leadership::Leadership;
use crate::metrics::METRICS;

type Leaderships = State<Arc<[Arc<Leadership>]>>;

pub fn router(leaderships: Arc<[Arc<Leadership>]>) -> Router {
    // A task that dies ends the process, so one that answers at all is alive.
    let alive = get(async || "ok\n");
    Router::new()
        .route("/healthz", alive)
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
        .with_state(leaderships)
}

async fn ready(State(leaderships): Leaderships) -> impl IntoResponse {
    let all: Vec<_> = leaderships.iter().map(|leadership| (leadership.family, leadership.readiness())).collect();
    let status = if all.iter().all(|(_, readiness)| readiness.is_ok()) {
        StatusCode::OK
    } else {
        StatusCode::SERVICE_UNAVAILABLE
    };
    (status, all.iter().map(|(family, Ok(words) | Err(words))| format!("{family}: {words}\n")).collect::<String>())
}

async fn metrics(State(leaderships): Leaderships) -> impl IntoResponse {
    for leadership in leaderships.iter() {
        METRICS.leader.get_or_create(&[("family", leadership.family)]).set(leadership.leading_until().is_some().into());
    }
    let format = [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    METRICS.text().map(|text| (format, text)).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
