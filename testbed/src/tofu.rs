//! OpenTofu with the real Google provider, pointed at the emulator.

use std::{path::PathBuf, process::Command};

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    emulator::{Emulator, Google},
    operator::confinement,
    process::{Scratch, output},
    tools,
};

pub struct Tofu {
    prefix: PathBuf,
    folder: Scratch,
    environment: Vec<(&'static str, String)>,
}

impl Tofu {
    pub fn new(google: &Emulator<Google>, project: &str) -> Result<Self> {
        let prefix = tools::conda("opentofu-google-7.33", &["opentofu", "terraform-provider-google=7.33"])?;
        let tofu = Self { folder: Scratch::new()?, environment: confinement(google), prefix };
        // The package's folders spell out the address that the provider is installed under.
        let host = std::fs::read_dir(tofu.prefix.join("plugins"))?.flatten().map(|entry| entry.file_name()).min();
        let source = format!("{}/hashicorp/google", host.unwrap_or_default().display());
        let mut provider = json!({
            "project": project,
            "region": "us-central1",
            "access_token": google.token,
            "add_terraform_attribution_label": false,
        });
        let in_v1 = [
            "spanner",
            "composer",
            "resource_manager",
            "pubsub",
            "kms",
            "iam",
            "iam_beta",
            "clouddeploy",
            "secret_manager",
            "cloud_functions",
            "artifact_registry",
            "cloud_billing",
        ];
        let others = [
            ("resource_manager_v3", "v3"),
            ("cloud_run_v2", "v2"),
            ("storage", "storage/v1"),
            ("compute", "compute/v1"),
        ];
        for (service, root) in in_v1.map(|service| (service, "v1")).into_iter().chain(others) {
            provider[format!("{service}_custom_endpoint")] = json!(format!("{}/{root}/", google.url()));
        }
        let settings = json!({
            "terraform": {"required_providers": {"google": {"source": source}}}, "provider": {"google": provider},
        });
        tofu.folder.write("provider.tf.json", settings.to_string())?;
        tofu.run(&json!({}), &["init", &format!("-plugin-dir={}", tofu.prefix.join("plugins").display())])?;
        Ok(tofu)
    }

    /// Runs a command on `configuration`, with the state that earlier ones left.
    pub fn run(&self, configuration: &Value, arguments: &[&str]) -> Result<String> {
        self.folder.write("main.tf.json", configuration.to_string())?;
        self.read(&[arguments, &["-no-color", "-input=false"]].concat())
    }

    /// Runs a command on the last configuration, as it is given.
    pub fn read(&self, arguments: &[&str]) -> Result<String> {
        let mut tofu = Command::new(self.prefix.join("bin/tofu"));
        tofu.env_clear().envs(self.environment.clone()).env("HOME", self.folder.path(""));
        output(tofu.current_dir(self.folder.path("")).args(arguments), "")
    }
}
