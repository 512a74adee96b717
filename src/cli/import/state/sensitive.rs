//! What a state marks as secret in one resource, to be found again in what the service says about that resource.
//!
//! The service has other names and shapes than the state. So a field is hidden if it has a secret's value, and also if
//! it has a secret's name.

use std::collections::BTreeSet;

use serde_json::Value;

use super::secrets::{hide, pulumi_plaintext};
use crate::tfstate::HIDDEN;

/// A shorter secret is looked for as a whole word, since it would be found within almost any text.
const SHORTEST_PART: usize = 4;

/// Pulumi marks these on every resource. They hold its own labels, and those of the provider.
const ALL_LABELS: [&str; 2] = ["effectivelabels", "pulumilabels"];

/// Pulumi marks these on every Cloud SQL instance. No manifest is made with them.
const NEVER_IMPORTED: [&str; 3] = ["rootpassword", "rootpasswordwo", "servercacerts"];

#[derive(Default)]
pub struct Sensitive {
    /// In lower case.
    values: BTreeSet<String>,
    /// The last key on the way to each, as `plain` has it.
    names: BTreeSet<String>,
    /// Those of `names` whose value is encrypted.
    encrypted: BTreeSet<String>,
    /// If set, the labels with other keys are secret.
    open_labels: Option<BTreeSet<String>>,
}

/// The same for `ip_range`, `ipRange` and `ipRanges`.
fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase().trim_end_matches('s').to_owned()
}

fn is_one_of(names: &[&str], name: &str) -> bool {
    names.iter().any(|it| plain(it) == name)
}

impl Sensitive {
    /// From a resource's attributes as the state has them, and the same with each secret hidden.
    pub fn between(open: &Value, hidden: &Value) -> Self {
        let mut sensitive = Self::default();
        sensitive.gather("", open, hidden);
        if sensitive.open_labels.is_some() {
            let labels = hidden["labels"].as_object().into_iter().flatten();
            sensitive.open_labels = Some(labels.map(|(key, _)| key.clone()).collect());
        }
        sensitive
    }

    fn gather(&mut self, key: &str, open: &Value, hidden: &Value) {
        match hidden {
            Value::Object(fields) => fields.iter().for_each(|(key, field)| self.gather(key, &open[key], field)),
            Value::Array(items) => items.iter().enumerate().for_each(|(at, item)| self.gather(key, &open[at], item)),
            _ if hidden != HIDDEN => {}
            _ if is_one_of(&ALL_LABELS, &plain(key)) => self.open_labels = Some(BTreeSet::new()),
            _ => {
                self.names.insert(plain(key));
                match pulumi_plaintext(open) {
                    Some(plaintext) => self.add_values(&plaintext),
                    None if !open.is_object() => self.add_values(open),
                    None => _ = self.encrypted.insert(plain(key)),
                }
            }
        }
    }

    fn add_values(&mut self, secret: &Value) {
        match secret {
            Value::Object(fields) => fields.values().for_each(|field| self.add_values(field)),
            Value::Array(items) => items.iter().for_each(|item| self.add_values(item)),
            // A link may come back without its host.
            Value::String(text) if !text.is_empty() => {
                let start = text.find("/projects/").map_or(0, |slash| slash + 1);
                self.values.insert(text[start..].to_lowercase());
            }
            Value::Number(number) if number.as_f64() != Some(0.0) => _ = self.values.insert(number.to_string()),
            _ => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let all = [&self.values, &self.names, &self.encrypted].into_iter().chain(&self.open_labels);
        all.map(|set| set.iter().map(|text| text.len() + 64).sum::<usize>() + 320 * set.len().min(1)).sum()
    }

    pub fn shows_in(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let is_word_at = |start: usize, secret: &str| {
            !text[..start].ends_with(char::is_alphanumeric)
                && !text[start + secret.len()..].starts_with(char::is_alphanumeric)
        };
        self.values.iter().any(|secret| {
            text.match_indices(secret).any(|(start, _)| secret.len() >= SHORTEST_PART || is_word_at(start, secret))
        })
    }

    /// Hides the secrets in a spec. Returns false if one may be left, since neither its value nor its field is known.
    pub fn hide_in(&self, spec: &mut Value) -> bool {
        let mut found = BTreeSet::new();
        self.hide_under(spec, &mut found);
        if let Some((labels, open)) =
            spec.get_mut("labels").and_then(Value::as_object_mut).zip(self.open_labels.as_ref())
        {
            labels.iter_mut().filter(|(key, _)| !open.contains(*key)).for_each(|(_, value)| hide(value));
        }
        self.encrypted.difference(&found).all(|name| is_one_of(&NEVER_IMPORTED, name))
    }

    fn hide_under(&self, value: &mut Value, found: &mut BTreeSet<String>) {
        match value {
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.hide_under(field, found);
                    if self.names.contains(&plain(key)) {
                        found.insert(plain(key));
                        hide(field);
                    }
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_under(item, found)),
            Value::String(text) if self.shows_in(text) => hide(value),
            Value::Number(number) if self.values.contains(&number.to_string()) => hide(value),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{super::secrets, *};

    fn pulumi(outputs: Value) -> Sensitive {
        let mut hidden = outputs.clone();
        secrets::hide_pulumis(&mut hidden);
        Sensitive::between(&outputs, &hidden)
    }

    fn secret(form: &str, text: &str) -> Value {
        json!({secrets::PULUMI_SECRET.0: secrets::PULUMI_SECRET.1, form: text})
    }

    #[test]
    fn a_secret_is_hidden_wherever_the_service_shows_it() {
        for (key, value, read, is_hidden) in [
            ("endpoint", json!("Hunter22"), json!({"url": "https://acme.com/?key=hunter22"}), true),
            ("allow", json!("22"), json!({"ports": ["22-23"]}), true),
            ("allow", json!("22"), json!({"ports": ["2222"]}), false),
            ("num_nodes", json!(3), json!({"nodeCount": 3}), true),
            ("source_range", json!("10.0.0.1"), json!({"sourceRanges": ["other spelling"]}), true),
            ("disabled", json!(true), json!({"disabled": true}), true),
            ("disabled", json!(true), json!({"enabled": true}), false),
            (
                "vpc",
                json!("https://acme.com/v1/projects/p/networks/n"),
                json!({"network": "projects/p/networks/n"}),
                true,
            ),
        ] {
            let mut spec = read.clone();
            assert!(Sensitive::between(&json!({key: value}), &json!({key: HIDDEN})).hide_in(&mut spec));
            assert_eq!(spec.to_string().contains(HIDDEN), is_hidden, "{key} in {read}");
        }
    }

    #[test]
    fn an_encrypted_secret_has_to_be_found_by_its_name() {
        for (key, is_safe) in [("description", true), ("rootPassword", true), ("allows", false)] {
            let mut spec = json!({"description": "a", "allowed": ["b"]});
            assert_eq!(pulumi(json!({key: secret("ciphertext", "x")})).hide_in(&mut spec), is_safe, "{key}");
        }
    }

    #[test]
    fn a_secret_that_pulumi_shows_is_found_by_its_value() {
        let mut spec = json!({"allowed": ["hunter22"]});
        assert!(pulumi(json!({"allows": secret("plaintext", r#"[{"a":"hunter22"}]"#)})).hide_in(&mut spec));
        assert_eq!(spec, json!({"allowed": [HIDDEN]}));
    }

    #[test]
    fn of_pulumis_labels_only_those_in_the_open_are_kept() {
        let outputs = json!({"labels": {"team": "shop"}, "effectiveLabels": secret("ciphertext", "x")});
        let mut spec = json!({"labels": {"team": "shop", "payer": "finance"}});
        assert!(pulumi(outputs).hide_in(&mut spec));
        assert_eq!(spec, json!({"labels": {"team": "shop", "payer": HIDDEN}}));
    }
}
