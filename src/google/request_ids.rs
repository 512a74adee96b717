//! A write that got no answer is sent again under the same id, so that it is not carried out twice.

use std::collections::HashMap;

use parking_lot::Mutex;
use serde_json::Value;
use uuid::Uuid;

use crate::{api, engine::Failure};

/// By resource, the last write if it got no answer.
#[derive(Default)]
pub struct RequestIds(Mutex<HashMap<String, Request>>);

pub struct Request {
    pub id: String,
    is_repeat: bool,
    /// Hashes of the write, and of the resource as it was before.
    write: String,
    before: String,
}

impl RequestIds {
    pub fn take(&self, (resource, live): (&str, Option<&Value>), write: &str) -> Request {
        let (write, before) = (api::digest(write), state(live));
        match self.0.lock().remove(resource).filter(|earlier| earlier.write == write) {
            Some(earlier) => Request { is_repeat: true, ..earlier },
            None => Request { id: Uuid::new_v4().to_string(), is_repeat: false, write, before },
        }
    }

    /// Keeps the id for as long as it is open whether the write has landed.
    pub fn answered(&self, resource: &str, request: Request, failure: Option<&Failure>) {
        let is_open = |failure: &Failure| {
            matches!(failure, Failure::Unknown(_)) || (request.is_repeat && failure.problem().reason.is_outage())
        };
        if failure.is_some_and(is_open) {
            self.keep(resource, request);
        }
    }

    fn keep(&self, resource: &str, request: Request) {
        self.0.lock().insert(resource.to_owned(), request);
    }

    /// Once the resource has changed, the same write is a new one, such as a repair. With the old id, Google
    /// would ignore it.
    pub fn note_read(&self, resource: &str, live: Option<&Value>) {
        let mut unanswered = self.0.lock();
        if unanswered.get(resource).is_some_and(|request| request.before != state(live)) {
            unanswered.remove(resource);
        }
    }
}

fn state(live: Option<&Value>) -> String {
    api::digest(&live.unwrap_or(&Value::Null).to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_id_is_used_again_only_until_a_read_shows_that_its_write_has_landed() {
        let (before, after) = (json!({"urlMap": "old"}), json!({"urlMap": "new"}));
        for (read, is_used_again) in [(&before, true), (&after, false)] {
            let ids = RequestIds::default();
            let first = ids.take(("proxy", Some(&before)), "set new");
            let id = first.id.clone();
            ids.keep("proxy", first);
            ids.note_read("proxy", Some(read));
            assert_eq!(ids.take(("proxy", Some(&before)), "set new").id == id, is_used_again);
        }
    }
}
