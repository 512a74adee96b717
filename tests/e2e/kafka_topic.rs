use std::collections::BTreeSet;

use testbed::{gate::Gate, kafka::Kafka, process::Process};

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

/// Creates an object and a topic that bear the team's name. Returns the topic's id, as `kafka-topics` shows it.
#[track_caller]
fn create(team: &Team) -> String {
    let spec = yaml(
        "
        partitions: 2
        config:
          min.cleanable.dirty.ratio: 1
          preallocate: 'TRUE'
          cleanup.policy: compact, delete
          retention.bytes: 9223372036854775807
        ",
    );
    format!(
        "TopicId: {}",
        team.reach(TOPIC, team.name, spec, "InSync")["status"]["remote"]["topicId"].as_str().unwrap()
    )
}

#[test]
fn a_topic_is_created_in_one_write_however_kafka_spells_its_config() {
    let team = Team::with_kafka("topic-create");
    let id = create(&team);
    let described = describe(kafka(), team.name);
    for words in
        [&id, "PartitionCount: 2", "dirty.ratio=1.0", "preallocate=true", "retention.bytes=9223372036854775807"]
    {
        assert_contains(&described, words);
    }
    assert_eq!(team.bed.log().matches("objects=\"KafkaTopic topic-create/topic-create\"").count(), 1);
}

#[test]
fn a_drift_check_repairs_declared_config_and_leaves_the_rest() {
    let team = Team::checking_kafka_drift("topic-repair");
    create(&team);
    set_config(team.name, "segment.ms=600000,retention.bytes=1");
    team.until("the repair", || team.events().contains("config.retention.bytes: 1 ->"));
    let described = describe(kafka(), team.name);
    assert_contains(&described, "retention.bytes=922");
    assert_contains(&described, "segment.ms=600000");
}

#[test]
fn an_edit_grows_and_configures_a_topic_in_place_and_keeps_the_config_of_others() {
    let team = Team::with_kafka("topic-edit");
    let id = create(&team);
    set_config(team.name, "segment.ms=600000");
    team.edit(TOPIC, team.name, json!({"partitions": 3, "config": {"preallocate": null, "retention.ms": 1000}}));
    team.wait(TOPIC, team.name, "InSync");
    let described = describe(kafka(), team.name);
    for words in [&id, "PartitionCount: 3", "segment.ms=600000", "retention.ms=1000", "retention.bytes=922"] {
        assert_contains(&described, words);
    }
    assert_lacks(&described, "preallocate");
}

#[test]
fn a_change_that_kafka_cannot_make_is_named_and_replaces_no_topic() {
    let team = Team::with_kafka("topic-refused");
    let id = create(&team);
    for (change, reason, words) in [
        (json!({"partitions": 1}), "ImmutableField", "Set spec.partitions to 2 or more"),
        (json!({"partitions": 2, "config": {"retention.mss": 1}}), "Rejected", "retention.mss"),
        (json!({"replicationFactor": 2, "config": {"retention.mss": null}}), "Rejected", "1 are up"),
    ] {
        team.edit(TOPIC, team.name, change);
        team.wait_saying(TOPIC, team.name, reason, words);
    }
    assert_contains(&describe(kafka(), team.name), &id);
}

#[test]
fn deleting_the_object_leaves_the_topic_by_default() {
    let team = Team::with_kafka("topic-orphan");
    let id = create(&team);
    team.delete(TOPIC, team.name);
    assert_contains(&describe(kafka(), team.name), &id);
}

#[test]
fn observing_shows_a_topic_as_it_is() {
    let team = Team::with_kafka("topic-observe");
    topics("--create --topic Seen_1 --partitions 4 --config retention.ms=5");
    let spec = json!({"name": "Seen_1", "partitions": 5, "managementPolicy": "Observe"});
    let remote = team.reach(TOPIC, "watcher", spec, "Drifted")["status"]["remote"].take();
    assert_eq!(
        with(remote, json!({"topicId": null})),
        json!({"name": "Seen_1", "partitions": 4, "replicationFactor": 1, "config": {"retention.ms": "5"}})
    );
}

fn deletable(topic: &str) -> Value {
    json!({"name": topic, "deletionPolicy": "Delete"})
}

#[test]
fn a_topic_that_exists_becomes_the_objects_only_with_adopt() {
    let team = Team::with_kafka("topic-adopt");
    topics("--create --topic Adopted_1");
    team.reach(TOPIC, "holder", deletable("Adopted_1"), "AlreadyExists");
    team.reach(TOPIC, "holder", with(deletable("Adopted_1"), json!({"adopt": true})), "InSync");
    team.delete(TOPIC, "holder");
    assert_lacks(&topics("--list"), "Adopted_1");
}

#[test]
fn a_second_object_for_a_topic_conflicts_and_deletes_nothing() {
    let team = Team::with_kafka("topic-rival");
    team.reach(TOPIC, "holder", deletable("Wanted_1"), "InSync");
    team.reach(TOPIC, "rival", deletable("Wanted_1"), "Conflict");
    team.delete(TOPIC, "rival");
    assert_contains(&topics("--list"), "Wanted_1");
}

#[test]
fn a_topic_is_deleted_by_its_id_so_a_namesake_stays() {
    let team = Team::with_kafka("topic-namesake");
    topics("--create --topic Held_1");
    team.reach(TOPIC, "holder", with(deletable("Held_1"), json!({"adopt": true})), "InSync");
    team.edit(TOPIC, "holder", json!({"suspend": true}));
    team.until("the suspension", || team.get(TOPIC, "holder")["status"].to_string().contains("Suspended"));
    topics("--delete --topic Held_1");
    topics("--create --topic Held_1");
    team.begin_delete(TOPIC, "holder");
    team.edit(TOPIC, "holder", json!({"suspend": false}));
    team.gone(TOPIC, "holder");
    assert_contains(&topics("--list"), "Held_1");
}

#[test]
fn many_topics_share_their_requests_and_a_bad_one_holds_up_none() {
    let (team, gate) = (Team::on(Bed::spare(), "topic-batch"), Gate::to(kafka().ports.plaintext).unwrap());
    let provider = providers::kafka("default", gate.port);
    let spec =
        |n| json!({"config": {"retention.ms": if n == 7 { "soon" } else { "1000" }}, "deletionPolicy": "Delete"});
    let mut manifests: Vec<_> = (0..60).map(|n| team.manifest(TOPIC, &format!("batch-{n}"), spec(n))).collect();
    manifests.push(provider);
    team.apply_all(&manifests);
    team.bed.start(&[]);
    (0..60).for_each(|n| drop(team.wait(TOPIC, &format!("batch-{n}"), if n == 7 { "Rejected" } else { "InSync" })));
    let [creates, describes] = [19, 32].map(|api| gate.kafka_requests(api));
    assert_eq!(creates, 1, "create requests");
    assert!(describes <= 8, "{describes} requests to describe configs");
    assert_eq!(topics("--list").matches("batch-").count(), 59);
    team.cluster().kubectl(&["delete", "kafkatopics", "--all", "-n", team.name, "--timeout=90s"], "").unwrap();
    assert_lacks(&topics("--list"), "batch-");
}

#[test]
fn observing_creates_no_topic_though_the_broker_creates_those_that_are_asked_for() {
    let (kafka, team) = (Kafka::start(&["auto.create.topics.enable=true"]).unwrap(), Team::alone("topic-absent"));
    team.apply_all(&[providers::kafka("default", kafka.ports.plaintext)]);
    team.reach(TOPIC, "absent", json!({"managementPolicy": "Observe"}), "Drifted");
    team.reach(TOPIC, "made", json!({}), "InSync");
    assert_eq!(kafka.tool("kafka-topics", &["--list"]).unwrap().trim(), "made");
}

/// Brokers 1 and 2 are in one rack, and 3 is in another. The processes are those of 2 and 3.
fn on_three_brokers(name: &'static str) -> (Kafka, Vec<Process>, Team) {
    let kafka = Kafka::start(&["broker.rack=a", "broker.session.timeout.ms=30000"]).unwrap();
    let brokers = Vec::from([(2, "a"), (3, "b")].map(|(id, rack)| kafka.add_broker(id, rack).unwrap()));
    let team = Team::alone(name);
    team.apply_all(&[providers::kafka("default", kafka.ports.plaintext)]);
    (kafka, brokers, team)
}

#[test]
fn replicas_are_added_over_racks_and_taken_away() {
    let (kafka, _brokers, team) = on_three_brokers("topic-moves");
    let made = team.reach(TOPIC, "moved", json!({"partitions": 6, "replicationFactor": 1}), "InSync");
    let first = describe(&kafka, "moved");
    for factor in [2, 3, 2] {
        team.edit(TOPIC, "moved", json!({"replicationFactor": factor}));
        let remote = team.wait(TOPIC, "moved", "InSync")["status"]["remote"].take();
        assert_eq!(remote["topicId"], made["status"]["remote"]["topicId"]);
        assert_eq!(remote["replicationFactor"], factor);
        let now = describe(&kafka, "moved");
        assert_lacks(&now, "Adding");
        assert_eq!(replicas(&now).len(), 6, "{now}");
        for (now, first) in replicas(&now).into_iter().zip(replicas(&first)) {
            assert_eq!(BTreeSet::from_iter(&now).len(), factor, "{now:?}");
            assert_eq!(now[0], first[0], "the preferred leader changed");
            assert!(now.contains(&"3"), "{now:?} are all in one rack");
        }
        for id in ["1", "2"] {
            assert!(replicas(&now).iter().any(|list| list.contains(&id)), "broker {id} has no replica: {now}");
        }
    }
    for event in ["OperationStarted", "OperationSucceeded"] {
        team.until(event, || team.events().contains(event));
    }
}

#[test]
fn a_move_that_never_ends_holds_up_no_other_config_no_way_back_and_no_deletion() {
    let (kafka, mut brokers, team) = on_three_brokers("topic-stalled");
    team.reach(TOPIC, "doomed", json!({"partitions": 6, "replicationFactor": 2}), "InSync");
    team.reach(TOPIC, "stalled", json!({"partitions": 1, "replicationFactor": 1}), "InSync");
    let home = replicas(&describe(&kafka, "stalled"))[0][0].to_owned();
    // A broker that is lost is listed for some seconds more, and a move to it never ends.
    drop(brokers.remove(usize::from(home == "2")));
    for name in ["doomed", "stalled"] {
        team.edit(TOPIC, name, json!({"replicationFactor": 3, "config": {"min.insync.replicas": 3}}));
    }
    let is_moving = || !team.get(TOPIC, "stalled")["status"]["operation"].is_null();
    team.until("the move", is_moving);
    team.edit(TOPIC, "stalled", json!({"config": {"retention.ms": 7}}));
    team.until("the config", || describe(&kafka, "stalled").contains("retention.ms=7"));
    assert!(is_moving(), "the move has ended");
    assert_lacks(&describe(&kafka, "stalled"), "min.insync.replicas=3");
    team.edit(TOPIC, "stalled", json!({"replicationFactor": 1, "config": null}));
    team.wait(TOPIC, "stalled", "InSync");
    assert_eq!(replicas(&describe(&kafka, "stalled")), [[home]]);
    team.edit(TOPIC, "doomed", json!({"deletionPolicy": "Delete"}));
    team.delete(TOPIC, "doomed");
    assert_eq!(kafka.tool("kafka-topics", &["--list"]).unwrap().trim(), "stalled");
}

#[test]
fn prefixes_bind_topics_quotas_and_users() {
    let team = Team::alone("prefixes");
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

#[test]
fn configs_go_on_for_a_topic_that_someone_has_grown() {
    let team = Team::with_kafka("topic-grown");
    create(&team);
    topics("--alter --topic topic-grown --partitions 6");
    team.edit(TOPIC, team.name, json!({"config": {"retention.ms": 1_000_000}}));
    team.wait_saying(TOPIC, team.name, "ImmutableField", "has 6 partitions");
    assert_contains(&describe(kafka(), team.name), "retention.ms=1000000");
}

#[test]
fn numbers_that_helm_has_printed_as_floats_reach_kafka_whole() {
    let team = Team::with_kafka("topic-helm");
    let config = json!({"max.compaction.lag.ms": 9.223372036854776e+18, "retention.ms": "6.048e+08"});
    team.reach(TOPIC, team.name, json!({"config": config}), "InSync");
    let described = describe(kafka(), team.name);
    assert_contains(&described, "max.compaction.lag.ms=9223372036854775807");
    assert_contains(&described, "retention.ms=604800000");
}

#[test]
fn a_topic_whose_replicas_are_all_in_sync_is_read_without_the_controller() {
    let (team, gate) = (Team::alone("topic-no-moves"), Gate::to(kafka().ports.plaintext).unwrap());
    team.apply_all(&[providers::kafka("default", gate.port)]);
    team.reach(TOPIC, team.name, json!({"replicationFactor": 1}), "InSync");
    team.request(TOPIC, team.name);
    assert_eq!(gate.kafka_requests(46), 0, "requests to list reassignments");
}

#[test]
fn replicas_are_left_alone_where_moves_cannot_be_listed() {
    let (team, port) = (Team::alone("topic-unlisted"), kafka().ports.sasl);
    let rights = ["--add", "--allow-principal", "User:alice", "--operation", "All", "--topic", team.name];
    kafka().tool("kafka-acls", &rights).unwrap();
    let sasl = json!({"mechanism": "PLAIN", "username": "alice", "passwordSecretRef": {"name": "alice", "key": "it"}});
    team.apply_all(&[
        providers::secret("alice", json!({"it": testbed::kafka::USER_PASSWORD})),
        with(providers::kafka("default", port), json!({"spec": {"sasl": sasl}})),
    ]);
    team.reach(TOPIC, team.name, json!({"partitions": 1, "replicationFactor": 1}), "InSync");
    team.edit(TOPIC, team.name, json!({"partitions": 2, "replicationFactor": 2, "config": {"retention.ms": 1000}}));
    team.wait_saying(TOPIC, team.name, "PermissionDenied", "Describe the Cluster");
    let described = describe(kafka(), team.name);
    assert_contains(&described, "PartitionCount: 1");
    assert_contains(&described, "retention.ms=1000");
}
