//! Whether a value that cannot be read back has been written.

use tokio::time::Instant;

use super::Case;
use crate::engine::{
    Problem,
    exclusive::{Claim, Resources, ownership},
};

#[derive(Clone, Copy, PartialEq)]
pub enum SecretState {
    Current,
    /// Written, but an earlier write may land on top of it until then.
    Doubtful(Instant),
    Outdated,
}

impl<T: Resources> Case<'_, T> {
    pub(super) fn find_secret(&mut self, claim: &Claim<T::Want>) -> Result<(), Problem> {
        if let Some(reference) = T::secret(&claim.want) {
            let version = self.scene.secrets.version(&self.claimant.object.id, reference)?;
            self.receipt = version.map(|version| ownership::receipt(&self.key, reference, version));
        }
        Ok(())
    }

    pub(super) fn secret_state(&self) -> SecretState {
        let Some(receipt) = &self.receipt else { return SecretState::Current };
        match self.memory.receipt(&self.key).filter(|sent| sent.key == *receipt).map(|sent| sent.doubtful_until) {
            Some(None) => SecretState::Current,
            Some(Some(until)) if self.scene.now < until => SecretState::Doubtful(until),
            None if self.claimant.records(receipt) && !self.claimant.object.is_requested() => SecretState::Current,
            _ => SecretState::Outdated,
        }
    }
}
