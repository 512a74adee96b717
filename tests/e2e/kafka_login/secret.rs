use super::*;

#[test]
fn kafkas_console_clients_and_librdkafka_work_with_the_secret_as_it_is() {
    let team = with_login("login-plain", json!({}));
    let keys = "bootstrapServers client.properties mechanism password sasl.jaas.config securityProtocol username";
    assert_eq!(Vec::from_iter(team.texts().into_keys()).join(" "), keys);
    let application = team.application_with_access();
    application.produce(team.name, "from the console").unwrap();
    application.produce_with_librdkafka(team.name).unwrap();
    assert_eq!(application.consume(team.name, team.name, 2).unwrap(), "from the console\nfrom librdkafka\n");
}

/// Its applications log in over TLS. The file with the authority holds a private key too.
fn over_tls(name: &'static str) -> Team {
    let (team, bundle) =
        (Team::alone(name), kafka().authority.certificate() + &kafka().authority.issue("a").unwrap().key);
    let clients = json!({
        "bootstrapServers": [format!("127.0.0.1:{}", kafka().ports.sasl_tls)], "securityProtocol": "SASL_SSL",
        "caSecretRef": {"name": "authority", "key": "ca.pem"},
    });
    let provider = with(providers::kafka("default", kafka().ports.plaintext), json!({"spec": {"clients": clients}}));
    team.apply_all(&[providers::secret("authority", json!({"ca.pem": bundle})), provider]);
    team
}

#[test]
fn they_work_over_tls_and_with_a_name_that_needs_escaping() {
    const NAME: &str = r#"o"brien\ a=b,c;"#;
    let team = over_tls("login-tls");
    team.reach(USER, LOGIN, team.generated(json!({"username": NAME})), "InSync");
    let texts = team.texts();
    assert_eq!((&*texts["username"], &texts["ca.crt"]), (NAME, &kafka().authority.certificate()));
    let application = team.application_with_access();
    application.produce(team.name, "from the console").unwrap();
    application.produce_with_librdkafka(team.name).unwrap();
    assert_eq!(application.consume(team.name, team.name, 2).unwrap(), "from the console\nfrom librdkafka\n");
}

#[test]
fn a_change_to_the_provider_reaches_the_secret_and_keeps_the_password() {
    let team = over_tls("login-moved");
    team.reach(USER, LOGIN, team.generated(json!({})), "InSync");
    let (before, other) = (team.texts(), testbed::pki::Authority::new().unwrap().certificate());
    team.apply_all(&[providers::secret("authority", json!({"ca.pem": other}))]);
    team.until("the new authority", || team.texts()["ca.crt"] == other);
    team.edit("KafkaProvider", "default", json!({"clients": {"bootstrapServers": ["kafka.example.com:9093"]}}));
    team.until("the new address", || team.texts()["client.properties"].contains("=kafka.example.com:9093\n"));
    assert_eq!(team.texts()["password"], before["password"]);
}

#[test]
fn an_overlap_needs_both_mechanisms_from_the_provider() {
    let team = over_tls("login-mechanisms");
    team.apply(USER, LOGIN, team.generated(json!({"rotation": {"every": "720h", "overlap": "1h"}})));
    team.wait_saying(USER, LOGIN, "InvalidSpec", "spec.clients.mechanisms");
    assert_eq!((team.texts().len(), team.credentials().contains("SCRAM")), (0, false));
    team.edit("KafkaProvider", "default", json!({"clients": {"mechanisms": ["SCRAM-SHA-256", "SCRAM-SHA-512"]}}));
    team.wait(USER, LOGIN, "InSync");
}

#[test]
fn a_given_password_goes_in_the_secret_too() {
    let team = Team::with_kafka("login-given");
    team.store_password("given", "zwëite \"密\\码\"🔑");
    team.reach(
        USER,
        LOGIN,
        team.generated(json!({"passwordSecretRef": {"name": "given", "key": "password"}})),
        "InSync",
    );
    team.application_with_access().produce(team.name, "hello").unwrap();
}

#[test]
fn a_secret_that_the_object_did_not_make_is_never_touched() {
    let team = Team::with_kafka("login-foreign");
    team.store_password(LOGIN, "theirs");
    let before = team.cluster().get(&team.secret_path()).unwrap();
    team.reach(USER, LOGIN, team.generated(json!({"adopt": true})), "Conflict");
    team.delete(USER, LOGIN);
    assert_eq!(team.cluster().get(&team.secret_path()).unwrap(), before);
    assert_lacks(&team.credentials(), "SCRAM");
}

#[test]
fn a_deletion_takes_the_login_and_its_secret() {
    let team = with_login("login-deleted", json!({}));
    team.delete(USER, LOGIN);
    assert_eq!((team.texts().len(), team.credentials().contains("SCRAM")), (0, false));
}

#[test]
fn a_login_that_kafka_has_lost_comes_back_with_the_password_in_its_secret() {
    let team = Team::checking_kafka_drift("login-lost");
    team.reach(USER, LOGIN, team.generated(json!({})), "InSync");
    let texts = team.texts();
    team.lose_credential(&texts["mechanism"]);
    assert_eq!(team.texts(), texts);
    assert!(team.logs_in(&texts, "password"));
}

#[test]
fn under_orphan_the_secret_stays_with_no_owner_and_an_adoption_keeps_its_password() {
    let team = with_login("login-orphan", json!({"deletionPolicy": "Orphan"}));
    let texts = team.texts();
    team.delete(USER, LOGIN);
    assert_eq!(team.cluster().get(&team.secret_path()).unwrap()["metadata"]["ownerReferences"], Value::Null);
    team.reach(USER, LOGIN, team.generated(json!({"adopt": true})), "InSync");
    assert_eq!(team.texts(), texts);
    assert!(team.logs_in(&texts, "password"));
}

#[test]
fn the_record_and_the_outputs_have_their_released_form() {
    let team = with_login("login-record", json!({"rotation": {"every": "720h", "overlap": "1h"}}));
    let (status, secret) = (&team.get(USER, LOGIN)["status"], team.cluster().get(&team.secret_path()).unwrap());
    let [uid, version] = ["uid", "resourceVersion"].map(|field| secret["metadata"][field].as_str().unwrap());
    let parts = ["", "|id|", "|output|login", "|second", &format!("|secret|+{uid}/{version}")];
    let own = parts.map(|part| format!("SCRAM-SHA-512:login-record{part}"));
    assert_eq!(status["claimed"], json!([&["SCRAM-SHA-256:login-record".to_owned()], &own[..]].concat()));
    let time = |field: &str| status["remote"][field].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert_eq!(time("nextRotationAt").duration_since(time("rotatedAt")).as_hours(), 720);
    assert_eq!(status["remote"]["principal"], "User:login-record");
}

#[test]
fn plan_shows_a_new_login_and_a_rotation_and_nothing_shows_a_password() {
    let team = Team::with_kafka("login-plan");
    let login = team.manifest(USER, LOGIN, team.generated(json!({})));
    let access = team.manifest(ACCESS, LOGIN, json!({"userRef": {"name": LOGIN}, "consume": [{"name": "orders"}]}));
    let both = [login.clone(), access];
    team.plan(&both, &[]).exits(1).says(&["+ create", "Allow User:login-plan to Read Topic orders"]);
    team.apply_all(&both);
    [USER, ACCESS].iter().for_each(|kind| drop(team.wait(kind, LOGIN, "InSync")));
    let first = team.texts();
    team.plan(&both, &[]).exits(0);
    let asking = with(login, json!({"metadata": {"annotations": {"moorline.dev/rotate": "now"}}}));
    team.plan(&[asking], &[]).exits(1).says(&["a new one, in Secret login"]).hides(&first["password"]);
    team.ask_for_rotation("now");
    let second = team.next_texts(&first);
    team.wait(USER, LOGIN, "InSync");
    let imported = team.admin().moorline(&format!("import KafkaScramUser --name {}", team.name), &[]).exits(0);
    for password in [&first["password"], &second["password"]] {
        team.assert_hidden(password);
        assert_lacks(&imported.out, password);
    }
}
