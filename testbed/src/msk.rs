//! A real broker that takes the tokens of Amazon MSK's IAM login.

use std::process::Command;

use anyhow::Result;

use crate::{
    emulator::AwsKeys,
    kafka::{Kafka, Quorum, Tuning},
    pki::random_token,
    process::{Scratch, output},
    tools,
};

/// The one that the validator expects.
pub const REGION: &str = "eu-west-1";

pub struct Msk {
    pub kafka: Kafka,
    /// The validator's classes, and a file for each access key.
    folder: Scratch,
}

impl Msk {
    pub fn start() -> Result<Self> {
        let (folder, aws) = (Scratch::new()?, tools::msk_libs()?.join("*"));
        let source = folder.write("MskValidator.java", include_str!("MskValidator.java"))?;
        let class_path = std::env::join_paths([&tools::kafka()?.libs.join("*"), &aws])?;
        output(Command::new(tools::javac()?).args(["--release", "17", "-cp"]).arg(class_path).arg(source), "")?;
        let validator = "listener.name.sasl.oauthbearer.sasl.server.callback.handler.class=MskValidator";
        let kafka = Kafka::launch(&[validator], Quorum::Dynamic, Tuning::QuickStart, vec![aws, folder.path("")])?;
        Ok(Self { kafka, folder })
    }

    /// Keys that log in as a super user.
    pub fn issue_keys(&self, session_token: Option<&str>) -> Result<AwsKeys> {
        let (id, secret) = (format!("AKIA{}", random_token().to_uppercase()), format!("{}+/", random_token()));
        self.folder.write(&id, format!("{secret}\n{}", session_token.unwrap_or_default()))?;
        Ok(AwsKeys { id, secret, session_token: session_token.map(Into::into) })
    }
}
