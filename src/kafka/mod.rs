//! Apache Kafka.

mod acl;
mod acl_target;
mod client;
mod provider;
mod words;

use crate::engine::Family;

pub fn family() -> Family {
    Family::of::<provider::KafkaProvider>().kind::<acl::KafkaAcl>().done()
}
