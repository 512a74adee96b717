//! One environment, as a target.

use std::{collections::BTreeSet, fmt, str::FromStr};

use reqwest::Method;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    maps::Map,
    masks::{self, Patch},
    tree,
    tree::{get, text},
    want::{ATTACHMENT, IMAGE, Want},
};
use crate::{
    api::{self, Action, Difference, Key, OWNER_MARK, Reason},
    engine::{
        Failure, Problem, Result, Target,
        exclusive::{self, Accepted, Answer, Found, Holding, Phase, Progress, Request, Resources, Step, Write},
    },
    google::{
        client::{Call, Client, if_exists},
        names::{Ids, last_part},
        provider::GoogleProvider,
        service::Service,
    },
};

pub const COLLECTIONS: &[&str] = &["projects", "locations", "environments"];
/// Bounds the search for an operation. Past it, the environment's own state is followed instead.
const MOST_PAGES: usize = 20;

/// What Composer reports.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outputs {
    /// `CREATING`, `RUNNING`, `UPDATING`, `HIBERNATED`, `DELETING` or `ERROR`.
    state: Option<String>,
    /// The image that is running, with any alias resolved.
    image_version: Option<String>,
    /// The address of the Airflow web interface.
    airflow_uri: Option<String>,
    /// Where DAGs go.
    dag_gcs_prefix: Option<String>,
    /// The network attachment in use, whether declared or made by Composer.
    composer_network_attachment: Option<String>,
    /// The GKE cluster. Composer 1 and 2.
    gke_cluster: Option<String>,
    /// What tells this environment from another of the same name.
    uuid: Option<String>,
}

/// `projects/…/locations/…/environments/…`
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Environment(pub String);

impl Environment {
    pub fn project(&self) -> &str {
        self.0.split('/').nth(1).unwrap_or_default()
    }

    pub fn region(&self) -> &str {
        self.0.split('/').nth(3).unwrap_or_default()
    }

    fn call(&self, method: Method) -> Call<'static> {
        Call::new(Service::Composer, method, format!("v1/{}", self.0))
    }

    fn call_in_region(&self, method: Method, path: &str) -> Call<'static> {
        Call::new(
            Service::Composer,
            method,
            format!("v1/projects/{}/locations/{}/{path}", self.project(), self.region()),
        )
    }

    async fn send(&self, client: &Client, request: &Request<Self>) -> Answer {
        let answer = match request {
            Request::Create { want, mark } => {
                let body = want.creation(self, Some(mark));
                client.call(Call { body: Some(&body), ..self.call_in_region(Method::POST, "environments") }).await
            }
            Request::Update(Patch { mask, body }) => {
                client.call(Call { query: &[("updateMask", mask)], body: Some(body), ..self.call(Method::PATCH) }).await
            }
            Request::Delete { .. } => match if_exists(client.call(self.call(Method::DELETE)).await).transpose() {
                Some(answer) => answer,
                None => return Ok(Accepted::Done),
            },
        };
        let says = |problem: &Problem, words: &str| problem.message.contains(words);
        match answer {
            Ok(operation) => match operation["name"].as_str() {
                Some(name) => Ok(Accepted::Running(name.to_owned())),
                None => Err(Failure::Unknown(Problem::retrying("the answer is not an operation."))),
            },
            Err(Failure::Refused(problem))
                if says(&problem, "not result in any change") || says(&problem, "No change in") =>
            {
                Ok(Accepted::Done)
            }
            // Someone else's operation began after our read.
            Err(Failure::Refused(problem)) if says(&problem, "environment in state") => {
                Err(Failure::Raced(problem.with_reason(Reason::Retrying)))
            }
            Err(failure) => Err(failure),
        }
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FromStr for Environment {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        Ids::parse(COLLECTIONS, name).map(Self).ok_or(())
    }
}

impl Target for Environment {
    type Provider = GoogleProvider;
}

impl Resources for Environment {
    const MARKED: bool = true;
    type Want = Want;
    type Remote = Option<Value>;
    type Patch = Patch;

    async fn read(&self, client: &Client, _: &BTreeSet<Key>, _: &[&Want]) -> Result<Option<Value>> {
        match if_exists(client.call(self.call(Method::GET)).await)? {
            Some(live) if !live["state"].is_string() => Err(Problem::retrying("the answer is not an environment.")),
            live => Ok(live),
        }
    }

    fn find(remote: &Option<Value>, _: &Key) -> Option<Found> {
        let live = remote.as_ref()?;
        let phase = match text(live, "state") {
            "RUNNING" => Phase::Steady,
            "CREATING" => Phase::Busy(Action::Create),
            "DELETING" => Phase::Busy(Action::Delete),
            "ERROR" => Phase::Broken,
            "HIBERNATED" => Phase::Dormant(Problem::new(Reason::Rejected, "it is hibernated. Resume it to go on.")),
            // A state that is new to us is waited out like an update.
            _ => Phase::Busy(Action::Update),
        };
        let read = |path| get(live, path).as_str().map(str::to_owned);
        let outputs = Outputs {
            state: read("state"),
            image_version: read(IMAGE),
            airflow_uri: read("config.airflowUri"),
            dag_gcs_prefix: read("config.dagGcsPrefix"),
            composer_network_attachment: read(ATTACHMENT),
            gke_cluster: read("config.gkeCluster"),
            uuid: read("uuid"),
        };
        let owner = live["labels"][OWNER_MARK].as_str().map(str::to_owned);
        Some(Found { id: text(live, "uuid").to_owned(), owner, phase, outputs: api::present_fields(&outputs) })
    }

    fn map_keys(want: &Want) -> Vec<(&'static str, String)> {
        want.maps.iter().flat_map(|(map, entries)| entries.keys().map(|key| (map.name(), map.fold(key)))).collect()
    }

    fn creation(&self, want: &Want) -> Value {
        want.creation(self, None)
    }

    fn creation_to_show(&self, want: &Want) -> Value {
        let mut body = self.creation(want);
        for (map, entries) in want.maps.iter().filter(|(map, _)| **map != Map::Packages) {
            let shown: Value = entries.iter().map(|(name, value)| (name, map.shown(Some(value)))).collect();
            tree::set(&mut body, map.path(), shown);
        }
        body
    }

    fn after_creation(want: &Want) -> Vec<(String, Vec<Difference>)> {
        let (key, nothing) = (Key::new([""]), BTreeSet::new());
        let packages = want.maps.get(&Map::Packages);
        let step = packages.and_then(|it| Map::Packages.step(it, &Value::Null, &Holding::new(None, &key, &nothing)));
        Vec::from_iter(step.map(|step| (step.field, step.differences)))
    }

    fn diff(remote: &Option<Value>, want: &Want, holding: &Holding<'_>) -> Vec<Step<Patch>> {
        remote.iter().flat_map(|live| masks::steps(want, live, holding)).collect()
    }

    async fn write(&self, client: &Client, _: &Option<Value>, writes: &[Write<'_, Self>]) -> Vec<Answer> {
        exclusive::one_by_one(writes, |request| self.send(client, request)).await
    }

    async fn poll(&self, client: &Client, operation: &str) -> Result<Progress> {
        // Only the id is taken from the saved name, so that it can lead nowhere else.
        let call = self.call_in_region(Method::GET, &format!("operations/{}", last_part(operation)));
        Ok(match if_exists(client.call(call).await)? {
            None => Progress::Forgotten,
            Some(operation) if operation["done"] != true => Progress::Running,
            Some(operation) if operation["error"].is_null() => Progress::Succeeded,
            Some(operation) => {
                Progress::Failed(operation["error"]["message"].as_str().unwrap_or("no cause given").into())
            }
        })
    }

    async fn find_operation(&self, client: &Client, remote: &Option<Value>) -> Result<Option<(String, Action)>> {
        let Some(live) = remote else { return Ok(None) };
        let explains = |operation: &Value| {
            let metadata = &operation["metadata"];
            let action = match text(metadata, "operationType") {
                "CREATE" => Action::Create,
                "DELETE" => Action::Delete,
                _ => Action::Update,
            };
            let stillborn = live["state"] == "ERROR" && action == Action::Create && !operation["error"].is_null();
            // The uuid rules out an earlier environment of the same name.
            let is_ours = metadata["resourceUuid"] == live["uuid"] && json!(self.0) == metadata["resource"];
            (is_ours && (operation["done"] != true || stillborn)).then(|| (text(operation, "name").to_owned(), action))
        };
        let mut token = String::new();
        for _ in 0..MOST_PAGES {
            let query = [("pageSize", "100"), ("pageToken", &token)];
            let page = client.call(Call { query: &query, ..self.call_in_region(Method::GET, "operations") }).await?;
            let found = page["operations"].as_array().into_iter().flatten().find_map(explains);
            token = text(&page, "nextPageToken").to_owned();
            if found.is_some() || token.is_empty() {
                return Ok(found);
            }
        }
        Ok(None)
    }
}
