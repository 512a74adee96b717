//! Kafka's ACLs.

use testbed::{gate::Gate, kafka::USER_PASSWORD};

use crate::{cli::Run, support::*};

const CREATE_ACLS: i16 = 30;
const DELETE_ACLS: i16 = 31;

fn by_hand(acls: &[&str]) {
    kafka().add_acls(&Vec::from_iter(acls.iter().map(|acl| (*acl).to_owned()))).unwrap();
}

/// The broker is shared, so each test asks about principals of its own.
fn access(team: &Team, options: &str) -> Run {
    team.admin().moorline(&format!("access --provider default {options}"), &[])
}

#[test]
fn a_topic_has_its_literal_prefix_and_wildcard_acls_with_what_each_comes_to() {
    let team = Team::with_kafka("access-topic");
    let object = team.reach(ACL, "writer", acl("ledger", "ledger.eu"), "InSync");
    by_hand(&[
        "ALLOW User:ledger 192.0.2.1 READ TOPIC PREFIXED ledger.",
        "ALLOW User:ledger * DELETE TOPIC LITERAL *",
        "DENY User:* * DELETE TOPIC PREFIXED ledger",
        "DENY User:ledger 192.0.2.9 WRITE TOPIC LITERAL ledger.eu",
        "ALLOW User:ledger * READ TOPIC LITERAL ledger.us",
        "ALLOW User:ledger * READ GROUP LITERAL ledger.eu",
    ]);
    let run = access(&team, "--topic ledger.eu --principal User:ledger -o json").exits(0);
    assert_eq!(
        run.columns("setOn right effect allows condition denials"),
        [
            "Topic * | Delete | Overridden | Describe | - | Deny User:* to Delete Topic prefix ledger",
            "Topic prefix ledger | Delete | Deny | - | - | -",
            "Topic prefix ledger. | Read | Allow | Read, Describe | from 192.0.2.1 | -",
            "Topic ledger.eu | Write | Allow | Write, Describe | - | Deny User:ledger from 192.0.2.9 to Write Topic ledger.eu",
            "Topic ledger.eu | Write | Deny | - | from 192.0.2.9 | -",
        ]
    );
    let created = object["metadata"]["creationTimestamp"].as_str().unwrap();
    assert_eq!(
        run.columns("state declaredBy since until")[3],
        format!("Declared | KafkaAcl access-topic/writer | {created} | -")
    );
    run.says(&["super users", "allow.everyone.if.no.acl.found"]);
    let undeclared = access(&team, "--topic ledger.eu --principal User:ledger --undeclared -o json").exits(1);
    assert_eq!(undeclared.columns("state"), ["Undeclared"; 4]);
    let group = access(&team, "--group ledger.eu --principal User:ledger -o json").exits(0);
    assert_eq!(group.columns("setOn right"), ["Group ledger.eu | Read"]);
}

#[test]
fn a_name_can_neither_steer_a_terminal_nor_become_a_formula() {
    let team = Team::with_kafka("access-names");
    by_hand(&["ALLOW =cmd:\x1b[2J\u{9b}\x07 * READ GROUP LITERAL access-names"]);
    let shown = |format| access(&team, &format!("--group access-names -o {format}")).exits(0).hides("\u{9b}");
    shown("table").says(&["\n=cmd:\\u{1b}[2J\\u{9b}\\u{7} "]);
    shown("csv").says(&["\n'=cmd:\\u{1b}[2J\\u{9b}\\u{7},Read,"]);
    assert!(shown("json").columns("principal").contains(&"=cmd:\x1b[2J\u{9b}\x07".to_owned()));
}

#[test]
fn a_broker_that_will_not_list_its_acls_is_named_and_never_looks_empty() {
    let team = Team::on(Bed::spare(), "access-refused");
    let sasl =
        yaml("{mechanism: PLAIN, usernameSecretRef: {name: k, key: user}, passwordSecretRef: {name: k, key: word}}");
    team.apply_all(&[
        providers::secret("k", json!({"user": "checkout", "word": USER_PASSWORD})),
        with(providers::kafka("default", kafka().ports.sasl), json!({"spec": {"sasl": sasl}})),
    ]);
    let refused = |options| {
        let words = ["cannot read kafka/default/acls", "Describe the Cluster"];
        access(&team, options).exits(2).says(&words).hides(USER_PASSWORD)
    };
    refused("--topic orders").says(&["Incomplete: 1 source could not be read.\n"]).hides("0 grants");
    assert_eq!(refused("--undeclared -o json").columns("state source"), ["Unread | kafka/default/acls"]);
    refused("--topic orders -o csv").says(&["?,?,Unknown,"]);
}

#[test]
fn with_no_provider_there_is_no_answer() {
    let team = Team::new("access-nothing");
    let run = team.access("--topic orders -o json").exits(2).says(&["nothing was read"]);
    assert_eq!(run.out, "");
}

#[test]
fn two_providers_of_one_cluster_give_each_acl_once() {
    let (team, port) = (Team::alone("access-twice"), kafka().ports.plaintext);
    team.apply_all(&[providers::kafka("default", port)]);
    team.reach(ACL, "writer", acl("twice", "twice"), "InSync");
    team.apply_all(&[providers::kafka("another", port)]);
    let run = team.admin().moorline("access --topic twice --principal User:twice -o json", &[]).exits(0);
    assert_eq!(run.columns("declaredBy"), ["KafkaAcl access-twice/writer"]);
    run.says(&["the providers another, default give one cluster id"]);
}

#[test]
fn it_changes_nothing_even_where_the_operator_would() {
    let (team, gate) = (Team::alone("access-reads"), Gate::to(kafka().ports.plaintext).unwrap());
    team.apply_all(&[providers::kafka("default", gate.port)]);
    let objects = [(ACL, acl("reads", "reads")), (MEMBER, member("ann")), (POLICY, policy())];
    objects.iter().for_each(|(kind, spec)| drop(team.reach(kind, "leaving", spec.clone(), "InSync")));
    team.bed.kill();
    for (kind, spec) in objects {
        team.begin_delete(kind, "leaving");
        team.apply(kind, "coming", spec);
    }
    let state = || {
        let objects =
            team.cluster().kubectl(&["get", "moorline,events,secrets,configmaps", "-A", "-o=json"], "").unwrap();
        let is_write =
            |call: &Call| call.method != "GET" && !call.path.ends_with(":getIamPolicy") && call.path != "/token";
        let writes = [team.google.calls(), team.cpln.calls()].map(|calls| calls.into_iter().filter(is_write).count());
        (objects, writes, [CREATE_ACLS, DELETE_ACLS].map(|key| gate.kafka_requests(key)))
    };
    let before = state();
    team.admin().moorline("access --undeclared", &[]).exits(1).says(&["CplnPolicy access-reads/leaving (Deleted)"]);
    team.admin().moorline("access --topic reads", &[]).exits(0).says(&["KafkaAcl access-reads/coming"]);
    team.access_to_database("").exits(0).says(&["SpannerDatabaseIamMember access-reads/coming"]);
    assert_eq!(state(), before);
}

#[test]
fn an_acl_shows_its_deadline() {
    let team = Team::with_kafka("access-visit");
    team.reach(ACL, "visit", with(acl("visit", "visit"), json!({"expiresAt": "2999-01-01T00:00:00Z"})), "InSync");
    let run = access(&team, "--topic visit --principal User:visit -o json").exits(0);
    assert_eq!(run.columns("declaredBy until"), ["KafkaAcl access-visit/visit | 2999-01-01T00:00:00Z"]);
}
