use testbed::kafka::Kafka;

use super::Guide;
use crate::support::*;

#[test]
fn the_guide_on_auditing_runs() {
    // The page shows every ACL of the broker, so the broker is this test's own.
    let (team, kafka) = (Team::alone("shop"), Kafka::start(&[]).unwrap());
    team.apply_all(&[providers::kafka("default", kafka.ports.plaintext)]);
    let by_hand = [
        "ALLOW User:intern * WRITE TOPIC LITERAL *",
        "ALLOW User:importer * WRITE TOPIC PREFIXED ord",
        "DENY User:intern * WRITE TOPIC LITERAL orders",
    ];
    kafka.add_acls(&by_hand.map(str::to_owned)).unwrap();
    let database = "projects/shop/instances/main/databases/orders";
    team.grant_by_hand(database, "roles/spanner.databaseReader", "user:ann@example.com");
    team.grant_by_hand("folders/42", "roles/spanner.admin", "group:dba@example.com");
    team.google.service().resources.hierarchy.insert("projects/shop".into(), "folders/42".into());

    let (mut guide, admin) = (Guide::open("auditing", &team), team.admin());
    guide.run(&admin, "kubectl apply", 0);
    guide.run(&admin, "kubectl wait", 0);
    guide.until(&admin, "--topic", 0);
    guide.run(&admin, "--resource", 0);
    guide.run(&admin, "--principal", 0);
    guide.run(&admin, "--output csv", 1);
    let saved = std::fs::read_to_string(guide.folder.path("undeclared.csv")).unwrap();
    assert_eq!(saved.lines().count(), 1 + by_hand.len(), "{saved}");
    guide.run(&admin, "--undeclared --principal", 1);
    guide.run(&admin, "moorline import", 0);
    guide.run(&admin, "kubectl apply", 0);
    guide.run(&admin, "--undeclared --principal", 0);
    guide.run(&team.tenant_who_reads_providers(), "--local-credentials", 0);
}
