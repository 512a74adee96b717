use std::{collections::BTreeMap, sync::Mutex};

use k8s_openapi::ByteString;
use secrecy::SecretString;

use super::{Problem, Result, mirror::Snapshot, runtime::lock};
use crate::api::{Reason, SecretKeyRef};

pub type SecretData = BTreeMap<String, ByteString>;

/// The Secrets of the operator's namespace. It notes which were read, to tell when a client is out of date.
pub struct Secrets {
    all: Snapshot<SecretData>,
    read: Mutex<Vec<String>>,
}

impl Secrets {
    pub fn new(all: Snapshot<SecretData>) -> Self {
        Self { all, read: Mutex::default() }
    }

    /// The value as its author meant it: without the byte-order mark and final newline that editors and `echo` add.
    pub fn text(&self, reference: &SecretKeyRef) -> Result<SecretString> {
        let SecretKeyRef { name, key } = reference;
        lock(&self.read).push(name.clone());
        let missing = |message: String| Problem::new(Reason::DependencyMissing, message);
        let data = self.all.get(name.as_str());
        let data = data.ok_or_else(|| missing(format!("Secret {name} does not exist in the operator's namespace.")))?;
        let keys = || data.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let value =
            data.get(key).ok_or_else(|| missing(format!("Secret {name} has no key {key}, only: {}.", keys())))?;
        let text = str::from_utf8(&value.0).ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
            Problem::invalid(format!("Key {key} of Secret {name} is not UTF-8 text. Save the file as UTF-8."))
        })?;
        match text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
            "" => Err(Problem::invalid(format!("Key {key} of Secret {name} is empty."))),
            text => Ok(text.into()),
        }
    }

    /// Whether everything that was read is still the same in `newer`.
    pub(super) fn agree_with(&self, newer: &Snapshot<SecretData>) -> bool {
        lock(&self.read).iter().all(|name| self.all.get(name.as_str()) == newer.get(name.as_str()))
    }
}
