//! Reads the resources of a collection with as few calls as will do.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use super::{
    collection::Collection,
    descriptor::{Descriptor, List, Scope, State},
    desired::Desired,
    identity::PROJECT,
    operations::classify,
    request::Values,
    spec::UNNAMED,
};
use crate::{
    api::{Key, OWNER_MARK, Reason, Scalar},
    engine::{
        Problem, Result,
        resources::{Search, at_once},
    },
    google::{
        client::{Client, if_exists},
        names::last_part,
    },
    json,
    net::MOST_PAGES,
};

#[derive(Default)]
pub struct Observed {
    /// One that is absent is not here.
    pub entries: HashMap<Key, Result<Found>>,
    /// The entries whose writes have to wait for an operation.
    pub locked: BTreeSet<Key>,
}

#[derive(Clone)]
pub struct Found {
    pub id: String,
    pub value: Value,
    /// For a global name, the projects that were not seen to have it. `None` is the provider's.
    pub is_not_in: Vec<(Option<String>, Absence)>,
}

#[derive(Clone)]
pub enum Absence {
    Certain,
    /// The project could not be listed.
    Unknown(Problem),
}

/// The items of a listing.
pub struct Listing {
    pub items: Vec<Value>,
    pub is_complete: bool,
}

impl Observed {
    pub fn found(&self, key: &Key) -> Option<&Found> {
        self.entries.get(key)?.as_ref().ok()
    }

    pub fn present(&self, descriptor: &Descriptor, key: &Key) -> Option<&Found> {
        self.found(key).filter(|found| descriptor.state(&found.value) != Some(State::Absent))
    }
}

impl Descriptor {
    pub fn state(&self, resource: &Value) -> Option<State> {
        let states = self.states.as_ref()?;
        states.values.get(&Scalar::text_of(json::get(resource, &states.field))).copied()
    }

    pub fn owner(&self, resource: &Value) -> Option<String> {
        json::get(resource, self.mark.as_ref()?)[OWNER_MARK].as_str().map(str::to_owned)
    }

    /// `None` if `value` is not one of its resources.
    pub fn found(&self, value: Value) -> Option<Found> {
        let parts = self.id.fields.iter().map(|field| json::get(&value, field).as_str().map(last_part));
        Some(Found { id: parts.collect::<Option<Vec<_>>>()?.join("/"), value, is_not_in: Vec::new() })
    }
}

impl Found {
    fn key(&self) -> Key {
        Key::new([self.id.as_str()])
    }
}

impl Collection {
    pub async fn read_entries(&self, client: &Client, keys: &BTreeSet<Key>, desired: &[&Desired]) -> Result<Observed> {
        let mut observed = Observed::default();
        let named: BTreeSet<_> = keys.iter().filter(|key| !key.as_str().starts_with(UNNAMED)).collect();
        // Before the read, so that it shows what the operation did.
        observed.locked = client.locks.locked(client, self, keys).await;
        if self.descriptor.part.is_some() {
            let parts = self.parts(client).await?.unwrap_or_default().into_iter();
            observed.entries.extend(parts.filter_map(|it| self.descriptor.found(it)).map(|it| (it.key(), Ok(it))));
            return Ok(observed);
        }
        let projects: BTreeMap<_, _> = desired.iter().map(|it| (&it.key, it.project.as_deref())).collect();
        let mut by_project = BTreeMap::<_, BTreeSet<_>>::new();
        named
            .iter()
            .for_each(|key| _ = by_project.entry(projects.get(key).copied().flatten()).or_default().insert(*key));
        for (project, keys) in by_project.into_iter().filter(|(_, keys)| keys.len() > 1) {
            let listed = match self.list_instead(client, project, keys.len() - 1).await {
                // Other projects are in this collection too, and go on.
                Err(problem) if self.descriptor.id.scope == Scope::Global => {
                    observed.entries.extend(keys.into_iter().map(|key| (key.clone(), Err(problem.clone()))));
                    continue;
                }
                listed => listed?.into_iter(),
            };
            let listed = listed.filter_map(|it| self.descriptor.found(it)).map(|it| (it.key(), Ok(it)));
            observed.entries.extend(listed.filter(|(key, _)| keys.contains(key)));
        }
        // A listing can lag, so only a read shows that something is absent.
        let unseen: Vec<_> = named.into_iter().filter(|key| !observed.entries.contains_key(key)).collect();
        let mut reads = Vec::new();
        for key in &unseen {
            let places = desired.iter().filter(|it| it.key == **key).map(|it| it.project.clone()).collect();
            reads.push(self.get_and_place(client, key, places));
        }
        let reads = at_once(reads).await;
        let outage = |read: &Result<_>| read.as_ref().err().filter(|it| it.reason.is_outage()).cloned();
        if let Some(problem) = reads.first().and_then(outage)
            && observed.entries.is_empty()
            && reads.iter().all(|read| outage(read).is_some())
        {
            return Err(problem);
        }
        observed
            .entries
            .extend(unseen.into_iter().zip(reads).filter_map(|(key, it)| Some((key.clone(), it.transpose()?))));
        Ok(observed)
    }

    /// What a listing of at most this many pages shows. It is empty where a listing will not do.
    async fn list_instead(&self, client: &Client, project: Option<&str>, pages: usize) -> Result<Vec<Value>> {
        let Some(list) = self.descriptor.list.as_ref().filter(|list| !list.partial) else { return Ok(Vec::new()) };
        match self.list(client, list, &self.in_project(client, project), pages).await {
            Ok(listing) => Ok(listing.items),
            Err(problem) if problem.reason.is_outage() => Err(problem),
            Err(_) => Ok(Vec::new()),
        }
    }

    /// The values for calls that name the project apart from the path.
    pub fn in_project<'a>(&'a self, client: &'a Client, project: Option<&'a str>) -> Values<'a> {
        let defaults = [(PROJECT, project.or(client.defaults.get(PROJECT))), ("region", client.defaults.get("region"))];
        Values {
            others: defaults.into_iter().filter_map(|(name, id)| Some((name, id?))).collect(),
            ..Values::new(self)
        }
    }

    pub async fn list(&self, client: &Client, list: &List, values: &Values<'_>, pages: usize) -> Result<Listing> {
        let (mut items, mut token) = (Vec::new(), None);
        for _ in 0..pages.min(MOST_PAGES) {
            let mut request = values.request(&list.call);
            request.query.extend(token.map(|token| ("pageToken".into(), token)));
            let mut page = request.send(client, self).await?;
            token = page["nextPageToken"].as_str().filter(|token| !token.is_empty()).map(str::to_owned);
            items.append(page[&list.items].as_array_mut().unwrap_or(&mut Vec::new()));
            if token.is_none() {
                return Ok(Listing { items, is_complete: true });
            }
        }
        Ok(Listing { items, is_complete: false })
    }

    /// Every resource of the collection, as its listing shows it.
    pub async fn list_all(&self, client: &Client, project: Option<&str>) -> Result<Vec<Found>> {
        let items = match &self.descriptor.list {
            Some(list) => match self.list(client, list, &self.in_project(client, project), MOST_PAGES).await? {
                Listing { items, is_complete: true } => items,
                _ => {
                    return Err(Problem::new(
                        Reason::Rejected,
                        format!("the listing has more than {MOST_PAGES} pages."),
                    ));
                }
            },
            None => self.parts(client).await?.unwrap_or_default(),
        };
        Ok(items.into_iter().filter_map(|item| self.descriptor.found(item)).collect())
    }

    pub async fn get(&self, client: &Client, id: &str) -> Result<Option<Found>> {
        if self.descriptor.part.is_some() {
            return Ok(self.list_all(client, None).await?.into_iter().find(|found| found.id == id));
        }
        let Some(value) = self.read_json(client, id).await? else { return Ok(None) };
        let found = self.descriptor.found(value).map(|found| Found { id: id.to_owned(), ..found });
        found
            .map(Some)
            .ok_or_else(|| Problem::retrying("the response names no resource. Check the provider's endpoints."))
    }

    async fn read_json(&self, client: &Client, id: &str) -> Result<Option<Value>> {
        let values = Values { id: id.to_owned(), ..Values::new(self) };
        let read = if_exists(values.request(&self.descriptor.get).send(client, self).await).map_err(classify)?;
        client.request_ids.note_read(&values.path(), read.as_ref());
        Ok(read)
    }

    /// The items of the parent's list; `None` if there is no parent.
    pub async fn parts(&self, client: &Client) -> Result<Option<Vec<Value>>> {
        let list = self.descriptor.part.as_deref().unwrap_or_default();
        match self.read_json(client, "").await? {
            // Written back, a list that is not there would take every part away.
            Some(parent) if !parent["name"].is_string() => {
                Err(Problem::retrying("the response names no resource. Check the provider's endpoints."))
            }
            parent => Ok(parent.map(|parent| json::items(&parent[list]).to_vec())),
        }
    }

    /// A resource with a global name says only the number of its project, so a listing has to tell where it is.
    async fn get_and_place(
        &self,
        client: &Client,
        key: &Key,
        projects: BTreeSet<Option<String>>,
    ) -> Result<Option<Found>> {
        let Some(mut found) = self.get(client, &Values::of(self, key).id).await? else { return Ok(None) };
        let Some(list) = self.descriptor.list.as_ref().filter(|_| self.descriptor.id.scope == Scope::Global) else {
            return Ok(Some(found));
        };
        for project in projects {
            let mut request = self.in_project(client, project.as_deref()).request(&list.call);
            request.query.push(("prefix".into(), found.id.clone()));
            match request.send(client, self).await.map_err(Problem::from) {
                Ok(page) if json::items(&page[&list.items]).iter().any(|it| it["name"] == found.id) => {}
                Ok(_) => found.is_not_in.push((project, Absence::Certain)),
                Err(problem) if problem.reason.is_outage() => return Err(problem),
                Err(problem) => found.is_not_in.push((project, Absence::Unknown(problem))),
            }
        }
        Ok(Some(found))
    }

    /// Finds the resources that Google has named: by the id on record, else by the owner mark.
    pub async fn find_unnamed(&self, client: &Client, observed: &mut Observed, searches: Vec<Search>) {
        let is_needed = searches.len() > 1 || searches.iter().any(|search| search.id.is_none());
        let mut listed = if is_needed { Some(self.list_all(client, None).await) } else { None };
        for Search { key, mark, id } in searches {
            let in_list = listed.iter().flatten().flatten().find(|found| Some(&found.id) == id.as_ref()).cloned();
            let mut found = match (&id, in_list) {
                (Some(id), None) => self.get(client, id).await,
                (_, in_list) => Ok(in_list),
            };
            if matches!(found, Ok(None)) {
                if listed.is_none() {
                    listed = Some(self.list_all(client, None).await);
                }
                found = listed.as_ref().map_or(Ok(None), |listed| self.marked(listed, &mark));
            }
            observed.entries.extend(found.transpose().map(|found| (key, found)));
        }
    }

    fn marked(&self, listed: &Result<Vec<Found>>, mark: &str) -> Result<Option<Found>> {
        let all = listed.as_ref().map_err(|problem| {
            let message = format!(
                "Google picks its id, so nothing is created until a listing shows whether it exists: {problem}"
            );
            let problem = classify(problem.clone().into()).problem().clone();
            Problem::new(problem.reason, message)
        })?;
        match &all.iter().filter(|it| self.descriptor.owner(&it.value).as_deref() == Some(mark)).collect::<Vec<_>>()[..]
        {
            [one, other, ..] => Err(Problem::new(
                Reason::Conflict,
                format!(
                    "both {} and {} have this object's {OWNER_MARK} label. Delete one, or its label.",
                    one.id, other.id
                ),
            )),
            one => Ok(one.first().copied().cloned()),
        }
    }
}
