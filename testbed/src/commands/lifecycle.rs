//! `up` and `down`: they start and stop the process that owns the testbed.

use std::{
    fs::{self, File},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, Stdio},
    thread::sleep,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use rustix::process::{Pid, Signal, kill_process};
use testbed::{repository, tools, wait_for};

use super::{Profile, build_operator};

#[derive(Args)]
pub struct Parts {
    pub binary: PathBuf,
    #[arg(long)]
    pub no_operator: bool,
    #[arg(long)]
    pub no_kafka: bool,
}

pub fn state(name: &str) -> PathBuf {
    repository().join("target/testbed").join(name)
}

/// Installs and builds what the testbed runs. Without Kafka it says why, and the rest goes on.
pub fn prepare(no_operator: bool) -> Result<Parts> {
    for program in ["kube-apiserver", "kube-controller-manager", "etcd", "kubectl"] {
        tools::kubernetes(program)?;
    }
    tools::helm()?;
    let no_kafka = tools::kafka().inspect_err(|error| eprintln!("{error}. Going on without Kafka.")).is_err();
    Ok(Parts { binary: build_operator(Profile::Debug)?, no_operator, no_kafka })
}

pub fn up(no_operator: bool) -> Result<()> {
    start(&prepare(no_operator)?, Stdio::null())?;
    println!("{}", usage());
    Ok(())
}

pub fn usage() -> String {
    format!(
        "The testbed is up. To use it, and to stop it:\n\n  . {}\n  kubectl get moorline -A\n  cargo testbed down",
        state("env").display()
    )
}

/// With a pipe as `lifeline`, the testbed also stops when the returned end of it is closed.
pub fn start(parts: &Parts, lifeline: Stdio) -> Result<Option<std::process::ChildStdin>> {
    down()?;
    fs::create_dir_all(state("bin"))?;
    let log = File::create(state("testbed.log"))?;
    let mut serve = Command::new(std::env::current_exe()?);
    serve.arg("serve").arg(&parts.binary);
    serve.args(parts.no_operator.then_some("--no-operator")).args(parts.no_kafka.then_some("--no-kafka"));
    let mut owner = serve.stdin(lifeline).stdout(log.try_clone()?).stderr(log).process_group(0).spawn()?;
    // Each step of the owner's start has its own time limit.
    tools::with_progress("Starting the testbed", || {
        while !state("env").exists() {
            if owner.try_wait()?.is_some() {
                bail!(
                    "the testbed did not start: {}",
                    fs::read_to_string(state("testbed.log"))?.trim_start_matches("error: ")
                );
            }
            sleep(Duration::from_millis(50));
        }
        Ok(owner.stdin.take())
    })
}

pub fn down() -> Result<()> {
    // The owner holds a lock on this file while it lives, so the id in it cannot be that of another process.
    if let Ok(owner) = File::open(state("owner.pid"))
        && owner.try_lock().is_err()
    {
        let pid = Pid::from_raw(fs::read_to_string(state("owner.pid"))?.parse()?).context("owner.pid holds no id")?;
        kill_process(pid, Signal::TERM)?;
        wait_for("the testbed to stop", || {
            ensure!(owner.try_lock().is_ok(), "it is still running");
            Ok(())
        })?;
    }
    if state("").exists() {
        fs::remove_dir_all(state(""))?;
    }
    Ok(())
}
