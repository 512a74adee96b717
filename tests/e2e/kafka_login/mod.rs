//! A KafkaScramUser that writes a Secret, as an application sees it.

mod crashes;
mod rights;
mod rotation;
mod secret;

use std::collections::BTreeMap;

use testbed::application::{Application, secret_texts};

use crate::support::*;

/// The name of the object and of its Secret. The user bears the team's name.
pub const LOGIN: &str = "login";

impl Team {
    pub fn generated(&self, more: Value) -> Value {
        with(json!({"username": self.name, "writeOutputsTo": {"secret": LOGIN}}), more)
    }

    fn secret_path(&self) -> String {
        format!("/api/v1/namespaces/{}/secrets/{LOGIN}", self.name)
    }

    fn texts(&self) -> BTreeMap<String, String> {
        self.cluster().get(&self.secret_path()).and_then(|secret| secret_texts(&secret)).unwrap_or_default()
    }

    pub fn application(&self) -> Application<'static> {
        Application::with(kafka(), &self.cluster().get(&self.secret_path()).unwrap()).unwrap()
    }

    /// With a topic and a group of the team's name, which the login may use.
    fn application_with_access(&self) -> Application<'static> {
        let own = json!([{"name": self.name}]);
        self.reach(TOPIC, self.name, json!({"partitions": 1}), "InSync");
        self.reach(
            ACCESS,
            LOGIN,
            json!({"userRef": {"name": LOGIN}, "produce": own, "consume": own, "groups": own}),
            "InSync",
        );
        self.application()
    }

    /// With the password under this key of a Secret.
    fn logs_in(&self, texts: &BTreeMap<String, String>, key: &str) -> bool {
        let mechanism = texts.get("mechanism").map_or("SCRAM-SHA-512", String::as_str);
        match kafka().log_in(mechanism, self.name, &texts[key]) {
            Ok(()) => true,
            Err(error) if error.to_string().contains("Authentication failed") => false,
            Err(error) => panic!("{error:#}"),
        }
    }

    fn ask_for_rotation(&self, token: &str) {
        self.try_patch(USER, LOGIN, json!({"metadata": {"annotations": {"moorline.dev/rotate": token}}})).unwrap();
    }

    /// Waits until the Secret offers another password than `old` does.
    fn next_texts(&self, old: &BTreeMap<String, String>) -> BTreeMap<String, String> {
        self.eventually("a new password", || {
            let new = self.texts();
            anyhow::ensure!(new.get("password").is_some_and(|it| *it != old["password"]), "it is the old one");
            Ok(new)
        })
    }

    /// Deletes the credential behind the operator's back, and waits until it has set it again.
    fn lose_credential(&self, mechanism: &str) {
        kafka().tool("kafka-configs", &["--alter", "--user", self.name, "--delete-config", mechanism]).unwrap();
        self.until("the repair", || self.events().contains("DriftRepaired") && self.credentials().contains(mechanism));
    }

    fn credentials(&self) -> String {
        kafka().tool("kafka-configs", &["--describe", "--user", self.name]).unwrap_or_default()
    }
}

fn with_login(name: &'static str, more: Value) -> Team {
    let team = Team::with_kafka(name);
    team.reach(USER, LOGIN, team.generated(more), "InSync");
    team
}
