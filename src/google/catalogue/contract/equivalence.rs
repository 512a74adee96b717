//! Whether two requests say the same. It uses none of the overlay's rules, which are what is on trial.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{api::Scalar, google::catalogue::same::entries};

/// Each plain value by its path, which has the place of each item.
pub type Leaves = BTreeMap<String, String>;

pub fn leaves(value: &Value) -> Leaves {
    let under = |name: &str, inner| {
        let path = |rest: String| if rest.is_empty() { name.to_owned() } else { format!("{name}.{rest}") };
        leaves(inner).into_iter().map(|(rest, text)| (path(rest), text)).collect::<Vec<_>>()
    };
    match value {
        Value::Null => Leaves::new(),
        Value::Object(_) => entries(value).flat_map(|(name, it)| under(name, it)).collect(),
        Value::Array(items) => items.iter().enumerate().flat_map(|(at, it)| under(&at.to_string(), it)).collect(),
        _ => [(String::new(), Scalar::text_of(value))].into(),
    }
}

/// The path as an overlay writes it.
pub fn field_of(path: &str) -> String {
    path.split('.').filter(|part| part.parse::<usize>().is_err()).collect::<Vec<_>>().join(".")
}

pub fn is_zero(text: &str) -> bool {
    matches!(text, "" | "0" | "false" | "0s") || text.ends_with("UNSPECIFIED")
}

/// A link may be a URL, a path or a name, and a domain may lack its last dot.
pub fn is_same(one: &str, other: &str) -> bool {
    let ends_in =
        |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/') || rest == ".");
    let path = |link: &'_ str| link.find("projects/").map_or(link, |at| &link[at..]).trim_end_matches('.').to_owned();
    path(one) == path(other) || ends_in(one, other) || ends_in(other, one)
}

/// The leaves of `these` that are not among `those`. An item may be at another place in its list.
pub fn lacking<'a>(these: &'a Leaves, those: &'a Leaves) -> impl Iterator<Item = (&'a String, &'a String)> {
    these
        .iter()
        .filter(|(path, text)| !those.iter().any(|(at, it)| is_same(text, it) && field_of(at) == field_of(path)))
}
