use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use testbed::gate::Gate;

use crate::support::*;

const PROVIDER: &str = "KafkaProvider";

fn provide(team: &Team, gate: &Gate, sasl: Value) {
    let spec = json!({"driftInterval": "1s", "sasl": with(sasl, json!({"mechanism": "OAUTHBEARER"}))});
    team.apply_all(&[with(providers::kafka("default", gate.port), json!({"spec": spec}))]);
}

/// The token and the extensions of the last login.
fn last_login(gate: &Gate) -> (String, String) {
    let sent =
        gate.sent().into_iter().rev().find_map(|sent| Some(sent.split_once("auth=Bearer ")?.1.to_owned())).unwrap();
    let (token, rest) = sent.split_once('\x01').unwrap();
    (token.to_owned(), rest.split("\x01\x01").next().unwrap().to_owned())
}

#[test]
fn client_credentials_log_in_outlive_their_token_and_name_each_slip() {
    let (team, gate) = (Team::on(Bed::own(), "oauth"), Gate::to(kafka().ports.sasl).unwrap());
    team.apply_all(&[providers::secret("oauth", json!({"right": team.google.token, "wrong": "wrong-secret"}))]);
    let client = |key: &str, scope: &str| {
        let (url, secret) = (format!("{}/token", team.google.url()), json!({"name": "oauth", "key": key}));
        let credentials =
            json!({"tokenUrl": url, "clientId": "admin", "clientSecretRef": secret, "scopes": ["other", scope]});
        json!({"clientCredentials": credentials, "extensions": {"logicalCluster": "lkc-1", "identityPoolId": "pool-2"}})
    };
    provide(&team, &gate, client("right", "kafka"));
    team.reach(ACL, "one", acl("oauth", "orders"), "InSync");
    assert!(kafka().acls().unwrap().contains("ALLOW User:oauth * WRITE TOPIC LITERAL orders"));
    let (token, extensions) = last_login(&gate);
    assert_eq!(extensions, "identityPoolId=pool-2\x01logicalCluster=lkc-1");
    team.until("a new token", || last_login(&gate).0 != token);
    team.delete(ACL, "one");

    provide(&team, &gate, client("right", "mail"));
    team.wait_saying(PROVIDER, "default", "PermissionDenied", "insufficient_scope");
    provide(&team, &gate, client("wrong", "kafka"));
    team.wait_saying(PROVIDER, "default", "PermissionDenied", "invalid_client");
    [&token, &team.google.token, "wrong-secret", "Basic "].iter().for_each(|secret| team.assert_hidden(secret));
}

/// Only Google's brokers take this form, so it is read off the wire.
#[test]
fn googles_form_wraps_an_access_token_from_a_key_or_from_the_metadata_server() {
    let (team, gate) = (Team::on(Bed::own(), "oauth-google"), Gate::to(kafka().ports.sasl).unwrap());
    let key = team.bed.outside.service().issue_key("keyed@demo.iam.gserviceaccount.com");
    let key = with(key, json!({"token_uri": format!("{}/token", team.bed.outside.url())}));
    team.apply_all(&[providers::secret("kafka", json!({"key": key.to_string()}))]);
    for (name, reference) in [("keyed", json!({"name": "kafka", "key": "key"})), ("workload", Value::Null)] {
        let account = format!("{name}@demo.iam.gserviceaccount.com");
        provide(
            &team,
            &gate,
            json!({"googleManagedKafka": {"serviceAccount": account, "credentialsSecretRef": reference}}),
        );
        team.wait_saying(PROVIDER, "default", "PermissionDenied", "refused the token");
        let token = last_login(&gate).0;
        let parts: Vec<_> =
            token.split('.').map(|part| String::from_utf8(URL_SAFE_NO_PAD.decode(part).unwrap()).unwrap()).collect();
        let [header, claims] = [0, 1].map(|place| serde_json::from_str::<Value>(&parts[place]).unwrap());
        assert_eq!(header, json!({"typ": "JWT", "alg": "GOOG_OAUTH2_TOKEN"}));
        assert!(claims["exp"].as_i64() > claims["iat"].as_i64());
        assert_eq!(with(claims, json!({"exp": null, "iat": null})), json!({"scope": "kafka", "sub": account}));
        assert_eq!(team.bed.outside.service().owner_of(&parts[2]), Some(account));
        [&token, &parts[2]].iter().for_each(|secret| team.assert_hidden(secret));
    }
}
