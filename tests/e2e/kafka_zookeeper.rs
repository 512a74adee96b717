//! Kafka under ZooKeeper, where only the controller takes some requests.

use testbed::zookeeper::ZooKeeperKafka;

use crate::support::*;

fn address(port: u16) -> String {
    format!("127.0.0.1:{port}")
}

/// The provider lists one broker, which is not the controller.
fn on_zookeeper(name: &'static str) -> (ZooKeeperKafka, Team) {
    let (kafka, team) = (ZooKeeperKafka::start().unwrap(), Team::alone(name));
    team.apply_all(&[providers::kafka("default", kafka.ports[(kafka.controller().unwrap() + 1) % 3])]);
    (kafka, team)
}

fn of_each_kind(name: &str) -> [(&'static str, Value); 4] {
    [
        (ACL, acl(name, name)),
        (TOPIC, json!({"partitions": 1, "replicationFactor": 1, "deletionPolicy": "Delete"})),
        ("KafkaQuota", json!({"user": name, "producerByteRate": 1024})),
        ("KafkaScramUser", scram_user(name)),
    ]
}

#[test]
#[ignore = "starts three old brokers; .ci/run runs it"]
fn all_four_kinds_work_while_the_controller_moves() {
    let (mut kafka, team) = on_zookeeper("zookeeper-kinds");
    team.edit("KafkaProvider", "default", json!({"allowedBrokers": kafka.ports.map(address)}));
    team.store_password("login", "made-up-12345");
    of_each_kind("before").into_iter().for_each(|(kind, spec)| drop(team.reach(kind, "before", spec, "InSync")));
    std::thread::scope(|scope| {
        scope.spawn(|| kafka.move_controller().unwrap());
        of_each_kind("meanwhile").into_iter().for_each(|(kind, spec)| team.apply(kind, "meanwhile", spec));
    });
    of_each_kind("meanwhile").iter().for_each(|(kind, _)| drop(team.wait(kind, "meanwhile", "InSync")));
    team.edit(TOPIC, "before", json!({"partitions": 2, "replicationFactor": 3, "config": {"retention.ms": 1000}}));
    team.wait(TOPIC, "before", "InSync");
    let described = kafka.tool("kafka-topics", &["--describe", "--topic", "before"]).unwrap();
    ["PartitionCount: 2", "ReplicationFactor: 3", "retention.ms=1000"]
        .iter()
        .for_each(|it| assert_contains(&described, it));
    of_each_kind("before").iter().for_each(|(kind, _)| team.delete(kind, "before"));
    assert_eq!(Vec::from_iter(kafka.acls().unwrap()), ["ALLOW User:meanwhile * WRITE TOPIC LITERAL meanwhile"]);
    assert_eq!(kafka.tool("kafka-topics", &["--list"]).unwrap().trim(), "meanwhile");
    let users = kafka.tool("kafka-configs", &["--describe", "--entity-type", "users"]).unwrap();
    ["producer_byte_rate=1024", "SCRAM-SHA-512"].iter().for_each(|words| assert_contains(&users, words));
    assert_lacks(&users, "before");
}

#[test]
#[ignore = "starts three old brokers; .ci/run runs it"]
fn a_controller_that_is_not_listed_is_named_and_used_only_once_it_is() {
    let (kafka, team) = on_zookeeper("zookeeper-allowed");
    let controller = kafka.ports[kafka.controller().unwrap()];
    team.apply(TOPIC, "orders", json!({}));
    team.wait_saying(TOPIC, "orders", "Retrying", &format!("that is {}", address(controller)));
    // Under another name than the one that it advertises.
    let servers = kafka.ports.map(|port| format!("localhost:{port}"));
    team.edit("KafkaProvider", "default", json!({"bootstrapServers": servers}));
    team.wait(TOPIC, "orders", "InSync");
    assert_eq!(kafka.tool("kafka-topics", &["--list"]).unwrap().trim(), "orders");
}
