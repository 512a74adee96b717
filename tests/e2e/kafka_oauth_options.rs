//! The other ways to get an OAuth token.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use testbed::{pki::Authority, tls_front::TlsFront};

use crate::support::*;

const PROVIDER: &str = "KafkaProvider";

fn provide(team: &Team, sasl: Value) {
    let spec = json!({"sasl": with(sasl, json!({"mechanism": "OAUTHBEARER"}))});
    team.apply_all(&[with(providers::kafka("default", kafka().ports.sasl), json!({"spec": spec}))]);
}

fn provide_client(team: &Team, settings: Value) {
    let client = json!({"tokenUrl": format!("{}/token", team.google.url()), "clientId": "admin", "scopes": ["kafka"]});
    provide(team, json!({"clientCredentials": with(client, settings)}));
}

fn stored(team: &Team, name: &str, value: &str) -> Value {
    team.apply_all(&[providers::secret(name, json!({"value": value}))]);
    json!({"name": name, "key": "value"})
}

/// Waits for a login, and returns the form that got its token.
fn logged_in(team: &Team) -> Value {
    team.wait(PROVIDER, "default", "InSync");
    matching(team.google.calls(), "/token").pop().unwrap().request.body
}

fn part(jwt: &Value, place: usize) -> Value {
    let part = jwt.as_str().unwrap().split('.').nth(place).unwrap();
    serde_json::from_slice(&URL_SAFE_NO_PAD.decode(part).unwrap()).unwrap()
}

#[test]
fn a_secret_goes_in_the_body_with_the_audience() {
    let team = Team::alone("oauth-body");
    let secret = stored(&team, "oauth", &team.google.token);
    provide_client(&team, json!({"clientSecretRef": secret, "clientSecretIn": "Body", "audience": "a&b=c"}));
    let form = logged_in(&team);
    assert_eq!(form["client_secret"], team.google.token);
    assert_eq!(form["audience"], "a&b=c");
    team.assert_hidden(&team.google.token);
}

#[test]
fn an_assertion_is_signed_with_the_key() {
    let team = Team::alone("oauth-assertion");
    let file = team.google.service().issue_key("admin");
    let key = stored(&team, "oauth", file["private_key"].as_str().unwrap());
    provide_client(&team, json!({"clientAssertion": {"privateKeySecretRef": key, "keyId": "first"}}));
    let assertion = &logged_in(&team)["client_assertion"];
    assert_eq!(part(assertion, 0), json!({"typ": "JWT", "alg": "RS256", "kid": "first"}));
    assert_eq!(part(assertion, 1)["aud"], format!("{}/token", team.google.url()));
    team.assert_hidden(assertion.as_str().unwrap());
}

#[test]
fn a_key_that_is_no_key_is_named_but_not_shown() {
    let team = Team::alone("oauth-no-key");
    provide_client(&team, json!({"clientAssertion": {"privateKeySecretRef": stored(&team, "oauth", "hunter2")}}));
    team.wait_saying(PROVIDER, "default", "InvalidSpec", "privateKeySecretRef must hold an RSA or P-256 key");
    team.assert_hidden("hunter2");
}

#[test]
fn an_assertion_comes_from_a_file() {
    let team = Team::alone("oauth-projected");
    let file = team.cluster().scratch.write("assertion", format!("{}\n", team.google.token)).unwrap();
    provide_client(&team, json!({"clientAssertion": {"tokenFile": file}}));
    assert_eq!(logged_in(&team)["client_assertion"], team.google.token);
}

fn token(scope: &str) -> String {
    let claims = json!({"sub": "admin", "scope": [scope], "exp": 4_000_000_000_u64});
    [json!({"alg": "none"}), claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string()) + ".").concat()
}

#[test]
fn a_token_file_is_read_again_for_each_connection() {
    let team = Team::alone("oauth-file");
    let write = |scope| team.cluster().scratch.write("token", format!("\u{feff}{}\r\n", token(scope))).unwrap();
    provide(&team, json!({"tokenFile": write("mail")}));
    team.wait_saying(PROVIDER, "default", "PermissionDenied", "insufficient_scope");
    write("kafka");
    team.wait(PROVIDER, "default", "InSync");
    team.assert_hidden(&token("kafka"));
}

#[test]
fn a_token_file_that_cannot_be_used_is_named_but_not_shown() {
    let team = Team::alone("oauth-bad-file");
    let scratch = &team.cluster().scratch;
    for (file, words) in [
        (scratch.path("absent"), "absent cannot be read"),
        (scratch.path(""), "not a regular file"),
        (scratch.write("prose", "hunter2 and more").unwrap(), "prose must hold one token"),
        (scratch.write("large", "a".repeat(1 << 20)).unwrap(), "large must hold one token of at most 64 KiB"),
    ] {
        provide(&team, json!({"tokenFile": file}));
        team.wait_saying(PROVIDER, "default", "PermissionDenied", words);
        team.assert_hidden("hunter2");
    }
}

#[test]
fn the_token_endpoint_is_trusted_only_under_its_own_authority() {
    let (team, authority) = (Team::alone("oauth-authority"), Authority::new().unwrap());
    let front = TlsFront::to(team.google.port, &authority.issue("login").unwrap()).unwrap();
    let secret = stored(&team, "oauth", &team.google.token);
    let under = |name, authority: &Authority| {
        let (url, ca) =
            (format!("https://127.0.0.1:{}/token", front.port), stored(&team, name, &authority.certificate()));
        provide_client(&team, json!({"tokenUrl": url, "clientSecretRef": secret, "caSecretRef": ca}));
    };
    under("other", &Authority::new().unwrap());
    team.wait_saying(PROVIDER, "default", "Retrying", "certificate");
    assert_eq!(matching(team.google.calls(), "/token").len(), 0);
    under("own", &authority);
    assert_eq!(logged_in(&team)["grant_type"], "client_credentials");
}

#[test]
fn local_credentials_replace_the_token_file_of_the_pod() {
    let team = Team::alone("oauth-local");
    provide(&team, json!({"tokenFile": "/var/run/secrets/absent"}));
    let mut command = team.command();
    command.env("KAFKA_OAUTH_TOKEN_FILE", team.cluster().scratch.write("own-token", token("kafka")).unwrap());
    let files = team.manifest(ACL, "one", acl("oauth-local", "orders")).to_string();
    crate::cli::run(command, &["plan", "-f", "-", "--local-credentials"], files).exits(1).says(&["1 to grant"]);
}
