//! The operator as a process, on a real API server and real Kafka, with Google and Control Plane emulated.

mod api_gate;
mod chart;
mod cli;
mod composer;
mod compute;
mod cpln;
mod failover;
mod fault_support;
mod gitops;
mod google_provider;
mod iam;
mod kafka_acl;
mod kafka_oauth;
mod kafka_provider;
mod kafka_quota;
mod kafka_topic;
mod kafka_user;
mod observability;
mod outputs;
mod peers;
mod process;
mod refusals;
mod spanner;
mod support;
mod unreadable;
mod watches;
