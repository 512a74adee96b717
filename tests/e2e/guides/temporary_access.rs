use super::Guide;
use crate::support::*;

#[test]
fn a_grant_is_made_ended_and_then_refused_more_time() {
    let team = Team::new("guide-temporary");
    let (tenant, mut guide) = (team.tenant(), Guide::open("temporary-access", &team));
    guide.replace("-n shop", &format!("-n {}", team.name));
    guide.replace("\"shop\"", &format!("{:?}", team.name));
    guide.replace("rovider default", &format!("rovider {}", team.name));
    guide.replace("  instance: main", &format!("  providerRef: {{name: {}}}\n  instance: main", team.name));

    guide.run(&tenant, "+1 hour", 0);
    guide.run(&tenant, "kubectl wait", 0);
    guide.run(&tenant, "-o wide", 0);
    assert!(team.grants("ann"));

    guide.run(&tenant, "kubectl patch", 0);
    guide.until(&tenant, "kubectl get", 0);
    guide.until(&tenant, "kubectl events", 0);
    assert!(!team.grants("ann"));

    guide.run(&team.admin(), "maxGrantDuration", 0);
    team.wait("GoogleProvider", team.name, "InSync");
    guide.run(&tenant, "+1 week", 0);
    guide.until(&tenant, "jsonpath", 0);
    assert!(!team.grants("ann"));
}
