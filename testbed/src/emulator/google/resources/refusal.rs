//! Errors, and the envelopes that the services put them in.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::emulator::Reply;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Envelope {
    #[default]
    Status,
    Reasons,
    Both,
}

#[derive(Clone)]
pub struct Refusal {
    pub code: u16,
    status: &'static str,
    reason: &'static str,
    pub message: String,
    details: Option<Value>,
}

/// The HTTP status, the name and number in gRPC, and the reason in the older APIs. The usual one for a status is first.
const ERRORS: [(u16, &str, u8, &str); 11] = [
    (500, "INTERNAL", 13, "internalError"),
    (400, "INVALID_ARGUMENT", 3, "invalid"),
    (400, "FAILED_PRECONDITION", 9, "failedPrecondition"),
    (403, "PERMISSION_DENIED", 7, "forbidden"),
    (404, "NOT_FOUND", 5, "notFound"),
    (409, "ABORTED", 10, "conflict"),
    (409, "ALREADY_EXISTS", 6, "alreadyExists"),
    (412, "FAILED_PRECONDITION", 9, "conditionNotMet"),
    (429, "RESOURCE_EXHAUSTED", 8, "quotaExceeded"),
    (501, "UNIMPLEMENTED", 12, "notImplemented"),
    (503, "UNAVAILABLE", 14, "internalError"),
];

impl Refusal {
    fn new(row: Option<&(u16, &'static str, u8, &'static str)>, message: String) -> Self {
        let (code, status, _, reason) = *row.unwrap_or(&ERRORS[0]);
        Self { code, status, reason, message, details: None }
    }

    fn with_status(status: &str, message: impl Into<String>) -> Self {
        Self::new(ERRORS.iter().find(|row| row.1 == status), message.into())
    }

    pub fn with_code(code: u16, message: impl Into<String>) -> Self {
        Self::new(ERRORS.iter().find(|row| row.0 == code), message.into())
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::with_code(400, message)
    }

    pub fn invalid_field(field: &str, why: impl AsRef<str>) -> Self {
        Self::invalid(format!("Invalid value for field '{field}': {}", why.as_ref()))
    }

    pub fn precondition(message: impl Into<String>) -> Self {
        Self::with_status("FAILED_PRECONDITION", message)
    }

    pub fn denied(message: impl Into<String>) -> Self {
        Self::with_code(403, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::with_code(404, message)
    }

    pub fn exists(message: impl Into<String>) -> Self {
        Self::with_status("ALREADY_EXISTS", message)
    }

    pub fn unserved(method: &str) -> Self {
        Self::with_code(501, format!("The emulator does not serve {method}."))
    }

    pub fn because(self, reason: &'static str) -> Self {
        Self { reason, ..self }
    }

    pub fn with_details(self, details: Value) -> Self {
        Self { details: Some(details), ..self }
    }

    pub fn grpc_code(&self) -> u8 {
        ERRORS.iter().find(|row| row.1 == self.status).map_or(13, |row| row.2)
    }

    /// The reason as an operation of Compute or Cloud SQL spells it.
    pub fn operation_code(&self) -> String {
        let spell = |letter: char| [letter.is_uppercase().then_some('_'), Some(letter.to_ascii_uppercase())];
        match self.reason {
            "invalid" => "INVALID_USAGE".into(),
            "notFound" => "RESOURCE_NOT_FOUND".into(),
            reason => reason.chars().flat_map(spell).flatten().collect(),
        }
    }

    pub fn reply(self, envelope: Envelope) -> Reply {
        let mut error = json!({"code": self.code, "message": self.message});
        if !matches!(envelope, Envelope::Reasons) {
            error["status"] = json!(self.status);
        }
        if !matches!(envelope, Envelope::Status) {
            error["errors"] = json!([{"domain": "global", "reason": self.reason, "message": self.message}]);
        }
        if let Some(details) = self.details {
            error["details"] = details;
        }
        Reply::new(self.code, json!({"error": error}))
    }
}

/// Refuses a field's value unless `holds`.
pub fn require(holds: bool, field: &str, why: impl AsRef<str>) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::invalid_field(field, why)) }
}
