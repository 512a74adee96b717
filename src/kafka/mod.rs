//! Apache Kafka.

mod acl;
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
        .kind::<acl::KafkaAcl>()
        .kind::<topic::KafkaTopic>()
        .kind::<quota::KafkaQuota>()
        .kind::<scram_user::KafkaScramUser>()
        .done()
}
