//! The requests that only the controller takes under ZooKeeper, and how to find it.

use kafka_protocol::{
    ResponseError,
    messages::{self, MetadataResponse},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{connection::Server, shape::Call};

pub trait ControllerCall: Call {
    /// Whether a broker that is not the controller has turned down all of it.
    fn went_astray(response: &Self::Response) -> bool;
}

macro_rules! controller_calls {
    ($($request:ident: |$response:ident| $answers:expr;)+) => {$(
        impl ControllerCall for messages::$request {
            fn went_astray($response: &Self::Response) -> bool {
                let answers = $answers;
                !answers.is_empty() && answers.iter().all(|it| it.error_code == ResponseError::NotController.code())
            }
        }
    )+};
}

controller_calls! {
    CreateTopicsRequest: |response| &response.topics;
    DeleteTopicsRequest: |response| &response.responses;
    CreatePartitionsRequest: |response| &response.results;
    AlterUserScramCredentialsRequest: |response| &response.results;
    AlterPartitionReassignmentsRequest: |response| [response];
    ListPartitionReassignmentsRequest: |response| [response];
}

pub fn address(metadata: &MetadataResponse) -> Option<Server> {
    let controller = metadata.brokers.iter().find(|broker| broker.node_id == metadata.controller_id)?;
    Some(Server::new(&controller.host, controller.port))
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[schemars(extend("maxLength" = 260, "x-kubernetes-validations" = [{
    "rule": r"self.matches(r'^(([*][.])?[A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$')",
    "message": "write one host:port in each item; the host may begin with *. for any one name in a domain",
}]))]
pub struct BrokerPattern(pub String);

impl BrokerPattern {
    pub fn matches(&self, broker: &Server) -> bool {
        let is_label = |label: &str| label.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it));
        let broker = broker.to_string();
        match (self.0.strip_prefix("*."), broker.split_once('.')) {
            (Some(domain), Some((label, rest))) => is_label(label) && rest.eq_ignore_ascii_case(domain),
            _ => broker.eq_ignore_ascii_case(&self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_allows_one_name_in_its_domain_on_its_port() {
        for (pattern, host, port, is_allowed) in [
            ("*.kafka.example:9093", "B-1.Kafka.example", 9093, true),
            ("*.kafka.example:9093", "b-1.kafka.example", 9092, false),
            ("*.kafka.example:9093", "a.b.kafka.example", 9093, false),
            ("*.kafka.example:9093", "kafka.example", 9093, false),
            ("*.kafka.example:9093", "evilkafka.example", 9093, false),
            ("*.kafka.example:9093", "evil:1/.kafka.example", 9093, false),
            ("b-1.example:9093", "b-1.example", 9093, true),
            ("[::1]:9093", "::1", 9093, true),
        ] {
            assert_eq!(BrokerPattern(pattern.into()).matches(&Server::new(host, port)), is_allowed, "{host}:{port}");
        }
    }
}
