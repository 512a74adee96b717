//! The kind `KafkaProvider`.

use std::{fmt::Display, time::Duration};

use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    client::{Client, Server, connector},
    login::Sasl,
    words::listed,
};
use crate::{
    api::{AccessRule, Interval, Reason, SecretKeyRef, SecretRef},
    engine::{
        Column, Names, Problem, Provider, Result, Secrets,
        preview::{Destination, LocalSecret, Portable},
    },
    net::Rate,
};

/// How to reach one Kafka cluster, and which namespaces may manage what on it.
#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct KafkaProvider {
    /// Any one rule admits a namespace. With no rule, nobody may use this provider.
    #[schemars(length(max = 200))]
    access: Option<Vec<KafkaAccessRule>>,
    /// How often to look for changes made outside Moorline. Default `1m`.
    drift_interval: Option<Interval>,
    /// Brokers as `host:port`. They are tried in turn, and no others are contacted.
    #[schemars(length(min = 1, max = 32))]
    bootstrap_servers: Vec<Server>,
    /// The id that the cluster must have. Needed only to confirm a move to another cluster.
    #[schemars(length(min = 1, max = 255))]
    cluster_id: Option<String>,
    /// Transport security. It is on unless switched off.
    #[serde(default)]
    #[schemars(extend("default" = json!({"enabled": true})))]
    tls: Tls,
    /// A login, by password or by token.
    sasl: Option<Sasl>,
    /// The most requests to send in a second. Default 50.
    requests_per_second: Option<Rate>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KafkaAccessRule {
    #[serde(flatten)]
    namespaces: AccessRule,
    /// Admits only the topics, groups, transactional ids and users whose names begin with one of these; never `*`, a
    /// default or the cluster.
    #[schemars(length(min = 1, max = 100), inner(length(min = 1, max = 249), regex(pattern = "^[^*]*$")))]
    resource_prefixes: Option<Vec<String>>,
}

impl AsRef<AccessRule> for KafkaAccessRule {
    fn as_ref(&self) -> &AccessRule {
        &self.namespaces
    }
}

/// `name` is `None` for what no prefix can admit. It may itself be a prefix: all under it is then under the rule's too.
pub fn permit(rules: &[&KafkaAccessRule], name: Option<&str>, what: impl Display) -> Result<()> {
    let is_under = |prefix: &String| name.is_some_and(|name| name != "*" && name.starts_with(prefix));
    if rules.iter().any(|rule| rule.resource_prefixes.as_ref().is_none_or(|prefixes| prefixes.iter().any(is_under))) {
        return Ok(());
    }
    let prefixes: Vec<_> = rules.iter().flat_map(|rule| rule.resource_prefixes.iter().flatten()).collect();
    Err(Problem::new(
        Reason::NotPermitted,
        format!(
            "The provider admits this namespace only for topics, groups, transactional ids and users under {}, not for \
             {what}. An administrator can widen its resourcePrefixes.",
            listed(&prefixes),
        ),
    ))
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "self.enabled || !(has(self.caSecretRef) || has(self.clientCertSecretRef))",
    "message": "certificates are used only with enabled: true",
}]))]
struct Tls {
    /// Whether to connect with TLS.
    #[serde(default = "on")]
    enabled: bool,
    /// The PEM certificates to trust. Default: the system's.
    ca_secret_ref: Option<SecretKeyRef>,
    /// A Secret with `tls.crt` and `tls.key` in PEM, for mutual TLS.
    client_cert_secret_ref: Option<SecretRef>,
}

fn on() -> bool {
    true
}

impl Default for Tls {
    fn default() -> Self {
        Self { enabled: on(), ca_secret_ref: None, client_cert_secret_ref: None }
    }
}

impl Provider for KafkaProvider {
    const NAMES: &'static Names = &Names {
        kind: "KafkaProvider",
        plural: "kafkaproviders",
        short: "kprov",
        columns: &[Column { name: "Cluster", path: ".status.clusterId" }],
    };
    const TIED_TO_CLUSTER: bool = true;
    type Rule = KafkaAccessRule;
    type Client = Client;

    fn access(&self) -> &[KafkaAccessRule] {
        self.access.as_deref().unwrap_or_default()
    }

    fn drift_interval(&self) -> Duration {
        self.drift_interval.map_or(Duration::from_mins(1), Interval::duration)
    }

    fn client(&self, secrets: &Secrets) -> Result<Client> {
        let tls = || {
            let ca = self.tls.ca_secret_ref.as_ref().map(|reference| secrets.text(reference)).transpose()?;
            let identity = self.tls.client_cert_secret_ref.as_ref().map(|SecretRef { name }| {
                let read = |key: &str| secrets.text(&SecretKeyRef { name: name.clone(), key: key.into() });
                Ok::<_, Problem>((read("tls.crt")?, read("tls.key")?))
            });
            let identity = identity.transpose()?;
            let identity = identity.as_ref().map(|(chain, key)| (chain.expose_secret(), key.expose_secret()));
            connector(ca.as_ref().map(ExposeSecret::expose_secret), identity)
        };
        Ok(Client::new(
            self.bootstrap_servers.clone(),
            self.tls.enabled.then(tls).transpose()?,
            self.sasl.as_ref().map(|sasl| sasl.login(secrets)).transpose()?,
            self.requests_per_second.unwrap_or(Rate::per_second(50)),
        ))
    }

    async fn probe(client: &Client) -> Result<Option<String>> {
        client.cluster_id().await.map(Some)
    }

    fn cluster_id(&self) -> Option<&str> {
        self.cluster_id.as_deref()
    }
}

impl Portable for KafkaProvider {
    fn stand_in(_: &str, _: &Value) -> Value {
        json!({"bootstrapServers": []})
    }

    /// Without TLS, or under another authority, someone else can read or answer for the same address. And another
    /// way to log in hands over more: PLAIN the password itself, and Google's form a token for all of Google Cloud.
    fn destinations(&self) -> Vec<Destination> {
        let protection =
            format!("{} {:?} {:?}", self.tls.enabled, self.tls.ca_secret_ref, self.sasl.as_ref().map(Sasl::method));
        let servers = self
            .bootstrap_servers
            .iter()
            .map(|it| Destination { address: it.to_string(), protection: protection.clone() });
        servers.chain(self.sasl.as_ref().and_then(Sasl::token_url).map(Destination::url)).collect()
    }

    fn localise(spec: &mut Value, local: &mut LocalSecret<'_>) -> Result<()> {
        const PEM: &str = "-----";
        if spec["tls"]["enabled"] != false {
            let authority = local.file(&["KAFKA_CA_CERT"], PEM)?.map(|pem| local.store("KAFKA_CA_CERT", pem));
            let has_identity =
                spec["tls"]["clientCertSecretRef"].is_object() || local.first(&["KAFKA_CLIENT_CERT"]).is_some();
            spec["tls"] = json!({"caSecretRef": authority});
            if has_identity {
                local.store("tls.crt", local.require_file("KAFKA_CLIENT_CERT", PEM)?);
                local.store("tls.key", local.require_file("KAFKA_CLIENT_KEY", PEM)?);
                spec["tls"]["clientCertSecretRef"] = json!({"name": LocalSecret::NAME});
            }
        }
        spec.get_mut("sasl").filter(|sasl| sasl.is_object()).map_or(Ok(()), |sasl| Sasl::localise(sasl, local))
    }
}
