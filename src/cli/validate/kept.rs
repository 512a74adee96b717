//! What stays in memory of each object once it is checked.

use serde_json::Value;

use super::{Checked, Fault};
use crate::cli::{input::Manifest, terminal::counted};

/// Two bytes of input can make a fault of two hundred. Past this much, each object keeps only its first.
const BYTES_OF_FAULTS: usize = 8 << 20;

/// The line of each is found by a walk through the object.
const MOST_FAULTS_OF_OBJECT: usize = 200;

#[derive(Default)]
pub struct Keeper {
    bytes_of_faults: usize,
}

impl Keeper {
    pub fn keep<'a>(&mut self, checked: Checked<'a, Value>) -> Checked<'a> {
        let Checked { manifest, kind, object, mut faults, mut warnings } = checked;
        let bytes = |fault: &Fault| 2 * size_of::<Fault>() + fault.field.capacity() + fault.message.capacity();
        self.bytes_of_faults += faults.iter().chain(&warnings).map(bytes).sum::<usize>();
        let kept = if self.bytes_of_faults > BYTES_OF_FAULTS { 1 } else { MOST_FAULTS_OF_OBJECT };
        if let Some(([.., last], others @ [_, ..])) = faults.split_at_mut_checked(kept) {
            last.message += &format!(" (and {})", counted(others.len(), "more fault"));
            faults.truncate(kept);
        }
        faults.shrink_to_fit();
        warnings.truncate(kept);
        warnings.shrink_to_fit();
        let object = if faults.is_empty() { Manifest::made(&object) } else { manifest.clone() };
        Checked { manifest, kind, object, faults, warnings }
    }
}
