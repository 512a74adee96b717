use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use testbed::gate::Gate;

use crate::support::*;

const PROVIDER: &str = "KafkaProvider";

fn provide(team: &Team, gate: &Gate, sasl: Value) {
    let spec = json!({"sasl": with(sasl, json!({"mechanism": "OAUTHBEARER"}))});
    team.apply_all(&[with(providers::kafka("default", gate.port), json!({"spec": spec}))]);
}

/// The token and the extensions of the last login.
fn last_login(gate: &Gate) -> (String, String) {
    let sent =
        gate.sent().into_iter().rev().find_map(|sent| Some(sent.split_once("auth=Bearer ")?.1.to_owned())).unwrap();
    let (token, rest) = sent.split_once('\x01').unwrap();
    (token.to_owned(), rest.split("\x01\x01").next().unwrap().to_owned())
}

/// Its provider logs in through the gate, with the client secret under `key`.
fn with_client(name: &'static str, key: &str, scope: &str) -> (Team, Gate) {
    let (gate, team) = (Gate::to(kafka().ports.sasl).unwrap(), Team::alone(name));
    team.apply_all(&[providers::secret("oauth", json!({"right": team.google.token, "wrong": "wrong-secret"}))]);
    let (url, secret) = (format!("{}/token", team.google.url()), json!({"name": "oauth", "key": key}));
    let client = json!({"tokenUrl": url, "clientId": "admin", "clientSecretRef": secret, "scopes": ["other", scope]});
    let extensions = json!({"logicalCluster": "lkc-1", "identityPoolId": "pool-2"});
    provide(&team, &gate, json!({"clientCredentials": client, "extensions": extensions}));
    (team, gate)
}

#[test]
fn client_credentials_log_in_with_their_extensions_and_are_never_shown() {
    let (team, gate) = with_client("oauth-login", "right", "kafka");
    team.reach(ACL, "one", acl("oauth", "orders"), "InSync");
    let acls = kafka().acls().unwrap();
    assert!(acls.contains("ALLOW User:oauth * WRITE TOPIC LITERAL orders"), "{acls:#?}");
    let (token, extensions) = last_login(&gate);
    assert_eq!(extensions, "identityPoolId=pool-2\x01logicalCluster=lkc-1");
    [&token, &team.google.token, "Basic "].iter().for_each(|secret| team.assert_hidden(secret));
}

#[test]
fn client_credentials_outlive_their_token() {
    let (team, gate) = with_client("oauth-expiry", "right", "kafka");
    team.reach(ACL, "one", acl("expiry", "orders"), "InSync");
    let token = last_login(&gate).0;
    team.until("a new token", || {
        team.request(ACL, "one");
        last_login(&gate).0 != token
    });
    team.delete(ACL, "one");
}

#[test]
fn a_scope_that_the_broker_does_not_accept_is_named() {
    let (team, gate) = with_client("oauth-scope", "right", "mail");
    team.wait_saying(PROVIDER, "default", "PermissionDenied", "insufficient_scope");
    [&last_login(&gate).0, &team.google.token].iter().for_each(|secret| team.assert_hidden(secret));
}

#[test]
fn a_wrong_client_secret_is_named_but_not_shown() {
    let (team, _gate) = with_client("oauth-secret", "wrong", "kafka");
    team.wait_saying(PROVIDER, "default", "PermissionDenied", "invalid_client");
    ["wrong-secret", "Basic "].iter().for_each(|secret| team.assert_hidden(secret));
}

/// Only Google's brokers take this form, so it is read off the wire.
#[track_caller]
fn assert_googles_form(team: &Team, account: &str, key: Value) {
    let gate = Gate::to(kafka().ports.sasl).unwrap();
    provide(team, &gate, json!({"googleManagedKafka": {"serviceAccount": account, "credentialsSecretRef": key}}));
    team.wait_saying(PROVIDER, "default", "PermissionDenied", "refused the token");
    let token = last_login(&gate).0;
    let parts: Vec<_> =
        token.split('.').map(|part| String::from_utf8(URL_SAFE_NO_PAD.decode(part).unwrap()).unwrap()).collect();
    let [header, claims] = [0, 1].map(|place| serde_json::from_str::<Value>(&parts[place]).unwrap());
    assert_eq!(header, json!({"typ": "JWT", "alg": "GOOG_OAUTH2_TOKEN"}));
    assert!(claims["exp"].as_i64() > claims["iat"].as_i64(), "{claims}");
    assert_eq!(with(claims, json!({"exp": null, "iat": null})), json!({"scope": "kafka", "sub": account}));
    assert_eq!(team.bed.outside.service().owner_of(&parts[2]).as_deref(), Some(account));
    [&token, &parts[2]].iter().for_each(|secret| team.assert_hidden(secret));
}

#[test]
fn googles_form_wraps_an_access_token_from_a_key() {
    let (team, account) = (Team::alone("oauth-key"), "keyed@demo.iam.gserviceaccount.com");
    let key = team.bed.outside.service().issue_key(account);
    let key = with(key, json!({"token_uri": format!("{}/token", team.bed.outside.url())}));
    team.apply_all(&[providers::secret("kafka", json!({"key": key.to_string()}))]);
    assert_googles_form(&team, account, json!({"name": "kafka", "key": "key"}));
}

#[test]
fn googles_form_wraps_an_access_token_from_the_metadata_server() {
    assert_googles_form(&Team::alone("oauth-workload"), "workload@demo.iam.gserviceaccount.com", Value::Null);
}
