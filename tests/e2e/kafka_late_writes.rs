//! A broker that cannot reach the controller holds a write, and forwards it long after its client has given up.

use std::time::{Duration, Instant};

use testbed::{
    gate::{Gate, Passage},
    kafka::{Kafka, Quorum},
    process::free_port,
};

use crate::support::*;

/// Within the broker's 60 s, and past what the other families wait.
const HELD_FOR: Duration = Duration::from_secs(45);

#[test]
#[ignore = "waits out Kafka's whole settling time; .ci/run runs it"]
fn a_grant_that_lands_after_its_object_was_deleted_is_revoked() {
    let kafka = Kafka::start_with(&[], Quorum::Static).unwrap();
    let (gate, port) = (Gate::to(kafka.controller_port).unwrap(), free_port().unwrap());
    let _cut_off = kafka.add_broker_at(2, "a", port, gate.port).unwrap();
    let (team, front) = (Team::on(Bed::spare(), "late-writes"), Gate::to(port).unwrap());
    let log = team.cluster().scratch.path("moorline.log");
    *team.bed.operator() = Some(team.bed.launcher.start(&[], &log).unwrap());
    let servers = [front.port, kafka.ports.plaintext].map(|port| format!("127.0.0.1:{port}"));
    let spec = json!({"spec": {"bootstrapServers": servers, "requestTimeout": "5s"}});
    team.apply_all(&[with(providers::kafka("default", 0), spec)]);
    team.wait("KafkaProvider", "default", "InSync");

    gate.set(Passage::Shut);
    team.apply(ACL, "late", acl("late", "orders"));
    team.until("the broker to hold the write", || front.kafka_requests(30) == 1);
    let sent = Instant::now();
    team.begin_delete(ACL, "late");
    team.wait_saying(ACL, "late", "Deleting", "in case an earlier write lands late");
    team.until("the broker's time to pass", || sent.elapsed() > HELD_FOR);
    assert!(kafka.acls().unwrap().is_empty());
    gate.set(Passage::Open);
    team.until("the write to land", || !kafka.acls().unwrap().is_empty());

    team.gone(ACL, "late");
    assert!(kafka.acls().unwrap().is_empty());
}
