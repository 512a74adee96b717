//! Makes the objects of one import refer to each other, so that they are applied and deleted in the right order.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::engine::preview::import::Importer;

/// The objects that can be referred to, each known by its place among all that are printed.
#[derive(Default)]
pub struct Referents<'a> {
    /// By kind, then by each name that the resource has in its service.
    known: HashMap<&'static str, HashMap<String, (usize, &'a str)>>,
    /// What each of them has come to refer to.
    uses: HashMap<usize, Vec<usize>>,
}

impl<'a> Referents<'a> {
    pub fn add(&mut self, place: usize, importer: &dyn Importer, name: &'a str, spec: &Value) {
        for remote_name in importer.remote_names(spec) {
            self.known.entry(importer.kind().names.kind).or_default().insert(remote_name, (place, name));
            self.uses.entry(place).or_default();
        }
    }

    /// Puts references into the spec of the object at `place`. Where one would close a cycle, the name stays.
    pub fn refer(&mut self, place: usize, importer: &dyn Importer, spec: &mut Value) {
        if self.known.is_empty() {
            return;
        }
        importer.refer(spec, &mut |kind, remote_name| {
            let (referent, name) = *self.known.get(kind)?.get(remote_name)?;
            if self.leads_to(referent, place) {
                return None;
            }
            self.uses.get_mut(&place).into_iter().for_each(|used| used.push(referent));
            Some(name.to_owned())
        });
    }

    fn leads_to(&self, start: usize, end: usize) -> bool {
        let (mut ahead, mut seen) = (vec![start], HashSet::new());
        while let Some(next) = ahead.pop() {
            if seen.insert(next) {
                ahead.extend(self.uses.get(&next).into_iter().flatten());
            }
        }
        seen.contains(&end)
    }
}
