//! Amazon MSK's IAM login, on a real broker that checks each token with AWS's own SDK.

use std::sync::LazyLock;

use testbed::{
    emulator::{AwsKeys, Emulator, Role, Sts},
    msk::{Msk, REGION},
};

use crate::support::*;

const PROVIDER: &str = "KafkaProvider";
const ROLE: &str = "arn:aws:iam::123456789012:role/kafka-admin";
const SESSION_TOKEN: &str = "session+token/with==";

fn msk() -> &'static Msk {
    static MSK: LazyLock<Msk> = LazyLock::new(|| Msk::start().unwrap());
    &MSK
}

fn provide(team: &Team, aws: Value) {
    let sasl = json!({"mechanism": "OAUTHBEARER", "awsMskIam": with(json!({"region": REGION}), aws)});
    team.apply_all(&[with(providers::kafka("default", msk().kafka.ports.sasl), json!({"spec": {"sasl": sasl}}))]);
}

/// Stores the keys, and returns the settings that use them.
fn from_secret(team: &Team, keys: &AwsKeys) -> Value {
    let data = json!({"id": keys.id, "key": format!("{}\n", keys.secret), "token": SESSION_TOKEN});
    team.apply_all(&[providers::secret("aws", data)]);
    let [id, key, token] = ["id", "key", "token"].map(|key| json!({"name": "aws", "key": key}));
    let token = keys.session_token.as_ref().map(|_| token);
    json!({"accessKey": {"idSecretRef": id, "keySecretRef": key, "sessionTokenSecretRef": token}})
}

/// A team whose operator has these variables.
fn with_environment(name: &'static str, variables: impl FnOnce(&Bed) -> Vec<(&'static str, String)>) -> Team {
    let team = Team::on(Bed::spare(), name);
    let mut launcher = team.bed.launcher.clone();
    launcher.environment.extend(variables(&team.bed));
    let log = team.cluster().scratch.path("moorline.log");
    *team.bed.operator() = Some(launcher.start(&["--settling-time=3s", "--log-level=debug"], &log).unwrap());
    team
}

fn sts_trusting(caller: &str, external_id: Option<&str>) -> (Emulator<Sts>, AwsKeys) {
    let (sts, keys) = (Emulator::<Sts>::start("").unwrap(), msk().issue_keys(Some(SESSION_TOKEN)).unwrap());
    let role = Role { trusts: caller.into(), external_id: external_id.map(Into::into), keys: keys.clone() };
    sts.service().roles.insert(ROLE.into(), role);
    (sts, keys)
}

/// Its keys are unknown to the broker, so only the role's can log in.
fn assuming(name: &'static str, external_id: &str) -> (Team, Emulator<Sts>, AwsKeys) {
    let own = AwsKeys { id: "AKIAOUTSIDER".into(), secret: "outsider-secret".into(), session_token: None };
    let (team, (sts, keys)) = (Team::alone(name), sts_trusting(&own.id, Some("agreed")));
    let role = json!({"assumeRole": {"arn": ROLE, "externalId": external_id, "stsEndpoint": sts.url()}});
    provide(&team, with(from_secret(&team, &own), role));
    (team, sts, keys)
}

#[track_caller]
fn assert_manages_acls(team: &Team, keys: &AwsKeys) {
    team.reach(ACL, "one", acl(team.name, "orders"), "InSync");
    let acls = msk().kafka.acls().unwrap();
    assert!(acls.contains(&format!("ALLOW User:{} * WRITE TOPIC LITERAL orders", team.name)), "{acls:#?}");
    [&keys.secret, SESSION_TOKEN, "aHR0cHM6Ly9rYWZrYS"].iter().for_each(|secret| team.assert_hidden(secret));
}

#[test]
fn keys_from_a_secret_log_in() {
    let (team, keys) = (Team::alone("msk-keys"), msk().issue_keys(None).unwrap());
    provide(&team, from_secret(&team, &keys));
    assert_manages_acls(&team, &keys);
}

#[test]
fn temporary_keys_from_a_secret_log_in() {
    let (team, keys) = (Team::alone("msk-temporary"), msk().issue_keys(Some(SESSION_TOKEN)).unwrap());
    provide(&team, from_secret(&team, &keys));
    assert_manages_acls(&team, &keys);
}

#[test]
fn a_wrong_secret_key_is_refused_by_the_broker() {
    let (team, keys) = (Team::alone("msk-wrong"), msk().issue_keys(None).unwrap());
    provide(&team, from_secret(&team, &AwsKeys { secret: "wrong-secret".into(), ..keys }));
    team.wait_saying(PROVIDER, "default", "PermissionDenied", "refused the token");
    team.assert_hidden("wrong-secret");
}

#[test]
fn the_default_chain_takes_keys_from_the_environment() {
    let keys = msk().issue_keys(None).unwrap();
    let variables = vec![("AWS_ACCESS_KEY_ID", keys.id.clone()), ("AWS_SECRET_ACCESS_KEY", keys.secret.clone())];
    let team = with_environment("msk-environment", |_| variables);
    provide(&team, json!({}));
    assert_manages_acls(&team, &keys);
}

#[test]
fn the_default_chain_takes_the_named_profile() {
    let keys = msk().issue_keys(None).unwrap();
    let team = with_environment("msk-profile", |bed| {
        let file = format!("[kafka]\naws_access_key_id={}\naws_secret_access_key={}\n", keys.id, keys.secret);
        vec![("AWS_SHARED_CREDENTIALS_FILE", bed.cluster.scratch.write("aws", file).unwrap().display().to_string())]
    });
    provide(&team, json!({"profile": "kafka"}));
    assert_manages_acls(&team, &keys);
}

#[test]
fn the_default_chain_takes_the_role_of_the_service_account() {
    let (sts, keys) = sts_trusting("projected-token", None);
    let team = with_environment("msk-irsa", |bed| {
        let file = bed.cluster.scratch.write("aws-token", "projected-token").unwrap().display().to_string();
        vec![("AWS_WEB_IDENTITY_TOKEN_FILE", file), ("AWS_ROLE_ARN", ROLE.into()), ("AWS_ENDPOINT_URL_STS", sts.url())]
    });
    provide(&team, json!({}));
    assert_manages_acls(&team, &keys);
}

#[test]
fn with_no_credentials_the_status_says_how_to_give_some() {
    let nowhere = |variable| (variable, "/dev/null".to_owned());
    let team = with_environment("msk-none", |_| ["AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"].map(nowhere).into());
    provide(&team, json!({}));
    team.wait_saying(PROVIDER, "default", "PermissionDenied", "No AWS credentials were found. Give the operator's");
}

#[test]
fn a_role_is_assumed_with_its_external_id_once_for_all_connections() {
    let (team, sts, keys) = assuming("msk-role", "agreed");
    assert_manages_acls(&team, &keys);
    team.reach(QUOTA, "one", json!({"user": "msk-role", "producerByteRate": 1024}), "InSync");
    assert_eq!(sts.calls().len(), 1);
}

#[test]
fn a_wrong_external_id_is_named_as_the_likely_cause() {
    let (team, _sts, _) = assuming("msk-external", "guessed");
    team.wait_saying(PROVIDER, "default", "PermissionDenied", "(AccessDenied). Check the keys, externalId");
    team.assert_hidden("AKIAOUTSIDER");
}
