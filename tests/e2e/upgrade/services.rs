//! The remote side of the upgrade: what others put there, what the operator asks of it, and what it holds.

use std::{collections::BTreeSet, time::Duration};

use anyhow::ensure;
use testbed::{gate::Gate, kafka::Kafka};

use crate::support::*;

const REGION: &str = "projects/demo/locations/us-central1";
const PROXIES: &str = "projects/demo/regions/us-central1/targetHttpsProxies";
const PROJECT: &str = "projects/demo";
const PUBSUB: &str = "projects/demo/topics/orders";
const ORDERS: &str = "projects/demo/instances/main/databases/orders";
const LEDGER: &str = "projects/demo/instances/main/databases/ledger";

/// For each target of an active object, the paths that read it end in one of these: its own, or its collection's.
const HTTP_READS: [&[&str]; 9] = [
    &["projects/demo:getIamPolicy"],
    &["topics/orders:getIamPolicy"],
    &["b/assets/iam"],
    &["databases/orders:getIamPolicy"],
    &["databases/ledger:getIamPolicy"],
    &["environments/etl", "environments"],
    &["targetHttpsProxies/shop", "targetHttpsProxies"],
    &["instanceTemplates"],
    &["policy/readers", "policy"],
];
/// DescribeAcls, DescribeConfigs, DescribeClientQuotas and DescribeUserScramCredentials.
const KAFKA_READS: [i16; 4] = [29, 32, 48, 50];
/// Metadata, ApiVersions, ListPartitionReassignments, DescribeCluster and DescribeTopicPartitions.
/// Any request in neither list counts as a write.
const KAFKA_OTHER_READS: [i16; 5] = [3, 18, 46, 60, 75];

pub struct Services<'a> {
    team: &'a Team,
    kafka: Kafka,
    /// Only the operator goes through it.
    gate: Gate,
}

/// How many requests each service had had at some moment.
pub struct Mark {
    google: usize,
    cpln: usize,
    /// By API key.
    kafka: Vec<usize>,
}

fn is_write(call: &Call) -> bool {
    call.method != "GET" && ![":getIamPolicy", "/token", "/wait"].iter().any(|end| call.path.ends_with(end))
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

impl<'a> Services<'a> {
    pub fn start(team: &'a Team) -> Self {
        let kafka = Kafka::start(&[]).unwrap();
        let gate = Gate::to(kafka.ports.plaintext).unwrap();
        team.apply_all(&[providers::kafka("default", gate.port)]);
        Self { team, kafka, gate }
    }

    fn tool(&self, line: &str) -> String {
        let words: Vec<_> = line.split(' ').collect();
        self.kafka.tool(words[0], &words[1..]).unwrap()
    }

    fn grant(&self, parent: &str, role: &str, users: &[&str]) {
        let members: Vec<_> = users.iter().map(|user| format!("user:{user}@example.com")).collect();
        self.team.google.service().iam.plant(parent, json!({"bindings": [{"role": role, "members": members}]}));
    }

    /// Entries that no object will claim.
    pub fn plant_neighbours(&self) {
        self.tool("kafka-acls --add --allow-principal User:shop --operation Read --topic orders");
        self.tool("kafka-acls --add --allow-principal User:paused --operation Read --topic unrecorded");
        self.tool("kafka-topics --create --topic payments-foreign");
        self.tool("kafka-configs --alter --user shop --add-config SCRAM-SHA-256=[password=foreign]");
        self.grant(PROJECT, "roles/logging.logWriter", &["ann"]);
        self.grant(PUBSUB, "roles/pubsub.viewer", &["ann"]);
        self.grant(ORDERS, "roles/spanner.databaseUser", &["foreign", "unrecorded"]);
        let (google, cpln) = (&self.team.google, &self.team.cpln);
        let environment = with(environment(), json!({"name": format!("{REGION}/environments/foreign")}));
        let proxy = json!({
            "name": "foreign",
            "urlMap": "projects/demo/regions/us-central1/urlMaps/shop",
            "sslCertificates": ["projects/demo/regions/us-central1/sslCertificates/shop"],
        });
        let policy = json!({"name": "foreign", "targetKind": "secret", "target": "all"});
        for reply in [
            google.ask(Method::POST, &format!("/v1/{REGION}/environments"), environment).unwrap(),
            google.ask(Method::POST, &format!("/compute/v1/{PROXIES}"), proxy).unwrap(),
            cpln.ask(Method::POST, "/org/demo/policy", policy).unwrap(),
        ] {
            assert!(reply.status < 300, "{reply:?}");
        }
    }

    /// Changes that would be undone, or be in the way, had they come before the objects were settled and suspended.
    pub fn plant_latecomers(&self) {
        self.tool("kafka-configs --alter --user shop --add-config consumer_byte_rate=4096");
        self.grant("b/paused", "roles/storage.objectViewer", &["ann", "foreign"]);
        // A namesake has replaced it.
        self.team.google.service().compute.proxies.get_mut(&format!("{PROXIES}/paused")).unwrap()["id"] = json!("1");
    }

    pub fn set_operation_time(&self, time: Duration) {
        let mut google = self.team.google.service();
        google.composer.operation_time = time;
        google.compute.operation_time = time;
    }

    pub fn mark(&self) -> Mark {
        let kafka = (0..128).map(|key| self.gate.kafka_requests(key)).collect();
        Mark { google: self.team.google.calls().len(), cpln: self.team.cpln.calls().len(), kafka }
    }

    fn calls_since(&self, mark: &Mark) -> Vec<Call> {
        [&self.team.google.calls()[mark.google..], &self.team.cpln.calls()[mark.cpln..]].concat()
    }

    fn kafka_requests_since(&self, mark: &Mark, key: i16) -> usize {
        self.gate.kafka_requests(key) - mark.kafka[key as usize]
    }

    /// Refused ones too.
    pub fn writes_since(&self, mark: &Mark) -> Vec<String> {
        let http = self.calls_since(mark).into_iter().filter(is_write).map(|it| format!("{} {}", it.method, it.path));
        let kafka = (0..128).filter(|key| !KAFKA_READS.contains(key) && !KAFKA_OTHER_READS.contains(key));
        let kafka = kafka.filter(|key| self.kafka_requests_since(mark, *key) > 0);
        http.chain(kafka.map(|key| format!("Kafka API key {key}"))).collect()
    }

    /// After the deletions. Seeing no write means nothing unless each service's writes can be seen.
    pub fn assert_writes_are_seen(&self, mark: &Mark) {
        let writes = self.writes_since(mark).join("\n") + "\n";
        for part in [":setIamPolicy", "/environments/", "/org/", "key 20\n", "key 31\n", "key 49\n", "key 51\n"] {
            assert!(writes.contains(part), "no write with {part:?} was seen among:\n{writes}");
        }
    }

    pub fn wait_for_reads(&self, mark: &Mark, times: usize) {
        self.team.eventually(&format!("{times} reads of every target"), || {
            let calls = self.calls_since(mark);
            for ends in HTTP_READS {
                let reads = calls.iter().filter(|call| call.status == 200 && !is_write(call));
                let reads = reads.filter(|call| ends.iter().any(|end| call.path.ends_with(end))).count();
                ensure!(reads >= times, "{} was read {reads} times", ends[0]);
            }
            for key in KAFKA_READS {
                let reads = self.kafka_requests_since(mark, key);
                ensure!(reads >= times, "Kafka had {reads} requests with API key {key}");
            }
            Ok(())
        });
    }

    pub fn wait_for_poll(&self, mark: &Mark, operation: &str) {
        self.team.until(&format!("a poll of {operation}"), || {
            self.calls_since(mark).iter().any(|call| call.status == 200 && call.path.contains(last_part(operation)))
        });
    }

    /// One line for each entry or resource, but for those that the services begin with.
    pub fn contents(&self) -> BTreeSet<String> {
        let mut lines = BTreeSet::from_iter(self.kafka.acls().unwrap().iter().map(|acl| format!("acl {acl}")));
        lines.extend(self.tool("kafka-topics --list").split_whitespace().map(|topic| format!("topic {topic}")));
        let user = self.tool("kafka-configs --describe --user shop");
        let settings = ["SCRAM-SHA-256", "SCRAM-SHA-512", "producer_byte_rate", "consumer_byte_rate"];
        lines.extend(settings.iter().filter(|it| user.contains(**it)).map(|it| format!("user shop {it}")));

        let policies = self.team.cpln.ask(Method::GET, "/org/demo/policy", Value::Null).unwrap().body;
        let policies = policies["items"].as_array().unwrap().iter().filter(|policy| policy["origin"] != "builtin");
        lines.extend(policies.map(|policy| format!("policy {}", policy["name"].as_str().unwrap())));

        let google = self.team.google.service();
        lines.extend(google.composer.environments.keys().map(|path| format!("environment {}", last_part(path))));
        lines.extend(google.compute.proxies.keys().map(|path| format!("proxy {}", last_part(path))));
        for parent in [PROJECT, PUBSUB, ORDERS, LEDGER, "b/assets", "b/paused"] {
            let short =
                ["projects/", "demo/", "instances/main/"].iter().fold(parent, |it, at| it.trim_start_matches(at));
            for binding in google.iam.policy(parent)["bindings"].as_array().into_iter().flatten() {
                let role = binding["role"].as_str().unwrap();
                let condition = binding["condition"]["title"].as_str().map_or(String::new(), |it| format!(" if {it}"));
                let members = binding["members"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
                lines.extend(members.map(|it| format!("grant {short} {role} {}{condition}", it.to_lowercase())));
            }
        }
        lines
    }
}
