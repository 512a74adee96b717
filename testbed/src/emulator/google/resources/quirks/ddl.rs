//! As much of Spanner's DDL as it takes to find out a client that repeats a statement, or compares what it reads back.

use regex_lite::Regex;
use serde_json::json;

use crate::emulator::{
    google::resources::{Outcome, refusal::Refusal, store::Entry},
    json::{matches, put},
};

const OPTIONS: [(&str, &str); 2] =
    [("version_retention_period", "versionRetentionPeriod"), ("default_leader", "defaultLeader")];

fn captures<const N: usize>(pattern: &str, text: &str) -> Option<[String; N]> {
    let found = Regex::new(&format!("(?is){pattern}")).ok()?.captures(text.trim())?;
    Some(std::array::from_fn(|index| found.get(index + 1).map_or("", |group| group.as_str()).to_owned()))
}

/// The name in `CREATE DATABASE`. One with a hyphen needs its dialect's quotes.
pub fn database_name(statement: &str, quote: char) -> Outcome<String> {
    let found = captures(&format!(r"^CREATE\s+DATABASE\s+(?:{quote}([-\w]+){quote}|(\w+))$"), statement);
    found.map(|names: [String; 2]| names.concat()).ok_or_else(|| unreadable(statement))
}

fn unreadable(statement: &str) -> Refusal {
    Refusal::invalid(format!("Error parsing Spanner DDL statement: {statement}"))
}

pub fn check_syntax(statement: &str) -> Outcome<()> {
    let is_sound = matches(r"(?is)\s*(CREATE|ALTER|DROP|GRANT|REVOKE|RENAME|ANALYZE)\b.*[^;\s]\s*", statement)
        && statement.matches('(').count() == statement.matches(')').count();
    if is_sound { Ok(()) } else { Err(unreadable(statement)) }
}

/// The verb, whether it has `IF EXISTS` or the like, and the name of what it is about.
fn subject(statement: &str) -> Option<(String, bool, String)> {
    let pattern = concat!(
        r"^(CREATE|ALTER|DROP)\s+(OR\s+REPLACE\s+)?(?:(?:UNIQUE|NULL_FILTERED|SEARCH|VECTOR)\s+)*",
        r#"(?:TABLE|INDEX|VIEW|ROLE|SEQUENCE|CHANGE\s+STREAM)\s+(IF\s+(?:NOT\s+)?EXISTS\s+)?[`"]?([\w.]+)"#,
    );
    let [verb, replace, condition, name] = captures(pattern, statement)?;
    Some((verb.to_uppercase(), !(replace + &condition).is_empty(), name.to_lowercase()))
}

pub fn apply(database: &mut Entry, statement: &str) -> Outcome<()> {
    for (option, field) in OPTIONS {
        let pattern = format!(r#"^ALTER\s+DATABASE\b.*\b{option}\s*(?:=|TO)\s*(?:['"]([^'"]*)['"]|NULL|DEFAULT)"#);
        if let Some([value]) = captures(&pattern, statement) {
            let default = (field == "versionRetentionPeriod").then_some("1h");
            put(&mut database.body, field, &json!(Some(value.as_str()).filter(|it| !it.is_empty()).or(default)));
            database.unseen.ddl.retain(|earlier| !earlier.contains(option));
        }
    }
    let ddl = &mut database.unseen.ddl;
    if let Some((verb, is_conditional, name)) = subject(statement) {
        let is_about_it = |earlier: &String| subject(earlier).is_some_and(|(_, _, other)| other == name);
        match (verb.as_str(), ddl.iter().any(is_about_it)) {
            ("CREATE", true) | ("DROP", false) if is_conditional => return Ok(()),
            ("CREATE", true) => return Err(Refusal::precondition(format!("Duplicate name in schema: {name}."))),
            ("DROP" | "ALTER", false) => return Err(Refusal::not_found(format!("Table not found: {name}"))),
            ("DROP", true) => {
                ddl.retain(|earlier| !is_about_it(earlier));
                return Ok(());
            }
            _ => {}
        }
    }
    ddl.push(formatted(statement));
    Ok(())
}

/// A table comes back with a line for each column.
fn formatted(statement: &str) -> String {
    let plain = Vec::from_iter(statement.split_whitespace()).join(" ");
    match captures(r"^(CREATE TABLE [^(]*?) ?\((.*?),? ?\) ?PRIMARY KEY ?(.*)$", &plain) {
        Some([head, columns, key]) => {
            format!("{head} (\n  {},\n) PRIMARY KEY{key}", columns.trim().replace(", ", ",\n  "))
        }
        None => plain,
    }
}
