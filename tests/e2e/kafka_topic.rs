use std::collections::BTreeSet;

use testbed::{gate::Gate, kafka::Kafka};

use crate::support::*;

fn describe(kafka: &Kafka, topic: &str) -> String {
    kafka.tool("kafka-topics", &["--describe", "--topic", topic]).unwrap_or_default()
}

fn topics(arguments: &str) -> String {
    kafka().tool("kafka-topics", &arguments.split(' ').collect::<Vec<_>>()).unwrap()
}

fn set_config(topic: &str, config: &str) {
    kafka().tool("kafka-configs", &["--alter", "--topic", topic, "--add-config", config]).unwrap();
}

/// The replicas of each partition, as `kafka-topics` lists them.
fn replicas(description: &str) -> Vec<Vec<&str>> {
    let lists = description.lines().filter_map(|line| line.split("Replicas: ").nth(1)?.split_whitespace().next());
    lists.map(|list| list.split(',').collect()).collect()
}

#[test]
fn a_topic_is_created_grown_configured_repaired_and_never_shrunk_or_replaced() {
    let team = Team::with_kafka("topic-life");
    let config = json!({"min.cleanable.dirty.ratio": 1, "preallocate": "TRUE", "cleanup.policy": "compact, delete", "retention.bytes": i64::MAX});
    let remote =
        team.reach(TOPIC, "life", json!({"partitions": 2, "config": config}), "InSync")["status"]["remote"].take();
    let described = describe(kafka(), "life");
    let id = format!("TopicId: {}", remote["topicId"].as_str().unwrap());
    for words in
        [&id, "PartitionCount: 2", "dirty.ratio=1.0", "preallocate=true", "retention.bytes=9223372036854775807"]
    {
        assert!(described.contains(words), "{words}: {described}");
    }
    assert_eq!(team.bed.log().matches("objects=\"KafkaTopic topic-life/life\"").count(), 1);

    set_config("life", "segment.ms=600000,retention.bytes=1");
    team.until("the repair", || team.events().contains("config.retention.bytes: 1 ->"));
    team.edit(TOPIC, "life", json!({"partitions": 3, "config": {"preallocate": null, "retention.ms": 1000}}));
    team.wait(TOPIC, "life", "InSync");
    let described = describe(kafka(), "life");
    for words in [&id, "PartitionCount: 3", "segment.ms=600000", "retention.ms=1000", "retention.bytes=922"] {
        assert!(described.contains(words) && !described.contains("preallocate"), "{words}: {described}");
    }

    team.edit(TOPIC, "life", json!({"partitions": 1}));
    team.wait_saying(TOPIC, "life", "ImmutableField", "partitions: 3 -> 1");
    team.edit(TOPIC, "life", json!({"partitions": 3, "config": {"retention.mss": 1}}));
    team.wait_saying(TOPIC, "life", "Rejected", "retention.mss");
    team.edit(TOPIC, "life", json!({"replicationFactor": 2, "config": {"retention.mss": null}}));
    team.wait_saying(TOPIC, "life", "Rejected", "1 are up");
    team.delete(TOPIC, "life");
    assert!(describe(kafka(), "life").contains(&id));
}

#[test]
fn a_topic_is_observed_adopted_and_deleted_by_its_id_alone() {
    let team = Team::with_kafka("topic-ids");
    topics("--create --topic Held_1 --partitions 4 --config retention.ms=5");
    let seen = team.reach(
        TOPIC,
        "watcher",
        json!({"name": "Held_1", "partitions": 5, "managementPolicy": "Observe"}),
        "Drifted",
    );
    let remote = with(seen["status"]["remote"].clone(), json!({"topicId": null}));
    assert_eq!(
        remote,
        json!({"name": "Held_1", "partitions": 4, "replicationFactor": 1, "config": {"retention.ms": "5"}})
    );

    let spec = json!({"name": "Held_1", "deletionPolicy": "Delete"});
    team.reach(TOPIC, "holder", spec.clone(), "AlreadyExists");
    team.reach(TOPIC, "holder", with(spec.clone(), json!({"adopt": true, "suspend": false})), "InSync");
    team.reach(TOPIC, "rival", spec.clone(), "Conflict");
    team.delete(TOPIC, "rival");
    team.edit(TOPIC, "holder", json!({"suspend": true}));
    team.until("the suspension", || team.get(TOPIC, "holder")["status"].to_string().contains("Suspended"));
    topics("--delete --topic Held_1");
    topics("--create --topic Held_1");
    team.begin_delete(TOPIC, "holder");
    team.edit(TOPIC, "holder", json!({"suspend": false}));
    team.gone(TOPIC, "holder");
    assert!(topics("--list").contains("Held_1"));

    team.reach(TOPIC, "holder", with(spec, json!({"adopt": true})), "InSync");
    team.delete(TOPIC, "holder");
    assert!(!topics("--list").contains("Held_1"));
}

#[test]
fn many_topics_share_their_requests_and_a_bad_one_holds_up_none() {
    let (team, gate) = (Team::on(Bed::idle(), "topic-batch"), Gate::to(kafka().ports.plaintext).unwrap());
    let provider = with(providers::kafka("default", gate.port), json!({"spec": {"driftInterval": "1h"}}));
    let spec =
        |n| json!({"config": {"retention.ms": if n == 7 { "soon" } else { "1000" }}, "deletionPolicy": "Delete"});
    let mut manifests: Vec<_> = (0..60).map(|n| team.manifest(TOPIC, &format!("batch-{n}"), spec(n))).collect();
    manifests.push(provider);
    team.apply_all(&manifests);
    team.bed.start(&[]);
    (0..60).for_each(|n| drop(team.wait(TOPIC, &format!("batch-{n}"), if n == 7 { "Rejected" } else { "InSync" })));
    let [creates, describes] = [19, 32].map(|api| gate.kafka_requests(api));
    assert!(creates == 1 && describes <= 8, "{creates} {describes}");
    assert_eq!(topics("--list").matches("batch-").count(), 59);
    team.cluster().kubectl(&["delete", "kafkatopics", "--all", "-n", team.name, "--timeout=90s"], "").unwrap();
    assert!(!topics("--list").contains("batch-"));
}

#[test]
fn replicas_are_added_over_racks_and_taken_away_and_reading_creates_nothing() {
    let team = Team::on(Bed::own(), "topic-moves");
    let kafka =
        Kafka::start(&["broker.rack=a", "auto.create.topics.enable=true", "broker.session.timeout.ms=30000"]).unwrap();
    let mut brokers = Vec::from([(2, "a"), (3, "b")].map(|(id, rack)| kafka.add_broker(id, rack).unwrap()));
    team.apply_all(&[providers::kafka("default", kafka.ports.plaintext)]);
    team.reach(TOPIC, "absent", json!({"managementPolicy": "Observe"}), "Drifted");
    let id = team.reach(TOPIC, "moved", json!({"partitions": 6, "replicationFactor": 1}), "InSync")["status"]["remote"]
        ["topicId"]
        .take();
    let first = describe(&kafka, "moved");
    for factor in [2, 3, 2] {
        team.edit(TOPIC, "moved", json!({"replicationFactor": factor}));
        let remote = team.wait(TOPIC, "moved", "InSync")["status"]["remote"].take();
        assert_eq!((&remote["topicId"], &remote["replicationFactor"]), (&id, &json!(factor)));
        let now = describe(&kafka, "moved");
        assert!(!now.contains("Adding") && replicas(&now).len() == 6, "{now}");
        for (now, first) in replicas(&now).into_iter().zip(replicas(&first)) {
            assert!(BTreeSet::from_iter(&now).len() == factor && now[0] == first[0] && now.contains(&"3"), "{now:?}");
        }
        assert!(["1", "2"].iter().all(|id| replicas(&now).iter().any(|list| list.contains(id))), "{now}");
    }
    team.until("the events", || ["OperationStarted", "OperationSucceeded"].iter().all(|it| team.events().contains(it)));
    assert_eq!(kafka.tool("kafka-topics", &["--list"]).unwrap().trim(), "moved");

    // A broker that is lost is listed for some seconds more, and a move to it never ends.
    team.reach(TOPIC, "stalled", json!({"partitions": 1, "replicationFactor": 1}), "InSync");
    let home = replicas(&describe(&kafka, "stalled"))[0][0].to_owned();
    drop(brokers.remove(usize::from(home == "2")));
    for name in ["moved", "stalled"] {
        team.edit(TOPIC, name, json!({"replicationFactor": 3, "config": {"min.insync.replicas": 3}}));
    }
    let is_moving = |name| !team.get(TOPIC, name)["status"]["operation"].is_null();
    team.until("the moves", || is_moving("stalled"));
    team.edit(TOPIC, "stalled", json!({"config": {"retention.ms": 7}}));
    team.until("the config", || describe(&kafka, "stalled").contains("retention.ms=7"));
    assert!(is_moving("stalled") && !describe(&kafka, "stalled").contains("min.insync.replicas=3"));
    team.edit(TOPIC, "stalled", json!({"replicationFactor": 1, "config": null}));
    team.wait(TOPIC, "stalled", "InSync");
    assert_eq!(replicas(&describe(&kafka, "stalled")), [[home]]);
    team.edit(TOPIC, "moved", json!({"deletionPolicy": "Delete"}));
    team.delete(TOPIC, "moved");
    assert_eq!(kafka.tool("kafka-topics", &["--list"]).unwrap().trim(), "stalled");
}

#[test]
fn prefixes_bind_topics_quotas_and_users() {
    let team = Team::on(Bed::own(), "prefixes");
    let access = json!({"spec": {"access": [{"namespaces": [team.name], "resourcePrefixes": ["shop."]}]}});
    team.apply_all(&[with(providers::kafka("default", kafka().ports.plaintext), access)]);
    team.store_password("login", "prefixed");
    let quota = |entity| with(entity, json!({"producerByteRate": 1}));
    for (n, (kind, spec, reason)) in [
        (TOPIC, json!({"name": "shop.orders"}), "InSync"),
        (TOPIC, json!({}), "NotPermitted"),
        (QUOTA, quota(json!({"user": "shop.app", "defaultClientId": true})), "InSync"),
        (QUOTA, quota(json!({"user": "admin", "clientId": "shop.app"})), "NotPermitted"),
        (QUOTA, quota(json!({"clientId": "shop.app"})), "NotPermitted"),
        (QUOTA, quota(json!({"defaultUser": true})), "NotPermitted"),
        (USER, scram_user("shop.app"), "InSync"),
        (USER, with(scram_user("admin"), json!({"adopt": true})), "NotPermitted"),
    ]
    .into_iter()
    .enumerate()
    {
        team.reach(kind, &format!("case-{n}"), spec, reason);
    }
}
