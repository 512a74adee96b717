//! Plans for an object whose Secret has what the service gave.

use std::sync::Arc;

use jiff::SignedDuration;

use super::store::Label;
use crate::{
    api::{self, Action, Difference, Key, REQUESTED_AT, Reason},
    engine::{
        error::{Problem, Result},
        kube::{Presence, foreign_secret},
        plan::{PlanInput, State, Task},
        strategy::resources::{
            ownership::Ownership,
            passwords::secret::Seen,
            planner::ResourcePlanner,
            record::{self, OwnershipKeys, Record},
            target::{Claim, Desired, Existing, Member, Payload, ResourceStrategy, Resources},
        },
    },
};

/// For how long a resource whose secret has been stored may still read as absent.
const READS_LAG: SignedDuration = SignedDuration::from_mins(2);

/// The Secret that the spec names.
enum Destination {
    Absent,
    Own(Label, Box<str>),
    /// See [`Presence::Unknown`].
    Unknown,
}

/// The label of a Secret that an object has on record for `key`.
pub fn label<T: Resources>(input: &PlanInput<'_, ResourceStrategy<T>>, object: &Member<T>, key: &Key) -> Option<Label> {
    Record::parse(key, &object.status.claimed).outputs.iter().find_map(|name| {
        let Ok(Presence::Present(secret)) = input.secrets.find(&object.id, name) else { return None };
        Label::of(secret, &input.target.name_in_secret(key))
    })
}

impl<T: Resources> ResourcePlanner<'_, T> {
    fn destination(&self, name: &str) -> Result<Destination> {
        Ok(match self.input.secrets.find(&self.object.id, name)? {
            Presence::Present(secret) => match Label::of(secret, &self.input.target.name_in_secret(&self.key)) {
                Some(label) => Destination::Own(label, secret.version.clone()),
                None => return Err(foreign_secret(name)),
            },
            Presence::Absent => Destination::Absent,
            Presence::Unknown => Destination::Unknown,
        })
    }

    /// The secret is asked for once the resource is as declared, and again after each edit or request.
    pub fn manage_with_read_secret(
        &mut self,
        claim: &Claim<T::Desired>,
        name: &Arc<str>,
        ownership: Option<Ownership>,
    ) -> Result<State> {
        let state = self.create_or_update(claim, ownership)?;
        let Some(found) = self.found.filter(|_| state.reason == Reason::InSync) else { return Ok(state) };
        let version = api::digest(&format!("{} {:?}", self.object.generation, self.object.requested_at));
        let is_current = match self.destination(name)? {
            Destination::Own(label, _) => label.id == found.id && label.version == version,
            Destination::Absent => false,
            Destination::Unknown => self.recorded.outputs.contains(name),
        };
        self.record.outputs.insert(name.clone());
        if is_current {
            return Ok(self.delete_secrets_but(Some(name)).unwrap_or(state));
        }
        let (task, resource) = (
            Task::whole(&record::output(&self.key, name), Action::Update),
            self.input.target.name_in_secret(&self.key),
        );
        let label = Label { resource, id: found.id.clone(), version: version.clone(), since: self.input.clock };
        let difference =
            Difference { field: format!("Secret {name}"), current: None, desired: Some("(hidden)".into()) };
        self.plan.open.insert(task.clone());
        self.report.pending.push(difference.clone());
        let payload = Payload::FillSecret(name.clone(), label.into());
        Ok(self.attempt(task, version, payload, vec![difference]).unwrap_or_else(|obstacle| obstacle))
    }

    /// The record has a receipt once the resource and its Secret have been seen together.
    pub fn manage_with_given_secret(
        &mut self,
        claim: &Claim<T::Desired>,
        name: &Arc<str>,
        ownership: Option<Ownership>,
    ) -> Result<State> {
        let destination = self.destination(name)?;
        match self.found {
            Some(found) => self.keep_with_secret(claim, found, (name, destination), ownership),
            None => self.create_with_secret(claim, name, destination),
        }
    }

    fn create_with_secret(
        &mut self,
        claim: &Claim<T::Desired>,
        name: &Arc<str>,
        destination: Destination,
    ) -> Result<State> {
        if let (Destination::Own(label, _), false) = (destination, self.object.has_record()) {
            let message = format!(
                "Secret {name} belongs to {}, which this object does not manage. To keep that resource, set \
                 spec.name to its name, set adopt: true, and remove writeOutputsTo.secret. To get a new one, delete \
                 the Secret.",
                label.id
            );
            return Err(Problem::new(Reason::AlreadyExists, message));
        }
        if self.recorded.ownership.creating && self.history.not_created.contains(&self.object.id.uid) {
            // That would be the id from a create before the last.
            self.record.ownership.id = None;
        }
        let deletion = Task::whole(&self.key, Action::Delete);
        if self.recorded.receipt.is_some() || !self.tried().was_accepted(&deletion) {
            if self.was_just_written(&self.key) || self.is_too_new_to_read() {
                return Ok(self.awaiting(Action::Create));
            }
            match self.need_for_a_person() {
                // Only a request that follows the message counts. It clears the record, and the next pass creates.
                Some(state) if self.object.is_requested() && self.object.says(state.reason) => {
                    (self.record.ownership, self.record.receipt) = Default::default();
                    return Ok(self.awaiting(Action::Create));
                }
                Some(state) => return Ok(state),
                None => {}
            }
        }
        self.record.ownership = OwnershipKeys::default();
        let state = self.create_or_update(claim, None)?;
        if self.record.ownership.creating {
            self.record.outputs.insert(name.clone());
        }
        Ok(state)
    }

    /// Why a resource that is absent is not simply created.
    fn need_for_a_person(&self) -> Option<State> {
        let advice = format!("change the annotation {REQUESTED_AT} to create another");
        if let Some(id) = &self.record.ownership.id {
            let words = format!("was {id}, which someone has deleted. If you still need one, {advice}.");
            return Some(self.say(Reason::Rejected, words));
        }
        let words = format!(
            "may exist, but the response with its secret was lost. Nothing is deleted or created. Look in the service \
             for one that nobody uses, delete it, and {advice}."
        );
        self.has_lost_secret().then(|| self.say(Reason::OperationFailed, words))
    }

    fn keep_with_secret(
        &mut self,
        claim: &Claim<T::Desired>,
        found: &Existing,
        (name, destination): (&Arc<str>, Destination),
        ownership: Option<Ownership>,
    ) -> Result<State> {
        let version = match destination {
            Destination::Own(label, _) if label.id == found.id => {
                let state = self.create_or_update(claim, ownership)?;
                self.record.receipt = Some(record::receipt(&self.key, &found.id));
                return Ok(state);
            }
            Destination::Own(_, version) => Some(version),
            Destination::Absent => None,
            Destination::Unknown => return self.keeping_receipt(claim, ownership),
        };
        let was_made_for_it = self.recorded.outputs.contains(name) && claim.desired.is_named_by_service();
        if self.recorded.receipt.is_some() || !was_made_for_it {
            let mut state = self.keeping_receipt(claim, ownership)?;
            let words = format!(
                "gave its secret only once, and Secret {name} does not have it. Put the Secret or its name back, or \
                 delete this object and create it again."
            );
            state.worsen(self.say(Reason::Rejected, words));
            return Ok(state);
        }
        if self.was_just_written(&self.key) {
            return Ok(self.awaiting(Action::Create));
        }
        // The Secret is read once more before the deletion, since the watch may be behind.
        Ok(self.remove_entry(&self.key.clone(), Some(Seen { name: name.clone(), version })))
    }

    fn keeping_receipt(&mut self, claim: &Claim<T::Desired>, ownership: Option<Ownership>) -> Result<State> {
        let state = self.create_or_update(claim, ownership)?;
        self.record.receipt.clone_from(&self.recorded.receipt);
        Ok(state)
    }

    /// Whether its secret was stored so recently that a read may not show the resource.
    pub fn is_too_new_to_read(&self) -> bool {
        let is_recent = |label: Label| self.input.clock.duration_since(label.since).abs() < READS_LAG;
        let is_deleted = self.tried().was_accepted(&Task::whole(&self.key, Action::Delete));
        self.is_given_once()
            && self.recorded.ownership != OwnershipKeys::default()
            && self.recorded.receipt.is_none()
            && !is_deleted
            && !self.history.not_created.contains(&self.object.id.uid)
            && label(self.input, self.object, &self.key).is_some_and(is_recent)
    }

    /// Whether a create may have landed, and nothing tells what it made.
    pub fn has_lost_secret(&self) -> bool {
        let OwnershipKeys { creating, id, .. } = &self.record.ownership;
        self.is_given_once() && *creating && id.is_none() && !self.history.not_created.contains(&self.object.id.uid)
    }

    fn is_given_once(&self) -> bool {
        self.object.kind.gives_secrets()
    }
}
