//! What the limits of all access rules are made of.

use std::fmt::Display;

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Deserialize;

/// Why one rule does not permit an object.
#[derive(Debug)]
pub struct Refusal {
    /// The rule's field.
    pub limit: &'static str,
    /// What follows that field's name in a sentence.
    pub words: String,
}

impl Refusal {
    pub fn new(limit: &'static str, words: impl Into<String>) -> Self {
        Self { limit, words: words.into() }
    }

    pub fn outside(limit: &'static str, allowed: &[String], value: impl Display) -> Self {
        const SHOWN: usize = 5;
        let words = match allowed.split_at_checked(SHOWN) {
            Some((shown, rest @ [_, ..])) => format!("only {} and {} more", shown.join(", "), rest.len()),
            _ if allowed.is_empty() => "nothing".to_owned(),
            _ => format!("only {}", allowed.join(", ")),
        };
        Self::new(limit, format!("allows {words}, not {value}"))
    }
}

// One limit of a rule. If it is absent it allows everything, and if it is empty nothing.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[schemars(extend("maxItems" = 200, "items" = {
    "type": "string", "minLength": 1, "maxLength": 1024,
    "pattern": "^[^[:cntrl:]]*$", "title": "text with no control characters",
}))]
pub struct Patterns(pub Option<Vec<String>>);

impl Patterns {
    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }

    /// Whether there is any value that it does not allow.
    pub fn restricts(&self) -> bool {
        self.is_set() && !self.all().iter().any(|pattern| pattern.chars().all(|c| c == '*'))
    }

    pub fn all(&self) -> &[String] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn check(&self, limit: &'static str, values: &[impl AsRef<str>]) -> Result<(), Refusal> {
        self.check_as(limit, values, str::to_owned)
    }

    /// `canonical` spells a pattern as the values are spelt.
    pub fn check_as(
        &self,
        limit: &'static str,
        values: &[impl AsRef<str>],
        canonical: impl Fn(&str) -> String,
    ) -> Result<(), Refusal> {
        let Some(written) = &self.0 else { return Ok(()) };
        let patterns: Vec<_> = written.iter().map(|pattern| canonical(pattern)).collect();
        let outside = values.iter().map(AsRef::as_ref).find(|value| !matches_any(&patterns, value));
        outside.map_or(Ok(()), |value| Err(Refusal::outside(limit, written, value)))
    }
}

/// In a pattern, `*` matches any text.
pub fn matches_any(patterns: &[String], text: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, text))
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let between = text.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    between
        .is_some_and(|between| middle.split('*').try_fold(between, |rest, it| Some(rest.split_once(it)?.1)).is_some())
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(extend("minLength" = 2, "maxLength" = 20, "pattern" = "^([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,5}s)?$"))]
#[schemars(title = "a time in hours, minutes and seconds, such as 30m, 8h or 720h")]
pub struct Lifetime(#[schemars(with = "String")] pub SignedDuration);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_matches_any_text_and_the_rest_matches_exactly() {
        for pattern in ["*", "**", "SqlDatabase", "Sql*", "*Database", "SqlDatabase*", "S*Data*e", "*a*a*a*"] {
            assert!(matches(pattern, "SqlDatabase"), "{pattern}");
        }
        for pattern in ["", "Sql", "sql*", "Database*", "*Sql", "SqlData*Database", "*Data*Sql*", "*a*a*a*a*"] {
            assert!(!matches(pattern, "SqlDatabase"), "{pattern}");
        }
    }

    #[test]
    fn an_absent_limit_allows_everything_and_an_empty_one_nothing() {
        assert!(Patterns(None).check("roles", &["a"]).is_ok());
        let refusal = Patterns(Some(Vec::new())).check("roles", &["a"]).unwrap_err();
        assert_eq!(refusal.words, "allows nothing, not a");
    }
}
