//! Recorded errors and operations, of all kinds. Moorline goes by their words; this goes by their codes.

use reqwest::StatusCode;
use serde_json::Value;

use super::recording::{Recording, is_operation};
use crate::{
    api::Reason,
    engine::resources::Progress,
    google::{
        catalogue::{
            descriptor::Shape,
            operations::{classify, classify_creation, progress},
        },
        client::failure,
    },
    json,
};

fn expected(status: u16, error: &Value) -> &'static [Reason] {
    let first = &error["errors"][0];
    let code = first["reason"].as_str().or(first["code"].as_str()).or(error["status"].as_str()).unwrap_or_default();
    match (status, code) {
        (_, "resourceInUseByAnotherResource" | "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE") => &[Reason::InUse],
        (_, "resourceNotReady" | "RESOURCE_NOT_READY" | "operationInProgress") | (412 | 429 | 500.., _) => {
            &[Reason::Retrying]
        }
        (409, "alreadyExists" | "ALREADY_EXISTS" | "duplicate") => &[Reason::AlreadyExists],
        (404, _) => &[Reason::DependencyMissing],
        (403, _) => &[Reason::PermissionDenied],
        // The code does not say whether the state will pass.
        (_, "FAILED_PRECONDITION" | "failedPrecondition") => &[Reason::Rejected, Reason::Retrying],
        (200, _) => &[Reason::OperationFailed],
        _ => &[Reason::Rejected],
    }
}

#[test]
#[cfg_attr(not(google_data), ignore = "MOORLINE_GOOGLE_DATA is not set")]
fn recorded_errors_and_operations_are_classed_rightly() {
    let (mut errors, mut operations, mut faults) = (0, 0, Vec::new());
    for recording in Recording::all() {
        for exchange in &recording.exchanges {
            let (answer, error) = (&exchange.response, &exchange.response["error"]);
            let problem = if !exchange.is_success() && error["message"].is_string() {
                errors += 1;
                let failure = failure(StatusCode::from_u16(exchange.status).unwrap(), error);
                let failure = if exchange.method == "POST" { classify_creation(failure) } else { failure };
                classify(failure).problem().clone()
            } else if is_operation(answer) {
                operations += 1;
                let shape = if answer["status"].is_string() { Shape::Status } else { Shape::LongRunning };
                let is_done = answer["done"] == true || ["DONE", "done"].contains(&json::text(answer, "status"));
                match (progress(shape, answer), is_done, error.is_null()) {
                    (Progress::Failed(problem), true, false) => problem,
                    (Progress::Running, false, _) | (Progress::Succeeded, true, true) => continue,
                    _ => panic!("{}: {answer}", recording.name),
                }
            } else {
                continue;
            };
            if !expected(exchange.status, error).contains(&problem.reason) {
                faults.push(format!("{}: {:?} for {error}", recording.name, problem.reason));
            }
        }
    }
    println!("{errors} errors, {operations} operations");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(errors >= 100 && operations >= 100, "only {errors} errors and {operations} operations");
}
