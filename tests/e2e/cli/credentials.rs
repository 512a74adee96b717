//! `plan` and `import` with the credentials of the person who runs them.

use std::path::PathBuf;

use testbed::{gate::Gate, kafka::ADMIN_PASSWORD};

use super::{Run, run};
use crate::support::*;

/// Someone who may do anything with Moorline's objects, but cannot read Secrets.
struct Person {
    team: Team,
    /// In front of the broker, for the provider that logs in.
    gate: Gate,
    kubeconfig: PathBuf,
    google_key: String,
}

fn kafka_login(port: u16, mechanism: &str) -> Value {
    let sasl = yaml("{usernameSecretRef: {name: kafka, key: user}, passwordSecretRef: {name: kafka, key: password}}");
    with(providers::kafka("default", port), json!({"spec": {"sasl": with(sasl, json!({"mechanism": mechanism}))}}))
}

impl Person {
    const LOCAL: &str = "plan -f - --local-credentials";

    fn new(name: &'static str) -> Self {
        let (gate, team) = (Gate::to(kafka().ports.sasl).unwrap(), Team::alone(name));
        team.reach(MEMBER, "old", member("old"), "InSync");
        team.bed.kill();
        let tls = yaml("{enabled: true, caSecretRef: {name: kafka, key: ca}, clientCertSecretRef: {name: kafka}}");
        let mutual = with(providers::kafka("mutual", kafka().ports.mutual_tls), json!({"spec": {"tls": tls}}));
        team.apply_all(&[kafka_login(gate.port, "PLAIN"), mutual]);
        team.edit("GoogleProvider", team.name, json!({"region": null}));
        let cluster = team.cluster();
        cluster.apply(include_str!("../fixtures/person.yaml")).unwrap();
        let token = cluster.service_account_token("default", "person").unwrap();
        let kubeconfig = cluster.write_kubeconfig("person", &token, cluster.port).unwrap();
        let google_key = team.google.service().issue_key("person@example.iam.gserviceaccount.com").to_string();
        Self { team, gate, kubeconfig, google_key }
    }

    /// Runs a command on files that need every credential. `google` is the variable that gives Google's.
    #[track_caller]
    fn run(&self, line: &str, google: (&str, &str)) -> Run {
        let (team, authority) = (&self.team, &kafka().authority);
        let files = providers::list(&[
            team.manifest(MEMBER, "old", member("new")),
            team.manifest(ENVIRONMENT, "etl", environment()),
            team.manifest(POLICY, "readers", policy()),
            team.manifest(TOPIC, "personal", json!({})),
            team.manifest(ACL, "one", with(acl("personal", "b"), json!({"providerRef": {"name": "mutual"}}))),
        ]);
        let (mut command, identity) = (team.command(), authority.issue("admin").unwrap());
        command.env("KUBECONFIG", &self.kubeconfig).env("CPLN_TOKEN", &team.cpln.token);
        command.env(google.0, google.1).env("GCLOUD_REGION", "europe-west1");
        command.env("KAFKA_SASL_USERNAME", "admin").env("KAFKA_SASL_PASSWORD", ADMIN_PASSWORD);
        command.env("KAFKA_CLIENT_KEY", &identity.key).env("KAFKA_CLIENT_CERT", &identity.certificate);
        command.env("KAFKA_CA_CERT", team.cluster().scratch.write("ca.pem", authority.certificate()).unwrap());
        run(command, &line.split(' ').collect::<Vec<_>>(), files).hides("PRIVATE KEY").hides(ADMIN_PASSWORD)
    }

    fn key(&self) -> (&str, &str) {
        ("GOOGLE_CREDENTIALS", &self.google_key)
    }
}

#[test]
fn a_person_who_cannot_read_secrets_is_told_to_bring_credentials() {
    let person = Person::new("local-needed");
    person.run("plan -f -", person.key()).exits(2).says(&["Pass --local-credentials"]);
}

#[test]
fn local_credentials_come_from_the_variables_of_each_service() {
    let person = Person::new("local-plan");
    let file = person.team.cluster().scratch.write("key.json", &person.google_key).unwrap().display().to_string();
    for google in [person.key(), ("GCLOUD_KEYFILE_JSON", &file)] {
        let plan = person.run(Person::LOCAL, google).exits(1);
        plan.says(&["locations/europe-west1/", "Plan: 2 to grant, 1 to revoke, 3 to create."]);
    }
}

#[test]
fn a_mangled_local_key_is_refused_but_not_shown() {
    let person = Person::new("local-mangled");
    let key = &person.google_key;
    for mangled in [&key[1..], &key[..key.len() - 1]] {
        person.run(Person::LOCAL, ("GOOGLE_CREDENTIALS", mangled)).exits(2);
    }
}

#[test]
fn local_credentials_go_to_no_provider_whose_login_the_files_change() {
    let Person { team, gate, .. } = &Person::new("local-reworked");
    let files = [kafka_login(gate.port, "SCRAM-SHA-256"), team.manifest(TOPIC, "personal", json!({}))];
    team.plan(&files, &["--local-credentials"]).exits(2).says(&["--allow-endpoint"]);
}

#[test]
fn plan_and_import_never_write() {
    let person = Person::new("local-reads");
    let Person { team, gate, .. } = &person;
    let calls_before = team.google.calls().len();
    person.run(Person::LOCAL, person.key()).exits(1);
    for kind in [ACL, TOPIC, QUOTA, USER] {
        person.run(&format!("import {kind} --local-credentials"), person.key()).exits(0);
    }
    for write in team.cluster().operator_writes().unwrap() {
        assert!(!write["user"].to_string().contains("person"), "it wrote to the API server: {write}");
    }
    for call in [team.google.calls().split_off(calls_before), team.cpln.calls()].concat() {
        assert!(call.method == "GET" || call.path.ends_with(":getIamPolicy"), "it sent {} {}", call.method, call.path);
    }
    for api in [19, 20, 30, 31, 37, 44, 45, 49, 51] {
        assert_eq!(gate.kafka_requests(api), 0, "Kafka got a write with API key {api}");
    }
    assert_ne!(gate.kafka_requests(29), 0, "no read of ACLs went through the gate");
    assert_lacks(&format!("{:?}", kafka().acls().unwrap()), "User:personal");
}
