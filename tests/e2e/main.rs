//! The operator as a process, on a real API server and real Kafka, with Google and Control Plane emulated.

mod chart;
mod composer;
mod cpln;
mod failover;
mod gitops;
mod google_provider;
mod kafka_acl;
mod kafka_provider;
mod observability;
mod peers;
mod process;
mod refusals;
mod spanner;
mod support;
