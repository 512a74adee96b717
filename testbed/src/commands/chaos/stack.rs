//! Churns Google resources that refer to each other, in a project where nothing exists until it is created.

use std::{collections::BTreeMap, rc::Rc};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use reqwest::Method;
use serde_json::{Value, json};
use testbed::{
    cluster::Cluster,
    emulator::{Effect, Emulator, Fault, Google},
    providers, wait_for,
};

use super::{
    collection, items,
    stack_objects::{KINDS, Kind, PROJECT, PROVIDER, ROLE, SLOTS, alert_policy, grant, name, referents, text, topic},
};

const FOREIGN_MEMBER: &str = "user:foreign@example.com";

pub struct Stack {
    cluster: Rc<Cluster>,
    google: Rc<Emulator<Google>>,
    dice: Rng,
    /// What someone else has in the project, by the emulator's key.
    foreign: BTreeMap<String, Value>,
    /// The keys of the files that were put in buckets.
    files: Vec<String>,
}

struct Object {
    kind: Kind,
    name: String,
    is_deleted: bool,
    document: Value,
}

impl Stack {
    /// Adds the provider, the foreign resources, and every object.
    pub fn new(cluster: Rc<Cluster>, google: Rc<Emulator<Google>>, dice: Rng) -> Result<Self> {
        cluster.apply(&providers::list(&providers::google(PROVIDER, PROJECT, "moorline", &google)))?;
        for (method, path, body) in [
            (Method::PUT, format!("/v1/{}", topic("foreign")), json!({"labels": {"word": "foreign"}})),
            (Method::POST, format!("/v1/projects/{PROJECT}/serviceAccounts"), json!({"accountId": "foreign"})),
            // It looks like one of ours, but has no owner mark.
            (Method::POST, format!("/v3/projects/{PROJECT}/alertPolicies"), alert_policy("strict-0 word-0")),
        ] {
            let reply = google.ask(method, &path, body)?;
            ensure!(reply.status == 200, "{path}: {}", reply.body);
        }
        let binding = json!({"role": ROLE, "members": [FOREIGN_MEMBER]});
        google.service().iam.plant(&topic("foreign"), json!({"bindings": [binding]}));
        let mut stack = Self { cluster, google, dice, foreign: BTreeMap::new(), files: Vec::new() };
        stack.foreign = stack.resources();
        stack.apply_all()?;
        Ok(stack)
    }

    /// Compares Google with the objects, and brings back those that were deleted.
    pub fn check_and_refill(&mut self) -> Result<()> {
        self.settle()?;
        self.apply_all()
    }

    fn apply_all(&mut self) -> Result<()> {
        KINDS.into_iter().try_for_each(|kind| (0..SLOTS).try_for_each(|slot| self.apply(kind, &name(slot))))
    }

    pub fn files(&self) -> usize {
        self.files.len()
    }

    pub fn misbehave(&mut self, effect: Effect) {
        // The first is the create that cannot simply be repeated.
        let calls = ["POST /v3/", "/alertPolicies", "/serviceAccounts", "/topics", "/compute/", "/storage/"];
        self.google.inject(Fault::once(calls[self.dice.usize(..calls.len())], effect));
    }

    /// Fails on what must never be so, even for a moment.
    pub fn churn(&mut self) -> Result<()> {
        let (kind, name) = (KINDS[self.dice.usize(..KINDS.len())], name(self.dice.u8(..SLOTS)));
        // The comparison starts from the API server's objects, so a call may fail.
        let _ = if self.dice.u8(..3) == 0 { self.delete(kind, &name) } else { self.apply(kind, &name) };
        if self.dice.u8(..4) == 0 {
            self.store_file(&name)?;
        }
        self.check_nothing_is_harmed()
    }

    /// Compares Google with the objects, and again once all are deleted. Returns how much the first time found.
    pub fn check_and_dismantle(&mut self) -> Result<usize> {
        let count = self.settle()?;
        for object in self.objects()? {
            self.delete(object.kind, &object.name)?;
        }
        self.settle()?;
        Ok(count)
    }

    fn settle(&mut self) -> Result<usize> {
        let count = wait_for("Google to match the stack", || {
            let objects = self.objects()?;
            self.unblock(&objects)?;
            self.compare(&objects)
        })?;
        self.check_nothing_is_harmed().map(|()| count)
    }

    fn apply(&mut self, kind: Kind, name: &str) -> Result<()> {
        let object = kind.object(name, &mut self.dice);
        let edited = self.cluster.request(Method::PATCH, &path(kind, name), Some(&object));
        edited.or_else(|_| self.cluster.request(Method::POST, &collection(kind.plural()), Some(&object))).map(drop)
    }

    fn delete(&self, kind: Kind, name: &str) -> Result<()> {
        self.cluster.request(Method::DELETE, &path(kind, name), None).map(drop)
    }

    /// It is refused while there is no such bucket.
    fn store_file(&mut self, bucket: &str) -> Result<()> {
        let file = format!("file-{}", self.files.len());
        if self.google.ask(Method::POST, &format!("/storage/v1/b/{bucket}/o"), json!({"name": file}))?.status == 200 {
            self.files.push(format!("storage/b/{bucket}/o/{file}"));
        }
        Ok(())
    }

    fn objects(&self) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        for kind in KINDS {
            objects.extend(items(&self.cluster.get(&collection(kind.plural()))?["items"]).map(|document| Object {
                kind,
                name: text(&document["metadata"]["name"]).to_owned(),
                is_deleted: document["metadata"]["deletionTimestamp"].is_string(),
                document: document.clone(),
            }));
        }
        Ok(objects)
    }

    /// Ends the waits that are right, as a person would. Whatever still waits after that is stuck.
    fn unblock(&mut self, objects: &[Object]) -> Result<()> {
        for object in objects.iter().filter(|object| !object.is_deleted) {
            for (kind, name) in referents(&object.document["spec"]) {
                match objects.iter().find(|other| other.kind == kind && other.name == name) {
                    None => self.apply(kind, name)?,
                    Some(referent) if referent.is_deleted => self.delete(object.kind, &object.name)?,
                    Some(_) => {}
                }
            }
        }
        for bucket in objects.iter().filter(|object| object.is_deleted && object.kind == Kind::StorageBucket) {
            let has_files = self.files.iter().any(|file| file.starts_with(&format!("storage/b/{}/", bucket.name)));
            if has_files && bucket.document["status"]["conditions"][0]["reason"] == "ApprovalNeeded" {
                let orphan = json!({"spec": {"deletionPolicy": "Orphan"}});
                self.cluster.request(Method::PATCH, &path(bucket.kind, &bucket.name), Some(&orphan))?;
            }
        }
        Ok(())
    }

    fn compare(&self, objects: &[Object]) -> Result<usize> {
        let is_settled = |Object { is_deleted, document, .. }: &&Object| {
            let is_current = document["status"]["observedGeneration"] == document["metadata"]["generation"];
            !is_deleted && is_current && document["status"]["conditions"][0]["status"] == "True"
        };
        let describe = |it: &Object| format!("{:?} {}: {}", it.kind, it.name, it.document["status"]);
        let stuck: Vec<_> = objects.iter().filter(|object| !is_settled(object)).map(describe).collect();
        ensure!(stuck.is_empty(), "these are stuck:\n{}", stuck.join("\n"));

        // Lists and not sets, so that a second copy shows.
        let mut declared: Vec<_> = objects.iter().map(|it| it.kind.entry(&it.name, &it.document["spec"])).collect();
        declared.push(grant(&topic("foreign"), ROLE, FOREIGN_MEMBER));
        let mut found = self.grants();
        for (key, body) in self.resources() {
            if self.foreign.contains_key(&key) || self.files.contains(&key) {
                continue;
            }
            let kind = Kind::of_key(&key).with_context(|| format!("nothing declares {key}"))?;
            let name = key.rsplit('/').next().and_then(|id| id.split('@').next()).unwrap_or_default();
            // A bucket may have been orphaned.
            if kind != Kind::StorageBucket || objects.iter().any(|it| it.kind == kind && it.name == name) {
                found.push(kind.entry(name, &body));
            }
        }
        declared.sort();
        found.sort();
        ensure!(found == declared, "Google has {found:#?}, and the objects declare {declared:#?}");
        Ok(found.len())
    }

    fn check_nothing_is_harmed(&self) -> Result<()> {
        let (resources, grants) = (self.resources(), self.grants());
        for (key, body) in &self.foreign {
            ensure!(resources.get(key) == Some(body), "{key} is someone else's, and has changed");
        }
        for file in &self.files {
            ensure!(resources.contains_key(file), "{file} was lost");
        }
        ensure!(grants.iter().any(|grant| grant.ends_with(FOREIGN_MEMBER)), "someone else's grant was revoked");
        for grant in grants {
            ensure!(!grant.contains("deleted:"), "a grant has outlived its account: {grant}");
        }
        Ok(())
    }

    fn resources(&self) -> BTreeMap<String, Value> {
        let resources = &mut self.google.service().resources;
        resources.keys(PROJECT).into_iter().filter_map(|key| Some((key.clone(), resources.get(&key)?))).collect()
    }

    fn grants(&self) -> Vec<String> {
        let parents = (0..SLOTS).flat_map(|slot| [topic(&name(slot)), format!("b/{}", name(slot))]);
        let mut grants = Vec::new();
        for parent in parents.chain([topic("foreign")]) {
            let policy = self.google.service().iam.policy(&parent);
            for binding in items(&policy["bindings"]) {
                let role = text(&binding["role"]);
                grants.extend(items(&binding["members"]).map(|member| grant(&parent, role, text(member))));
            }
        }
        grants
    }
}

fn path(kind: Kind, name: &str) -> String {
    format!("{}/{name}", collection(kind.plural()))
}
