//! One upgrade from beginning to end, and what was seen on the way.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use serde::Deserialize;
use testbed::{
    cluster::Cluster,
    emulator::Emulator,
    operator::{Launcher, upgrade_chart},
    pki::random_token,
    release::Release,
};

use super::services::Services;
use crate::support::*;

const DRIFT_INTERVAL: &str = "2s";
/// So many reads of a target span more than the settling time, after which a second removal would come.
const DRIFT_CHECKS: usize = 4;

/// By kind and name.
pub type Objects = BTreeMap<String, Value>;

pub struct Story {
    pub release: String,
    /// As the earlier release left them.
    pub before: Objects,
    /// Once the new program has read every target, with the operations still running.
    pub taken_over: Objects,
    /// Once the operations have ended.
    pub finished: Objects,
    /// The remote writes from the start of the upgrade until then.
    pub writes: Vec<String>,
    /// What the services held then.
    pub held: BTreeSet<String>,
    /// What they held once every object was deleted.
    pub left: BTreeSet<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fixture {
    settled: Vec<Object>,
    suspended: Vec<Object>,
    in_flight: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    kind: String,
    name: String,
    spec: Value,
}

impl Object {
    fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.kind == self.kind && other.name == self.name)
    }
}

impl Story {
    pub fn play(release: &Release) -> Self {
        let fixture: Fixture = serde_saphyr::from_str(include_str!("objects.yaml")).unwrap();
        assert_eq!(BTreeSet::from_iter(fixture.settled.iter().map(|object| &object.kind)).len(), 14);
        let team = run_release(release, &[]);
        let services = Services::start(&team);
        for (kind, name) in [("GoogleProvider", "demo"), ("CplnProvider", "demo"), ("KafkaProvider", "default")] {
            team.edit(kind, name, json!({"driftInterval": DRIFT_INTERVAL}));
        }
        fill(&team, &services, &fixture);
        let (before, start) = (objects(&team), services.mark());

        upgrade(&team, &[]);
        // A handled request shows that the new program has judged the object, and not only read its target.
        let is_at_rest = |it: &&Object| !it.is_among(&fixture.suspended) && !it.is_among(&fixture.in_flight);
        // To a SCRAM user, a request means that its password is to be written again.
        for object in fixture.settled.iter().filter(is_at_rest).filter(|object| object.kind != USER) {
            team.request(&object.kind, &object.name);
        }
        let running = services.mark();
        services.wait_for_reads(&running, DRIFT_CHECKS);
        for operation in before.values().filter_map(|object| object["status"]["operation"]["name"].as_str()) {
            services.wait_for_poll(&running, operation);
        }
        let taken_over = objects(&team);

        services.set_operation_time(Duration::ZERO);
        for object in &fixture.in_flight {
            team.wait(&object.kind, &object.name, "InSync");
        }
        services.wait_for_reads(&services.mark(), 2);
        let (finished, writes, held) = (objects(&team), services.writes_since(&start), services.contents());

        let deleting = services.mark();
        delete_all(&team, &fixture);
        services.assert_writes_are_seen(&deleting);
        Self { release: release.name.clone(), before, taken_over, finished, writes, held, left: services.contents() }
    }
}

/// A team on a cluster that has the release's chart and CRDs, and runs its program.
pub fn run_release(release: &Release, arguments: &[&str]) -> Team {
    let (cluster, outside) = (Cluster::start().unwrap(), Emulator::start(&random_token()).unwrap());
    let mut launcher = Launcher::install_release(&cluster, release, &outside).unwrap();
    let old = launcher.start(arguments, &cluster.scratch.path("moorline.log")).unwrap();
    launcher.binary = BINARY.into();
    let bed = Bed::from_parts(launcher, cluster, outside);
    *bed.operator() = Some(old);
    Team::on_earlier_release(bed, "demo")
}

/// The old program runs until the chart is upgraded, as its pods would.
pub fn upgrade(team: &Team, arguments: &[&str]) {
    upgrade_chart(team.cluster()).unwrap();
    team.bed.operator().take().unwrap().terminate().unwrap();
    team.bed.start(arguments);
}

fn fill(team: &Team, services: &Services, fixture: &Fixture) {
    let apply = |objects: &[Object]| {
        team.apply_all(&Vec::from_iter(objects.iter().map(|it| team.manifest(&it.kind, &it.name, it.spec.clone()))));
    };
    services.plant_neighbours();
    team.store_password("login", "kept-Pa55word");
    apply(&fixture.settled);
    for object in &fixture.settled {
        team.wait(&object.kind, &object.name, "InSync");
    }
    for Object { kind, name, spec } in &fixture.suspended {
        team.edit(kind, name, spec.clone());
        team.until(&format!("{kind} {name} to be suspended"), || {
            team.get(kind, name)["status"]["conditions"].to_string().contains(r#""type":"Suspended""#)
        });
    }
    services.plant_latecomers();
    services.set_operation_time(Duration::from_hours(1));
    apply(&fixture.in_flight);
    for Object { kind, name, .. } in &fixture.in_flight {
        team.until(&format!("an operation on {name}"), || team.get(kind, name)["status"]["operation"].is_object());
    }
    // The old program may still be adding to its records.
    services.wait_for_reads(&services.mark(), 2);
}

fn delete_all(team: &Team, fixture: &Fixture) {
    let created_late = fixture.in_flight.iter().filter(|object| !object.is_among(&fixture.settled));
    let all: Vec<_> = fixture.settled.iter().chain(created_late).collect();
    for object in &all {
        team.begin_delete(&object.kind, &object.name);
    }
    // Only now, so that the specs that were edited under suspension are never applied.
    for object in &fixture.suspended {
        team.edit(&object.kind, &object.name, json!({"suspend": false}));
    }
    for object in all {
        team.gone(&object.kind, &object.name);
    }
}

fn objects(team: &Team) -> Objects {
    let listed = team.cluster().kubectl(&["get", "moorline", "-n", team.name, "-o", "json"], "").unwrap();
    let listed: Value = serde_json::from_str(&listed).unwrap();
    let name = |object: &Value| format!("{} {}", object["kind"], object["metadata"]["name"]).replace('"', "");
    let objects: Objects = listed["items"].as_array().unwrap().iter().map(|it| (name(it), it.clone())).collect();
    assert!(objects.contains_key("KafkaAcl writes"), "the category moorline lists only {:?}", objects.keys());
    objects
}
