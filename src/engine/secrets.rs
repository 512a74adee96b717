use std::{collections::BTreeMap, sync::Mutex};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use secrecy::SecretString;

use super::{Problem, Result, mirror::Snapshot, runtime::lock};
use crate::api::{Reason, SecretKeyRef};

/// The values are in base64.
pub type SecretData = BTreeMap<String, String>;

/// The Secrets of the operator's namespace. It notes which were read, to tell when a client is out of date.
pub struct Secrets {
    all: Snapshot<SecretData>,
    read: Mutex<Vec<String>>,
}

impl Secrets {
    pub fn new(all: Snapshot<SecretData>) -> Self {
        Self { all, read: Mutex::default() }
    }

    pub fn text(&self, reference: &SecretKeyRef) -> Result<SecretString> {
        let SecretKeyRef { name, key } = reference;
        lock(&self.read).push(name.clone());
        let missing = || format!("Secret {name} does not exist in the operator's namespace.");
        let data = self.all.get(name.as_str()).ok_or_else(|| Problem::new(Reason::DependencyMissing, missing()))?;
        text(data, name, key)
    }

    /// Whether everything that was read is still the same in `newer`.
    pub(super) fn agree_with(&self, newer: &Snapshot<SecretData>) -> bool {
        lock(&self.read).iter().all(|name| self.all.get(name.as_str()) == newer.get(name.as_str()))
    }
}

/// The value as its author meant it: without the byte-order mark and final newline that editors and `echo` add.
pub fn text(data: &SecretData, name: &str, key: &str) -> Result<SecretString> {
    let value = data.get(key).ok_or_else(|| {
        let keys = data.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        Problem::new(Reason::DependencyMissing, format!("Secret {name} has no key {key}, only: {keys}."))
    })?;
    let text = BASE64.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let text = text.filter(|text| !text.contains('\0')).ok_or_else(|| {
        Problem::invalid(format!("Key {key} of Secret {name} is not UTF-8 text. Save the file as UTF-8."))
    })?;
    match text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
        "" => Err(Problem::invalid(format!("Key {key} of Secret {name} is empty."))),
        text => Ok(text.into()),
    }
}
