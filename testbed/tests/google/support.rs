//! A strict project whose operations end at once.

use std::time::Duration;

pub use serde_json::{Value, json};
use testbed::emulator::{Emulator, Google, Reply};

pub const PROJECT: &str = "strict-p";
pub const NETWORKS: &str = "/compute/v1/projects/strict-p/global/networks";
pub const NETWORK: &str = "/compute/v1/projects/strict-p/global/networks/main";
pub const REGION: &str = "/compute/v1/projects/strict-p/regions/us-central1";
pub const SUBNETWORK: &str = "/compute/v1/projects/strict-p/regions/us-central1/subnetworks/data";
pub const V1: &str = "/v1/projects/strict-p";
pub const SQL: &str = "/sqladmin/v1/projects/strict-p/instances/main";
pub const DATASET: &str = "/bigquery/v2/projects/strict-p/datasets/sales";
pub const BUCKET: &str = "/storage/v1/b/strict-files";
pub const ZONE: &str = "/dns/v1/projects/strict-p/managedZones/main";
pub const ACCOUNT: &str = "checkout@strict-p.iam.gserviceaccount.com";

pub struct Cloud(pub Emulator<Google>);

impl Cloud {
    pub fn new() -> Self {
        let google = Emulator::<Google>::start("token").unwrap();
        google.service().resources.operation_time = Duration::ZERO;
        Self(google)
    }

    /// `line` is a method and a path.
    pub fn ask(&self, line: &str, body: Value) -> Reply {
        let (method, path) = line.split_once(' ').unwrap();
        self.0.ask(method.parse().unwrap(), path, body).unwrap()
    }

    #[track_caller]
    pub fn ok(&self, line: &str, body: Value) -> Value {
        let reply = self.ask(line, body);
        assert!(reply.status < 300, "{line}: {reply:?}");
        reply.body
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null)
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, body: Value, status: u16, words: &str) {
        let reply = self.ask(line, body);
        assert!(reply.status == status && reply.body.to_string().contains(words), "{line}: {reply:?}");
    }

    /// Posts to the collection that `path` is in.
    #[track_caller]
    pub fn insert(&self, path: &str, body: Value) -> Value {
        self.ok(&format!("POST {}", path.rsplit_once('/').unwrap().0), body)
    }

    /// The present state of an operation of Compute or Cloud SQL.
    #[track_caller]
    pub fn poll(&self, operation: &Value) -> Value {
        let link = operation["selfLink"].as_str().unwrap();
        self.get(
            &link.replace("https://www.googleapis.com", "").replace("https://", "/").replace(".googleapis.com", ""),
        )
    }

    pub fn network(&self) -> Value {
        self.insert(NETWORK, json!({"name": "main", "autoCreateSubnetworks": false}))
    }

    pub fn subnetwork(&self) {
        self.network();
        self.insert(
            SUBNETWORK,
            json!({"name": "data", "network": "global/networks/main", "ipCidrRange": "10.0.0.0/24"}),
        );
    }

    pub fn sql_instance(&self) -> Value {
        self.insert(SQL, json!({"name": "main", "databaseVersion": "MYSQL_8_0", "settings": {"tier": "db-f1-micro"}}))
    }

    pub fn spanner_database(&self) -> String {
        let config = "projects/strict-p/instanceConfigs/regional-us-central1";
        let instance = json!({"config": config, "displayName": "Main", "nodeCount": 1});
        self.ok(&format!("POST {V1}/instances"), json!({"instanceId": "main", "instance": instance}));
        self.ok(&format!("POST {V1}/instances/main/databases"), json!({"createStatement": "CREATE DATABASE orders"}));
        format!("{V1}/instances/main/databases/orders")
    }

    pub fn dataset(&self) -> Value {
        self.insert(DATASET, json!({"datasetReference": {"datasetId": "sales"}}))
    }

    pub fn bucket(&self) -> Value {
        self.ok("POST /storage/v1/b?project=strict-p", json!({"name": "strict-files", "location": "us-central1"}))
    }

    pub fn zone(&self) {
        self.insert(ZONE, json!({"name": "main", "dnsName": "example.com.", "description": "Ours"}));
    }

    pub fn account(&self) -> Value {
        self.ok(&format!("POST {V1}/serviceAccounts"), json!({"accountId": "checkout"}))
    }

    pub fn topic(&self) -> String {
        self.ok(&format!("PUT {V1}/topics/orders"), json!({}));
        format!("{V1}/topics/orders")
    }
}
