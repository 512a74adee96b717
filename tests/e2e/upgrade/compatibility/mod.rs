//! Whatever an earlier release offered its users is still offered. Additions are fine.

mod crds;
mod flags;
mod metrics;
mod reasons;
mod schema;
mod values;

use std::{collections::BTreeSet, path::Path, process::Command};

use testbed::{process::output, release::Release};

/// Short statements, such as `run --namespace reads MOORLINE_NAMESPACE`, that have to stay true.
type Facts = BTreeSet<String>;

fn lost(old: &Facts, new: &Facts) -> Vec<String> {
    old.difference(new).map(|fact| format!("lost: {fact}")).collect()
}

fn run(binary: &Path, arguments: &[&str]) -> String {
    output(Command::new(binary).env_clear().args(arguments), "").unwrap()
}

#[track_caller]
fn assert_compatible(release: &Release, breaks: &[String]) {
    assert!(breaks.is_empty(), "since release {}:\n{}", release.name, breaks.join("\n"));
}

/// Each case replaces a part of `old` by another, and gives words of the break that follows, or none if it is harmless.
#[track_caller]
fn assert_cases(old: &str, compare: impl Fn(&str, &str) -> Vec<String>, cases: &[(&str, &str, Option<&str>)]) {
    for (from, to, expected) in cases {
        assert!(old.contains(from), "the sample has no {from:?}");
        let breaks = compare(old, &old.replace(from, to));
        match expected {
            Some(words) => assert!(breaks.iter().any(|it| it.contains(words)), "{from:?} to {to:?}: {breaks:?}"),
            None => assert_eq!(breaks, [""; 0], "{from:?} to {to:?}"),
        }
    }
}
