use testbed::kafka::Kafka;

use crate::support::*;

fn configs(kafka: &Kafka, line: &str) -> String {
    kafka.tool("kafka-configs", &line.split(' ').collect::<Vec<_>>()).unwrap()
}

/// On a broker of its own, since a default quota holds for every client.
#[test]
fn every_entity_and_quota_is_set_and_removed_as_kafkas_own_tool_shows() {
    let (kafka, team) = (Kafka::start(&[]).unwrap(), Team::alone("quota-matrix"));
    team.apply_all(&[providers::kafka("default", kafka.ports.plaintext)]);
    let all = || {
        ["users", "clients", "users --entity-type clients", "ips"]
            .map(|it| configs(&kafka, &format!("--describe --entity-type {it}")))
            .concat()
    };
    let rate = |entity| with(entity, json!({"consumerByteRate": 2048}));
    let every = yaml(
        "
        user: CN=ann,O=a&b
        producerByteRate: 1024
        consumerByteRate: 4096
        requestPercentage: 12.5
        controllerMutationRate: 3
        ",
    );
    let cases = [
        (every, "for user-principal 'CN=ann,O=a&b' are"),
        (rate(json!({"defaultUser": true})), "for the default user-principal are consumer_byte_rate=2048.0"),
        (rate(json!({"clientId": "app"})), "for client-id 'app' are consumer_byte_rate=2048.0"),
        (rate(json!({"defaultClientId": true})), "for the default client-id are consumer_byte_rate=2048.0"),
        (rate(json!({"user": "bob", "clientId": "app"})), "for user-principal 'bob', client-id 'app' are"),
        (rate(json!({"user": "bob", "defaultClientId": true})), "for user-principal 'bob', the default client-id are"),
        (rate(json!({"defaultUser": true, "clientId": "app"})), "for the default user-principal, client-id 'app' are"),
        (
            json!({"ip": "2001:DB8::1", "connectionCreationRate": 7}),
            "for ip '2001:db8:0:0:0:0:0:1' are connection_creation_rate=7.0",
        ),
        (
            json!({"defaultIp": true, "connectionCreationRate": 900}),
            "for the default ip are connection_creation_rate=900.0",
        ),
    ];
    team.apply_all(&Vec::from_iter(
        cases.iter().enumerate().map(|(n, (spec, _))| team.manifest(QUOTA, &format!("q{n}"), spec.clone())),
    ));
    (0..cases.len()).for_each(|n| drop(team.wait(QUOTA, &format!("q{n}"), "InSync")));
    let live = all();
    let values = [
        "producer_byte_rate=1024.0",
        "consumer_byte_rate=4096.0",
        "request_percentage=12.5",
        "controller_mutation_rate=3.0",
    ];
    cases.iter().map(|(_, words)| words).chain(&values).for_each(|words| assert_contains(&live, words));
    team.cluster().kubectl(&["delete", "kafkaquotas", "--all", "-n", team.name, "--timeout=90s"], "").unwrap();
    assert_eq!(Vec::from_iter(all().lines().filter(|line| line.starts_with("Quota"))), NONE);
}

/// For the client that bears the team's name.
fn quota(team: &Team) -> Value {
    json!({"clientId": team.name, "consumerByteRate": 2048})
}

fn set_by_hand(team: &Team, quotas: &str) {
    configs(kafka(), &format!("--alter --client {} --add-config {quotas}", team.name));
}

fn described(team: &Team) -> String {
    configs(kafka(), &format!("--describe --client {}", team.name))
}

fn with_quota(team: Team) -> Team {
    team.reach(QUOTA, "app", quota(&team), "InSync");
    team
}

#[test]
fn the_record_has_its_released_form() {
    let team = Team::with_kafka("quota-record");
    let spec = json!({"user": "bob", "defaultClientId": true, "consumerByteRate": 2048});
    assert_eq!(team.reach(QUOTA, "bob", spec, "InSync")["status"]["claimed"][0], "client-id&user=bob");
}

#[test]
fn a_second_object_for_an_entity_conflicts_and_its_deletion_removes_nothing() {
    let team = with_quota(Team::with_kafka("quota-rival"));
    team.reach(QUOTA, "rival", quota(&team), "Conflict");
    team.delete(QUOTA, "rival");
    assert_contains(&described(&team), "consumer_byte_rate=2048.0");
}

#[test]
fn a_drift_check_repairs_a_declared_quota_and_leaves_the_others() {
    let team = with_quota(Team::checking_kafka_drift("quota-repair"));
    set_by_hand(&team, "request_percentage=99,consumer_byte_rate=1");
    team.until("the repair", || team.events().contains("consumer_byte_rate: 1 -> 2048"));
    assert_contains(&described(&team), "request_percentage=99.0");
}

#[test]
fn an_edit_removes_the_quota_that_it_drops() {
    let team = with_quota(Team::with_kafka("quota-edit"));
    team.reach(QUOTA, "app", json!({"clientId": team.name, "producerByteRate": 5}), "InSync");
    let edited = described(&team);
    assert_contains(&edited, "producer_byte_rate=5.0");
    assert_lacks(&edited, "consumer");
}

#[test]
fn deleting_the_object_leaves_the_quotas_of_others() {
    let team = with_quota(Team::with_kafka("quota-others"));
    set_by_hand(&team, "request_percentage=99");
    team.delete(QUOTA, "app");
    assert_eq!(described(&team).trim(), "Quota configs for client-id 'quota-others' are request_percentage=99.0");
}

#[test]
fn an_entity_that_has_only_the_quotas_of_others_already_exists() {
    let team = with_quota(Team::with_kafka("quota-late"));
    set_by_hand(&team, "request_percentage=99");
    team.delete(QUOTA, "app");
    team.reach(QUOTA, "late", quota(&team), "AlreadyExists");
}
