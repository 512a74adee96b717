//! No command lists the reasons, and no one run meets them all, so they are read from the source.

use std::{fs, path::Path};

use regex::Regex;
use testbed::repository;
use walkdir::WalkDir;

use super::{Facts, assert_cases, assert_compatible, lost};
use crate::upgrade::releases;

/// The program's code, without its test files.
fn code(source: &Path) -> String {
    let files = WalkDir::new(source.join("src")).into_iter();
    let files = files.filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with("test"));
    let files = files.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension() == Some("rs".as_ref()));
    files.map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// The variants of `Reason`, and those of `events` that the code names.
fn facts(code: &str, events: &[&str]) -> Facts {
    let code = Regex::new(r"(?m)^\s*//.*$").unwrap().replace_all(code, "");
    let variants = code.split_once("enum Reason {").and_then(|(_, rest)| rest.split_once('}'));
    let variants = variants.expect("the code has no enum Reason").0.split(',').map(str::trim);
    let is_named = |event: &&&str| code.contains(&format!("\"{event}\"")) || code.contains(&format!("::{event}"));
    let conditions = variants.filter(|name| !name.is_empty()).map(|name| format!("the reason {name}"));
    conditions.chain(events.iter().filter(is_named).map(|event| format!("the event {event}"))).collect()
}

#[test]
#[ignore = "builds earlier releases from git history; .ci/run runs it"]
fn conditions_and_events_keep_the_reasons_of_a_release() {
    for release in releases() {
        let docs = fs::read_to_string(release.source.join("docs/status.md")).unwrap();
        let section = docs.split("\n## ").find(|section| section.starts_with("Events")).unwrap();
        let events: Vec<_> = section.split('`').skip(1).step_by(2).collect();
        let [old, new] = [&release.source, &repository()].map(|source| facts(&code(source), &events));
        for known in ["the reason InSync", "the reason Suspended", "the event DriftRepaired", "the event LeftBehind"] {
            assert!(old.contains(known), "the source was misread: {old:#?}");
        }
        assert_compatible(release, &lost(&old, &new));
    }
}

#[test]
fn a_reason_that_is_lost_is_noticed() {
    let old = r#"
        pub enum Reason {
            /// All is well, for now.
            InSync,
            Rejected,
        }
        // Gives "EntryKept".
        fn kept() -> Event { Event::new("EntryKept") }"#;
    let cases = [
        ("Rejected,", "Rejected, Added,", None),
        ("All is well", "Other words", None),
        ("Rejected,", "Refused,", Some("the reason Rejected")),
        ("InSync,", "// InSync,", Some("the reason InSync")),
        ("new(\"EntryKept\")", "new(\"Kept\")", Some("the event EntryKept")),
    ];
    assert_cases(old, |old, new| lost(&facts(old, &["EntryKept"]), &facts(new, &["EntryKept"])), &cases);
}
