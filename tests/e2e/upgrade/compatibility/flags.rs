use std::path::Path;

use regex::Regex;

use super::{Facts, assert_cases, assert_compatible, lost, run};
use crate::{support::*, upgrade::releases};

fn captures<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

/// Of a command and all those under it.
fn facts_of_program(binary: &Path, command: &[&str]) -> Facts {
    let help = run(binary, &[command, &["--help"]].concat());
    let mut all = facts(&[&["moorline"], command].concat().join(" "), &help);
    let listed = help.split("\n\n").find(|section| section.starts_with("Commands:")).unwrap_or_default();
    for name in captures(r"(?m)^  ([a-z][-a-z]*)", listed).into_iter().filter(|name| *name != "help") {
        all.extend(facts_of_program(binary, &[command, &[name]].concat()));
    }
    all
}

fn facts(command: &str, help: &str) -> Facts {
    let mut facts = Facts::from([format!("{command} exists")]);
    if !captures(r"(?m)^Usage: (.*)", help)[0].contains(" --") {
        facts.insert(format!("{command} requires no flag"));
    }
    let heading = Regex::new(r"(?m)^(?:  (-\w), |      |  )(--[-a-z0-9]+|[<\[][A-Z_]+[>\]])( <)?").unwrap();
    let headings: Vec<_> = heading.captures_iter(help).collect();
    let ends = headings.iter().skip(1).map(|next| next.get(0).unwrap().start()).chain([help.len()]);
    for (heading, end) in headings.iter().zip(ends) {
        let text = &help[heading.get(0).unwrap().end()..end];
        let mut add = |fact: &str, values: Vec<&str>| {
            facts.extend(values.iter().map(|value| format!("{command} {} {fact} {value}", &heading[2])));
        };
        add("takes", vec![if heading.get(3).is_some() { "a value" } else { "no value" }]);
        add("is also", heading.get(1).iter().map(|short| short.as_str()).collect());
        add("reads", captures(r"\[env: (\w+)=", text));
        // A default with spaces in it is prose.
        add("defaults to", captures(r"\[default: (\S+)\]", text));
        add("accepts", captures(r"\[possible values: (.*?)\]", text).iter().flat_map(|it| it.split(", ")).collect());
        add("accepts", captures(r"(?m)^ +- ([-\w]+)", text));
    }
    facts
}

#[test]
#[ignore = "builds earlier releases from git history; .ci/run runs it"]
fn every_command_keeps_the_flags_and_variables_of_a_release() {
    for release in releases() {
        let [old, new] = [&release.binary, Path::new(BINARY)].map(|binary| facts_of_program(binary, &[]));
        for known in ["run --cluster-name reads MOORLINE_CLUSTER_NAME", "plan --output accepts markdown"] {
            assert!(old.contains(&format!("moorline {known}")), "the help was misread: {old:#?}");
        }
        assert_compatible(release, &lost(&old, &new));
    }
}

#[test]
fn a_flag_that_is_lost_or_changed_is_noticed() {
    let old = "Usage: moorline run [OPTIONS] [KIND]

Arguments:
  [KIND]  Which kind

Options:
  -n, --namespace <NAME>  Where to look [env: MOORLINE_NAMESPACE=] [default: system]
      --format <FORMAT>   How to log [possible values: text, json]
      --policy <POLICY>
          Possible values:
          - delete: Remove it
          - orphan: Leave it
      --prune             Remove the rest
";
    let cases = [
        ("Where to look", "Other words", None),
        ("<NAME>", "<NAMESPACE>", None),
        ("      --prune", "      --added  New\n      --prune", None),
        ("      --prune", "  -p, --prune", None),
        ("text, json", "text, json, yaml", None),
        ("--prune", "--trim", Some("--prune takes no value")),
        ("--prune", "--prune <HOW>", Some("--prune takes no value")),
        ("-n, ", "    ", Some("--namespace is also -n")),
        ("MOORLINE_NAMESPACE", "MOORLINE_NS", Some("--namespace reads MOORLINE_NAMESPACE")),
        ("system", "other", Some("--namespace defaults to system")),
        ("text, json", "text", Some("--format accepts json")),
        ("- orphan", "- keep", Some("--policy accepts orphan")),
        ("[KIND]", "<KIND>", Some("[KIND]")),
        ("[OPTIONS]", "[OPTIONS] --format <FORMAT>", Some("requires no flag")),
    ];
    assert_cases(old, |old, new| lost(&facts("run", old), &facts("run", new)), &cases);
}
