//! Apache Kafka.

mod acl;
mod acl_import;
mod acl_target;
mod batch;
mod client;
mod login;
mod provider;
mod quota;
mod scram_user;
mod targets;
mod topic;
mod words;

use crate::engine::Family;

pub fn family() -> Family {
    Family::of::<provider::KafkaProvider>()
        .importable::<acl::KafkaAcl>()
        .importable::<topic::KafkaTopic>()
        .importable::<quota::KafkaQuota>()
        .importable::<scram_user::KafkaScramUser>()
        .done()
}
