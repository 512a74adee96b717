//! Calls to the testbed's Google emulator, by someone other than Moorline.

use anyhow::{Result, ensure};
use reqwest::{
    StatusCode,
    blocking::{Client, Response},
};
use serde_json::Value;

use super::terminal::shell;

pub struct Google {
    http: Client,
    endpoint: String,
    token: String,
}

impl Google {
    pub fn find() -> Result<Self> {
        Ok(Self {
            http: Client::builder().no_proxy().build()?,
            endpoint: shell("printf %s \"$GOOGLE_ENDPOINT\"")?,
            token: shell("printf %s \"$TESTBED_TOKEN\"")?,
        })
    }

    /// `None` if it does not exist.
    pub fn get(&self, path: &str) -> Result<Option<Value>> {
        let response = self.http.get(format!("{}/{path}", self.endpoint)).bearer_auth(&self.token).send()?;
        (response.status() != StatusCode::NOT_FOUND).then(|| body(path, response)).transpose()
    }

    pub fn post(&self, path: &str, sent: &Value) -> Result<Value> {
        let request = self.http.post(format!("{}/{path}", self.endpoint)).body(sent.to_string());
        body(path, request.bearer_auth(&self.token).send()?)
    }
}

fn body(path: &str, response: Response) -> Result<Value> {
    let (status, text) = (response.status(), response.text()?);
    ensure!(status.is_success(), "{path}: {status}: {text}");
    Ok(serde_json::from_str(&text)?)
}
