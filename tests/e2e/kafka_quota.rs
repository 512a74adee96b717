use testbed::kafka::Kafka;

use crate::support::*;

/// On a broker of its own, since a default quota holds for every client.
#[test]
fn every_entity_and_quota_reads_back_with_kafkas_own_tool_and_those_of_others_stay() {
    let (team, kafka) = (Team::on(Bed::own(), "quotas"), Kafka::start(&[]).unwrap());
    team.apply_all(&[providers::kafka("default", kafka.ports.plaintext)]);
    let configs = |line: &str| kafka.tool("kafka-configs", &line.split(' ').collect::<Vec<_>>()).unwrap();
    let all = || {
        ["users", "clients", "users --entity-type clients", "ips"]
            .map(|it| configs(&format!("--describe --entity-type {it}")))
            .concat()
    };
    let rate = |entity| with(entity, json!({"consumerByteRate": 2048}));
    let every = json!({"user": "CN=ann,O=a&b", "producerByteRate": 1024, "consumerByteRate": 4096, "requestPercentage": 12.5, "controllerMutationRate": 3});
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
    cases
        .iter()
        .map(|(_, words)| words)
        .chain(&values)
        .for_each(|words| assert!(live.contains(words), "{words}: {live}"));
    assert_eq!(team.get(QUOTA, "q5")["status"]["claimed"][0], "client-id&user=bob");

    team.reach(QUOTA, "rival", cases[2].0.clone(), "Conflict");
    team.delete(QUOTA, "rival");
    configs("--alter --client app --add-config request_percentage=99,consumer_byte_rate=1");
    team.until("the repair", || team.events().contains("consumer_byte_rate: 1 -> 2048"));
    team.reach(QUOTA, "q2", json!({"clientId": "app", "producerByteRate": 5}), "InSync");
    let edited = configs("--describe --client app");
    assert!(edited.contains("producer_byte_rate=5.0") && !edited.contains("consumer"), "{edited}");
    team.cluster().kubectl(&["delete", "kafkaquotas", "--all", "-n", team.name, "--timeout=90s"], "").unwrap();
    let left = all();
    let left: Vec<_> = left.lines().filter(|line| line.starts_with("Quota")).collect();
    assert_eq!(left, ["Quota configs for client-id 'app' are request_percentage=99.0"]);
    team.reach(QUOTA, "late", cases[2].0.clone(), "AlreadyExists");
}
