//! Holds the answer for Kafka against what the real broker allows Kafka's own client.

use std::collections::BTreeSet;

use fastrand::Rng;
use testbed::kafka::Kafka;

use crate::support::*;

const USERS: [&str; 2] = ["alice", "checkout"];
/// The clients connect from here.
const HOST: &str = "127.0.0.1";
/// Each has names of its own, so that only the wildcards are shared.
const SCENES: usize = 10;
const NAMES: [&str; 3] = ["a", "ab", "abc"];
const OPERATIONS: [&str; 9] =
    ["ALL", "READ", "WRITE", "CREATE", "DELETE", "ALTER", "DESCRIBE", "DESCRIBE_CONFIGS", "ALTER_CONFIGS"];

fn random_acl(random: &mut Rng, operations: &[&str], resource: &str) -> String {
    let permission = random.choice(["ALLOW", "ALLOW", "ALLOW", "DENY"]).unwrap();
    let user = random.choice(["alice", "checkout", "*", "alice", "checkout", "Alice"]).unwrap();
    let host = random.choice(["*", "*", "*", HOST, "192.0.2.1"]).unwrap();
    format!("{permission} User:{user} {host} {} {resource}", random.choice(operations).unwrap())
}

fn random_acls(random: &mut Rng) -> Vec<String> {
    let mut acls = Vec::new();
    for kind in ["TOPIC", "GROUP"] {
        for scene in (0..SCENES).flat_map(|scene| [scene; 12]) {
            let pattern = random.choice(["LITERAL", "PREFIXED"]).unwrap();
            let name = random.choice(NAMES.iter().chain(&["", "b", "*"]).collect::<Vec<_>>()).unwrap();
            acls.push(random_acl(random, &OPERATIONS, &format!("{kind} {pattern} s{scene}.{name}")));
        }
        // A wildcard for All or Describe would decide every scene alike.
        let narrow = ["WRITE", "CREATE", "DELETE", "DESCRIBE_CONFIGS", "ALTER_CONFIGS"];
        acls.extend((0..4).map(|_| random_acl(random, &narrow, &format!("{kind} LITERAL *"))));
        acls.push(random_acl(random, &["ALL"], &format!("{kind} PREFIXED *")));
    }
    let creator = random.choice(USERS).unwrap();
    acls.push(format!("ALLOW User:{creator} * CREATE CLUSTER LITERAL kafka-cluster"));
    acls
}

/// The operations that `access` says a user has, as the broker spells them.
fn reported(rows: &[Value]) -> BTreeSet<String> {
    let allowed = rows.iter().flat_map(|row| row["allows"].as_array().unwrap());
    allowed.map(|it| it.as_str().unwrap().replace("Configs", "_Configs").to_uppercase()).collect()
}

/// `MOORLINE_ACL_SEED` chooses other ACLs.
#[test]
fn over_random_acls_the_answer_is_what_the_broker_allows_a_client_that_logs_in() {
    let seed = std::env::var("MOORLINE_ACL_SEED").map_or(1, |seed| seed.parse().unwrap());
    // Wildcards would let other tests' clients in, so the broker is this test's own.
    let kafka = Kafka::start(&["offsets.topic.num.partitions=1"]).unwrap();
    let team = Team::on(Bed::spare(), "access-broker");
    team.apply_all(&[providers::kafka("default", kafka.ports.plaintext)]);
    let acls = random_acls(&mut Rng::with_seed(seed));
    kafka.add_acls(&acls).unwrap();
    let names = || (0..SCENES).flat_map(|scene| NAMES.map(|name| format!("s{scene}.{name}")));
    let resources =
        Vec::from_iter(["TOPIC", "GROUP"].iter().flat_map(|kind| names().map(move |it| format!("{kind} {it}"))));
    let permitted = kafka.permitted(&USERS, &resources).unwrap();

    let (mut answers, mut overridden) = (BTreeSet::new(), 0);
    for (user, resource) in USERS.iter().flat_map(|user| resources.iter().map(move |it| (user, it))) {
        let line = format!("access --{} --principal User:{user} --host {HOST} -o json", resource.to_lowercase());
        let rows = team.admin().moorline(&line, &[]).exits(0).rows();
        overridden += rows.iter().filter(|row| row["effect"] == "Overridden").count();
        let start = format!("{user} {resource} ");
        let real: BTreeSet<_> = permitted.iter().filter_map(|it| it.strip_prefix(&start)).map(str::to_owned).collect();
        let mut ours = reported(&rows);
        // With no Describe, the broker lists nothing, and the client has no harmless way to try these.
        if !ours.contains("DESCRIBE") {
            ours.retain(|operation| !["READ", "WRITE", "DELETE"].contains(&operation.as_str()));
        }
        assert_eq!(ours, real, "seed {seed}: {line}\n{rows:#?}");
        answers.insert(real);
    }
    assert!(answers.len() >= 10 && overridden >= 10, "seed {seed} is too dull: {answers:?}, {overridden} overridden");
}

#[test]
fn delete_on_the_cluster_is_listed_for_a_topic_since_the_broker_then_deletes_it() {
    let (team, kafka) = (Team::alone("access-deletes"), Kafka::start(&[]).unwrap());
    team.apply_all(&[providers::kafka("default", kafka.ports.plaintext)]);
    team.reach(TOPIC, "orders", json!({"deletionPolicy": "Orphan"}), "InSync");
    team.delete(TOPIC, "orders");
    let acls =
        ["ALLOW User:* * DESCRIBE TOPIC LITERAL orders", "ALLOW User:alice * DELETE CLUSTER LITERAL kafka-cluster"];
    kafka.add_acls(&acls.map(str::to_owned)).unwrap();
    let deletes = |user| {
        let line = format!("access --topic orders --principal User:{user} -o json");
        let is_reported = reported(&team.admin().moorline(&line, &[]).exits(0).rows()).contains("DELETE");
        (is_reported, kafka.delete_topic(user, "orders").is_ok())
    };
    assert_eq!(["checkout", "alice"].map(deletes), [(false, false), (true, true)]);
}
