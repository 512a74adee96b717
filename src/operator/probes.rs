//! `/healthz`, `/readyz` and `/metrics`.

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};

use super::standing::Standing;
use crate::metrics::METRICS;

type Standings = State<Arc<[Arc<Standing>]>>;

pub fn router(standings: Arc<[Arc<Standing>]>) -> Router {
    // A task that dies ends the process, so one that answers at all is alive.
    let alive = get(async || "ok\n");
    Router::new()
        .route("/healthz", alive)
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
        .with_state(standings)
}

async fn ready(State(standings): Standings) -> impl IntoResponse {
    let all: Vec<_> = standings.iter().map(|standing| (standing.family, standing.readiness())).collect();
    let status = if all.iter().all(|(_, readiness)| readiness.is_ok()) {
        StatusCode::OK
    } else {
        StatusCode::SERVICE_UNAVAILABLE
    };
    (status, all.iter().map(|(family, Ok(words) | Err(words))| format!("{family}: {words}\n")).collect::<String>())
}

async fn metrics(State(standings): Standings) -> impl IntoResponse {
    for standing in standings.iter() {
        METRICS.leader.get_or_create(&[("family", standing.family)]).set(standing.leading_until().is_some().into());
    }
    let format = [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    METRICS.text().map(|text| (format, text)).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
