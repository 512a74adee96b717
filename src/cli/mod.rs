//! The command line.

mod crds;
mod logs;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::operator;

/// Keeps Google Cloud, Apache Kafka and Control Plane resources as their Kubernetes manifests declare them.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the operator, until SIGTERM or Ctrl-C
    #[command(after_help = "Example:\n  moorline run --namespace moorline-system --log-format json")]
    Run {
        #[command(flatten)]
        options: Box<operator::Options>,
        #[command(flatten)]
        logs: logs::Options,
    },
    /// Print the CustomResourceDefinitions as YAML
    #[command(after_help = "Example:\n  moorline crds | kubectl apply --server-side -f -")]
    Crds,
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run { options, logs } => {
            logs.install();
            operator::run(*options).map_err(|error| tracing::error!("{error}"))
        }
        Command::Crds => crds::print().map_err(|error| eprintln!("error: {error}")),
    };
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
