//! The invariants.

use std::collections::BTreeSet;

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{BLIND_SPOT, Entry, GRANT_KINDS, History, KINDS, covers, entries, mark};
use crate::{
    api::{Action, OWNER_MARK},
    engine::testing::{
        api_server::Stored,
        seconds,
        services::{Maker, Written, services},
    },
};

impl History {
    pub(super) async fn judge(&mut self) -> Result<(), String> {
        self.rig.check_alive();
        self.judge_writes()?;
        self.judge_outcome()?;
        self.judge_authorities()?;
        self.judge_topics()?;
        self.stays_as_it_is(11 * 60, "a pass after everything had settled wrote something").await
    }

    /// All is done within 30 s, so the next drift check finds nothing to do and nothing new to say.
    pub(super) async fn judge_promptness(&mut self) -> Result<(), String> {
        seconds(30).await;
        self.stays_as_it_is(27 * 3600, "something was left for the drift check").await
    }

    async fn stays_as_it_is(&self, for_seconds: u64, otherwise: &str) -> Result<(), String> {
        let writes = || (self.rig.cluster.state().writes, services().writes.len());
        let states = || {
            let objects = KINDS.into_iter().flat_map(|kind| self.rig.cluster.list(kind));
            objects.map(|(name, it)| format!("{name}: {}", it.ready("message"))).collect::<BTreeSet<_>>()
        };
        let (before, were) = (writes(), states());
        seconds(for_seconds).await;
        check(writes() == before, format!("{otherwise}: {:?} became {:?}", &were - &states(), &states() - &were))
    }

    fn judge_writes(&self) -> Result<(), String> {
        for write in &services().writes {
            let entry = (write.target.clone(), write.what.clone());
            if write.target == "topics" {
                self.judge_topic_write(write)?;
                continue;
            }
            if write.target == "thing" {
                let by_holder = self.deletions.iter().any(|(mark, at)| *mark == write.what && *at <= write.sent);

                check(write.action != Action::Delete || by_holder, "a resource was deleted by other than its holder")?;
                continue;
            }
            check(
                self.ever_claimed.contains(&entry) || self.is_sweep(write),
                format!("{entry:?} was written, though nobody claimed it"),
            )?;
            let throughout = |(start, end): &(Instant, Option<Instant>)| {
                *start + BLIND_SPOT <= write.sent && end.is_none_or(|end| write.sent < end)
            };
            let declared = self.spans.get(&entry).is_some_and(|spans| spans.iter().any(throughout));
            let revoked = write.action == Action::Delete && write.effective;
            check(
                !(revoked && declared),
                format!("{entry:?} was revoked at {:?} while declared", write.sent - self.began),
            )?;
        }
        Ok(())
    }

    fn judge_outcome(&self) -> Result<(), String> {
        let services = services();
        for (target, entries) in &services.grants {
            for entry in entries
                .iter()
                .filter(|(_, maker)| **maker == Maker::Operator)
                .map(|(it, _)| (target.clone(), it.clone()))
            {
                let is_accounted_for =
                    self.is_declared(&entry) || self.let_go.contains(&entry) || self.is_withheld(&entry);
                check(is_accounted_for, format!("{entry:?} was leaked"))?;
            }
        }
        for (kind, target) in GRANT_KINDS {
            for entry in self.holders(kind).iter().flat_map(|(_, object)| entries(object)) {
                check(services.entries(target).contains(&entry), format!("{entry} is missing from {target}"))?;
            }
        }
        for kind in KINDS {
            for (name, object) in self.rig.cluster.list(kind) {
                let reason = object.ready("reason");
                let is_outranked =
                    ["Conflict", "AlreadyExists"].contains(&reason.as_str()) && !["Acl", "Member"].contains(&kind);
                let at_rest = is_outranked || ["InSync", "Drifted"].contains(&reason.as_str());
                check(
                    at_rest && object.metadata.deletion_timestamp.is_none(),
                    format!("{kind} {name} is stuck in {reason}"),
                )?;
                let owner = services.things.get("thing").and_then(|thing| thing.fields.get(OWNER_MARK));
                let holds = kind == "Thing" && reason == "InSync" && object.spec["managementPolicy"] != "Observe";
                check(
                    !holds || owner == Some(&mark(&name)),
                    format!("{name} is Ready, but the resource is not its own"),
                )?;
            }
        }
        Ok(())
    }

    /// The objects that say they have what they declare.
    fn holders(&self, kind: &str) -> Vec<(String, Stored)> {
        let holds =
            |object: &Stored| object.ready("reason") == "InSync" && object.spec["managementPolicy"] != "Observe";
        self.rig.cluster.list(kind).into_iter().filter(|(_, object)| holds(object)).collect()
    }

    fn is_declared(&self, entry: &Entry) -> bool {
        self.spans.get(entry).is_some_and(|spans| spans.iter().any(|(_, end)| end.is_none()))
    }

    /// An authority that is stalled in a new scope keeps its grants in the old one, and lists them as pending.
    fn is_withheld(&self, (target, entry): &Entry) -> bool {
        self.rig.cluster.list("Authority").iter().any(|(_, it)| {
            let pending = it.status["pendingChanges"].as_array().into_iter().flatten();
            target == "policy"
                && it.ready("status") == "False"
                && !covers(&it.spec["scope"], entry)
                && it.claimed().contains(&entry.as_str())
                && pending.into_iter().any(|change| change["field"] == **entry)
        })
    }

    /// The entry `foreign` was there before any object, so only an adoption may take it.
    fn is_sweep(&self, write: &Written) -> bool {
        let ruled = |(scope, start, end): &(Value, Instant, Option<Instant>)| {
            covers(scope, &write.what) && *start <= write.sent && end.is_none_or(|end| write.sent < end + BLIND_SPOT)
        };
        (write.action, write.target.as_str()) == (Action::Delete, "policy")
            && self.rulings.iter().any(ruled)
            && (write.what != "foreign" || self.adopted.contains(&Value::Null))
    }

    fn judge_topic_write(&self, write: &Written) -> Result<(), String> {
        let (name, maker) = write.what.split_once(" made by ").unwrap();
        let asked = self.deletions.iter().any(|(topic, at)| topic == name && *at <= write.sent);
        let is_ours = maker == "Operator" || self.adopted.contains(&json!(name));
        check(write.action != Action::Delete || (asked && is_ours), format!("topic {} was wrongly deleted", write.what))
    }

    fn judge_authorities(&self) -> Result<(), String> {
        let rulers = self.holders("Authority");
        check(rulers.len() <= 1, "two authorities rule over the same entries")?;
        for (name, ruler) in rulers {
            for entry in services().entries("policy").into_iter().filter(|entry| covers(&ruler.spec["scope"], entry)) {
                check(
                    self.is_declared(&("policy".into(), entry.clone())),
                    format!("{name} is Ready beside the stray {entry}"),
                )?;
            }
        }
        Ok(())
    }

    fn judge_topics(&self) -> Result<(), String> {
        let holders = self.holders("Topic");
        for (name, holder) in &holders {
            let rivals = holders.iter().filter(|(_, other)| other.spec["name"] == holder.spec["name"]);
            check(rivals.count() == 1, format!("{name} shares its topic"))?;
            let secret = self.rig.cluster.get("Secret", &format!("{}/login", &name[..1])).unwrap();
            let live = services().topics.get(holder.spec["name"].as_str().unwrap()).cloned();
            let live = live.map(|topic| (json!(topic.size), topic.password.map(|it| BASE64.encode(it))));
            let declared = (holder.spec["size"].clone(), secret.data.get("password").cloned());
            check(live == Some(declared), format!("{name} is Ready, but its topic is {live:?}"))?;
        }
        Ok(())
    }
}

pub(super) fn check(holds: bool, otherwise: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}
