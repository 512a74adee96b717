//! Import ids whose parts hold the separator.

use super::{Run, run};
use crate::support::*;

fn by_hand(tool: &str, line: &str) {
    kafka().tool(tool, &Vec::from_iter(line.split(' '))).unwrap();
}

fn import(team: &Team, kind: &str, id: &str) -> Run {
    run(team.command(), &["import", kind, "--id", id], "")
}

#[track_caller]
fn only_spec(team: &Team, kind: &str, id: &str) -> Value {
    let mut manifests = import(team, kind, id).exits(0).manifests();
    assert_eq!(manifests.len(), 1, "{manifests:#?}");
    manifests.remove(0)["spec"].take()
}

#[test]
fn an_acl_with_bars_in_its_names_is_found_in_the_cluster() {
    let team = Team::with_kafka("id-acl");
    by_hand("kafka-acls", "--add --allow-principal User:sso|id-acl --operation Read --group team|blue --group team");
    let spec = only_spec(&team, ACL, "User:sso|id-acl|*|Read|Allow|Group|team|blue|Literal");
    assert_eq!([&spec["principal"], &spec["resourceName"]], ["User:sso|id-acl", "team|blue"]);
}

#[test]
fn an_id_with_bars_that_names_no_acl_is_refused() {
    let team = Team::with_kafka("id-none");
    import(&team, ACL, "User:id-none|*|Read|Allow|Group|a|b|Literal").exits(2).says(&["nothing exists"]);
}

#[test]
fn an_id_of_two_acls_is_refused_with_a_way_to_write_each_that_works() {
    let (team, middle) = (Team::with_kafka("id-twice"), "|*|Read|Allow|Group|");
    by_hand("kafka-acls", &format!("--add --allow-principal User:id-twice --operation Read --group a{middle}b"));
    by_hand("kafka-acls", &format!("--add --allow-principal User:id-twice{middle}a --operation Read --group b"));
    let refusal = import(&team, ACL, &format!("User:id-twice{middle}a{middle}b|Literal")).exits(2).says(&["2 entries"]);
    let ways = refusal.err.split('\'').skip(1).step_by(2);
    let names = Vec::from_iter(ways.map(|id| only_spec(&team, ACL, id)["resourceName"].take()));
    assert_eq!(names, ["b".to_owned(), format!("a{middle}b")]);
}

#[test]
fn a_quota_with_a_separator_in_its_name_is_found_in_each_form() {
    let team = Team::with_kafka("id-quota");
    by_hand("kafka-configs", "--alter --user sso|id:quota --add-config producer_byte_rate=1024");
    for id in ["sso|id:quota|user", "user:sso|id:quota", r"sso\|id:quota|user"] {
        assert_eq!(only_spec(&team, QUOTA, id)["user"], "sso|id:quota", "{id}");
    }
}

#[test]
fn a_user_with_a_bar_in_its_name_is_found_with_or_without_a_password() {
    let team = Team::with_kafka("id-user");
    by_hand("kafka-configs", "--alter --user sso|id-user --add-config SCRAM-SHA-512=[password=a]");
    for id in ["sso|id-user|SCRAM-SHA-512", "sso|id-user|SCRAM-SHA-512|pass|word"] {
        assert_eq!(only_spec(&team, USER, id)["username"], "sso|id-user", "{id}");
    }
}
