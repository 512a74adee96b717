//! A token in a file that something else renews, such as a projected service account token.

use std::{
    fs::File,
    io::{self, Read},
};

use schemars::JsonSchema;
use secrecy::SecretString;
use serde::Deserialize;

use super::oauth::is_token;
use crate::{
    api::Reason,
    engine::{Problem, Result},
};

const LARGEST_TOKEN: usize = 64 << 10;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(extend("maxLength" = 1024, "x-kubernetes-validations" = [{
    "rule": "self.startsWith('/')",
    "message": "write the whole path, such as /var/run/secrets/kafka/token",
}]))]
pub struct TokenFile(String);

impl TokenFile {
    pub async fn read(&self) -> Result<SecretString> {
        let path = self.0.clone();
        let read = tokio::task::spawn_blocking(move || {
            // Opening a pipe would wait for good.
            if !std::fs::metadata(&path)?.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            io::read_to_string(File::open(path)?.take(LARGEST_TOKEN as u64 + 1))
        });
        let unusable = |why: String| Problem::new(Reason::ProviderNotReady, format!("tokenFile {} {why}", self.0));
        let text = read.await.unwrap_or_else(|error| Err(error.into())).map_err(|error| {
            unusable(format!("cannot be read: {error}. Mount it with the chart's extraVolumes and extraVolumeMounts."))
        })?;
        match text.trim_start_matches('\u{feff}').trim() {
            token if is_token(token) && text.len() <= LARGEST_TOKEN => Ok(token.into()),
            _ => Err(unusable(format!("must hold one token of at most {} KiB, with no spaces.", LARGEST_TOKEN >> 10))),
        }
    }
}
