//! AWS's token service. It checks who asks and the external id, but not the signature, which AWS's own SDK makes.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;
use serde_json::Value;

use super::{Reply, Request, Service, json::text};

#[derive(Clone)]
pub struct AwsKeys {
    pub id: String,
    pub secret: String,
    pub session_token: Option<String>,
}

pub struct Role {
    /// An access key id, or a web identity token.
    pub trusts: String,
    pub external_id: Option<String>,
    pub keys: AwsKeys,
}

#[derive(Default)]
pub struct Sts {
    /// By ARN.
    pub roles: HashMap<String, Role>,
}

impl Service for Sts {
    fn new(_: &str) -> Self {
        Self::default()
    }

    fn handle(&mut self, request: &Request) -> Reply {
        let action = text(&request.body, "Action");
        let caller = match action {
            "AssumeRole" => request.header("authorization").and_then(|it| it.split(['=', '/']).nth(1)),
            "AssumeRoleWithWebIdentity" => request.body["WebIdentityToken"].as_str(),
            _ => return Self::error(400, "No such action."),
        };
        let admits = |role: &&Role| {
            Some(role.trusts.as_str()) == caller && role.external_id.as_deref() == request.body["ExternalId"].as_str()
        };
        let Some(Role { keys, .. }) = self.roles.get(text(&request.body, "RoleArn")).filter(admits) else {
            // Real servers quote what they refuse.
            return Self::error(403, &format!("{} may not assume this role.", caller.unwrap_or_default()));
        };
        let credentials = format!(
            "<AccessKeyId>{}</AccessKeyId><SecretAccessKey>{}</SecretAccessKey><SessionToken>{}</SessionToken>\
             <Expiration>{:.0}</Expiration>",
            keys.id,
            keys.secret,
            keys.session_token.as_deref().unwrap_or_default(),
            Timestamp::now() + Duration::from_hours(1),
        );
        let result = format!("<{action}Result><Credentials>{credentials}</Credentials></{action}Result>");
        Reply::new(200, Value::String(format!("<{action}Response>{result}</{action}Response>")))
    }

    fn error(status: u16, message: &str) -> Reply {
        let code = match status {
            400 => "InvalidAction",
            403 => "AccessDenied",
            _ => "InternalFailure",
        };
        let error = format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>");
        Reply::new(status, Value::String(format!("<ErrorResponse>{error}</ErrorResponse>")))
    }
}
