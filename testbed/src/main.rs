mod commands;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use commands::{bench, chaos, demo, generate, lifecycle};

/// A local cluster, Kafka and emulators to run Moorline against. It needs no root, Docker or cloud account.
#[derive(Parser)]
#[command(bin_name = "cargo testbed")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show Moorline at work, then clean up
    Demo {
        /// Leave everything running afterwards
        #[arg(long)]
        keep: bool,
    },
    /// Start the testbed in the background, replacing one that runs, and write target/testbed/env
    Up {
        /// Do not start the operator
        #[arg(long)]
        no_operator: bool,
    },
    /// Stop the testbed and discard its state
    Down,
    /// Measure a release build
    Bench(bench::Options),
    /// Churn objects while the operator, the servers and the services fail, then check the outcome
    Chaos(chaos::Options),
    /// Rewrite the files that are generated from the operator's schemas
    Generate {
        /// Change nothing, and fail if a file is out of date
        #[arg(long)]
        check: bool,
    },
    /// What `up` leaves running
    #[command(hide = true)]
    Serve(lifecycle::Parts),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Demo { keep } => demo::run(if keep { demo::Afterwards::Keep } else { demo::Afterwards::CleanUp }),
        Command::Up { no_operator } => lifecycle::up(no_operator),
        Command::Bench(options) => bench::run(&options),
        Command::Chaos(options) => chaos::run(&options),
        Command::Down => lifecycle::down(),
        Command::Generate { check } => generate::run(if check { generate::Mode::Check } else { generate::Mode::Write }),
        Command::Serve(parts) => commands::serve::run(&parts),
    };
    outcome.map_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
