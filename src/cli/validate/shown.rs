//! How much of a value a message may show. Messages end up in CI logs and pull requests.

use serde_json::Value;

const LONGEST: usize = 120;
/// People paste the secret itself into a field that should only name it.
const ABOUT_SECRETS: [&str; 3] = ["secret", "password", "passphrase"];
const SECRET_ENDINGS: [&str; 3] = ["token", "key", "credentials"];
/// Any other map may hold credentials, as variables, overrides and annotations often do.
const OPEN_MAPS: [&str; 4] = ["labels", "matchlabels", "endpoints", "requestspersecond"];
/// Here `user:jo@example.com` is no login.
const IDENTITIES: [&str; 3] = ["member", "principal", "account"];
const SIGNS_OF_SECRETS: [&str; 4] = ["password=", "secret=", "private key", "private_key"];

#[derive(Clone, Copy, PartialEq)]
enum Exposure {
    Whole,
    WithoutLogin,
    Hidden,
}

/// Where a value is in its object.
#[derive(Clone)]
pub struct Place {
    pub path: String,
    exposure: Exposure,
    /// That of its entries, if it is a map.
    entries: Exposure,
}

impl Place {
    pub fn root() -> Self {
        Self { path: String::new(), exposure: Exposure::WithoutLogin, entries: Exposure::Hidden }
    }

    pub fn field(&self, name: &str) -> Self {
        let lower = name.to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let exposure = match self.exposure {
            Exposure::Hidden => Exposure::Hidden,
            _ if has(&ABOUT_SECRETS) || SECRET_ENDINGS.iter().any(|end| lower.ends_with(end)) => Exposure::Hidden,
            _ if has(&IDENTITIES) => Exposure::Whole,
            _ => Exposure::WithoutLogin,
        };
        let entries = if OPEN_MAPS.contains(&lower.as_str()) { exposure } else { Exposure::Hidden };
        Self { path: self.join(name), exposure, entries }
    }

    /// The value under a map's key.
    pub fn entry(&self, key: &str) -> Self {
        Self { path: self.join(key), exposure: self.entries, entries: Exposure::Hidden }
    }

    /// The key itself.
    pub fn key(&self, key: &str) -> Self {
        Self { path: self.join(key), ..self.clone() }
    }

    pub fn item(&self, index: usize) -> Self {
        Self { path: format!("{}[{index}]", self.path), ..self.clone() }
    }

    fn join(&self, name: &str) -> String {
        let name = without_value(name);
        if self.path.is_empty() { name } else { format!("{}.{name}", self.path) }
    }

    /// The value as a message's subject.
    pub fn show(&self, value: &Value) -> String {
        self.scalar(value).unwrap_or_else(|| {
            let words = match value {
                Value::Null => "an empty value",
                Value::Array(_) => "the list",
                Value::Object(_) => "the map",
                _ => "the value (not shown, since it may be secret)",
            };
            words.into()
        })
    }

    /// `None` for a list, a map, and what is hidden.
    pub fn scalar(&self, value: &Value) -> Option<String> {
        match value {
            Value::String(text) => self.text(text).map(|text| format!("{text:?}")),
            Value::Number(_) | Value::Bool(_) if self.exposure != Exposure::Hidden => Some(value.to_string()),
            _ => None,
        }
    }

    /// Whether one character of `text` may be named.
    pub fn shows_all_of(&self, text: &str) -> bool {
        self.text(text).is_some_and(|shown| shown == text)
    }

    fn text(&self, text: &str) -> Option<String> {
        let lower = text.to_lowercase();
        let is_secret = self.exposure == Exposure::Hidden || SIGNS_OF_SECRETS.iter().any(|sign| lower.contains(sign));
        if is_secret && !text.is_empty() {
            return None;
        }
        let text = if self.exposure == Exposure::Whole { text.into() } else { without_login(text) };
        let cut = text.char_indices().nth(LONGEST).map(|(end, _)| format!("{}…", &text[..end]));
        Some(cut.unwrap_or(text))
    }
}

/// A key that is written as `NAME=value` holds what only a value should.
pub fn without_value(key: &str) -> String {
    key.split_once('=').map_or_else(|| key.into(), |(name, _)| format!("{name}=…"))
}

/// Drops the user name, password and query of a URL, with or without its scheme.
fn without_login(text: &str) -> String {
    let is_scheme = |it: &str| it.chars().all(|each| each.is_ascii_alphabetic() || each == '_');
    let start = text.find("://").filter(|end| is_scheme(&text[..*end])).map_or(0, |end| end + "://".len());
    let (scheme, rest) = text.split_at(start);
    let (login, rest) = match rest.rsplit_once('@') {
        // The @ may be within the query.
        Some((login, _)) if login.contains(['?', '#']) => return format!("{scheme}…"),
        Some((login, rest)) if start > 0 || login.contains(':') => ("…@", rest),
        _ => ("", rest),
    };
    match rest.find(['?', '#']) {
        Some(query) => format!("{scheme}{login}{}…", &rest[..=query]),
        None => format!("{scheme}{login}{rest}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_shown_without_its_credentials() {
        for (given, shown) in [
            ("https://jo:hush@host/path", "https://…@host/path"),
            ("https://hush@host", "https://…@host"),
            ("SASL_SSL://jo:hu@s/h@host:9092", "SASL_SSL://…@host:9092"),
            ("jo:hush@host:9092", "…@host:9092"),
            ("https://host/token?key=hush", "https://host/token?…"),
            ("https://host?user=a@b&key=hush", "https://…"),
            ("jo@example.com", "jo@example.com"),
        ] {
            assert_eq!(without_login(given), shown);
        }
    }

    #[test]
    fn a_long_value_is_cut_between_characters() {
        assert_eq!(Place::root().show(&"é".repeat(500).into()), format!("\"{}…\"", "é".repeat(LONGEST)));
    }
}
