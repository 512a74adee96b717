use testbed::{kafka::ADMIN_PASSWORD, process::Process};

use crate::support::*;

#[test]
fn a_password_is_set_rotated_and_revoked_as_logins_show() {
    let team = Team::with_kafka("scram-life");
    // SASLprep would change the ligature and the no-break space.
    let (first, second) = ("first-Pa55", "zwëite \u{fb01}\u{a0}密码🔑");
    let can_log_in = |bits, password| kafka().log_in(&format!("SCRAM-SHA-{bits}"), "rotated", password).is_ok();
    let weaker = with(scram_user("rotated"), json!({"mechanism": "SCRAM-SHA-256", "iterations": 8192}));
    team.reach(USER, "weaker", weaker, "DependencyMissing");
    team.reach(USER, "stronger", scram_user("rotated"), "DependencyMissing");
    for password in [first, second] {
        team.store_password("login", &format!("{password}\n"));
        let secret = team.cluster().get("/api/v1/namespaces/scram-life/secrets/login").unwrap()["metadata"].take();
        let receipt = format!("secret|{}/{}/password", secret["uid"], secret["resourceVersion"]).replace('"', "");
        for name in ["weaker", "stronger"] {
            team.until("the receipt", || team.get(USER, name)["status"]["claimed"].to_string().contains(&receipt));
            team.wait(USER, name, "InSync");
        }
        assert!(can_log_in(256, password) && can_log_in(512, password));
    }
    assert!(!can_log_in(512, first));
    let described = || kafka().tool("kafka-configs", &["--describe", "--user", "rotated"]).unwrap_or_default();
    assert!(described().contains("SCRAM-SHA-256=iterations=8192"));
    assert!(!team.events().contains("DriftRepaired"));

    team.edit(USER, "weaker", json!({"passwordSecretRef": {"key": "pasword"}}));
    team.wait_saying(USER, "weaker", "DependencyMissing", "has no key pasword");
    team.cluster().kubectl(&["delete", "secret", "login", "-n", team.name], "").unwrap();
    team.wait(USER, "stronger", "DependencyMissing");
    team.delete(USER, "weaker");
    assert!(!can_log_in(256, second) && can_log_in(512, second));
    team.delete(USER, "stronger");
    assert!(!described().contains("SCRAM-SHA"));
    [first, "zwëite"].iter().for_each(|password| team.assert_hidden(password));
}

#[test]
fn tenants_secrets_are_off_limits_by_default_and_the_providers_own_user_always() {
    let team = Team::on(Bed::idle(), "scram-limits");
    let sasl = json!({"mechanism": "SCRAM-SHA-512", "username": "admin", "passwordSecretRef": {"name": "kafka", "key": "password"}});
    team.apply_all(&[
        providers::secret("kafka", json!({"password": ADMIN_PASSWORD})),
        with(providers::kafka("default", kafka().ports.sasl), json!({"spec": {"sasl": sasl}})),
    ]);
    team.store_password("login", "taken-over");
    let log = team.cluster().scratch.path("moorline.log");
    *team.bed.operator() = Some(Process::start(team.bed.launcher.command().arg("run"), &log).unwrap());
    team.apply(USER, "tenant", scram_user("limited"));
    team.wait_saying(USER, "tenant", "NotPermitted", "readTenantSecrets");
    team.bed.operator().take().unwrap().terminate().unwrap();
    team.bed.start(&[]);
    team.wait(USER, "tenant", "InSync");
    team.apply(USER, "own", with(scram_user("admin"), json!({"adopt": true})));
    team.wait_saying(USER, "own", "NotPermitted", "logs in as this user");
    team.delete(USER, "own");
    kafka().log_in("SCRAM-SHA-512", "admin", ADMIN_PASSWORD).unwrap();
}
