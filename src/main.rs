//! Moorline keeps Google Cloud, Apache Kafka and Control Plane resources as their Kubernetes manifests declare them.
//!
//! Imports point one way: `cli` → `operator` → the families → `net` → `engine` → `metrics` → `api`.

mod api;
mod cli;
mod cpln;
mod engine;
mod google;
mod kafka;
mod metrics;
mod net;
mod operator;

fn main() -> std::process::ExitCode {
    cli::main()
}
