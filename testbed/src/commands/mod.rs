pub mod bench;
pub mod chaos;
pub mod demo;
mod descriptors;
pub mod generate;
mod kind_pages;
pub mod lifecycle;
pub mod serve;

use std::{
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Release,
}

fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    // What `cargo run` set for this program would make build scripts that read it run again.
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_set_by_cargo_run(&name.to_string_lossy())) {
        cargo.env_remove(name);
    }
    cargo.current_dir(testbed::repository());
    cargo
}

/// Builds the operator, and returns its path.
pub fn build_operator(profile: Profile) -> Result<PathBuf> {
    let mut cargo = cargo();
    cargo.args(["build", "--locked", "--bin", "moorline", "--message-format=json-render-diagnostics"]);
    cargo.args(match profile {
        // With this program among the targets, the dependencies have the features that they were just built with.
        Profile::Debug => &["--example=testbed"][..],
        Profile::Release => &["--release", "--package=moorline"],
    });
    let built = cargo.stderr(Stdio::inherit()).output()?;
    ensure!(built.status.success(), "the operator did not build");
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>().flatten();
    let messages = messages.filter(|message| message["target"]["name"] == "moorline");
    messages
        .filter_map(|message| message["executable"].as_str().map(PathBuf::from))
        .last()
        .context("cargo built no program")
}

fn is_set_by_cargo_run(name: &str) -> bool {
    name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
}
