//! The `sasl` part of a KafkaProvider.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Issuer, Login, Scram};
use crate::{
    api::SecretKeyRef,
    engine::{Problem, Result, Secrets, preview::LocalSecret},
    net::Endpoint,
};

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("x-kubernetes-validations" = [
    {
        "rule": "self.mechanism == 'OAUTHBEARER' || has(self.username) != has(self.usernameSecretRef)",
        "message": "give either username or usernameSecretRef",
    },
    {
        "rule": "self.mechanism == 'OAUTHBEARER' || (has(self.passwordSecretRef) && !has(self.clientCredentials) \
                 && !has(self.googleManagedKafka) && !has(self.extensions))",
        "message": "give passwordSecretRef; clientCredentials, googleManagedKafka and extensions are for OAUTHBEARER",
    },
    {
        "rule": "self.mechanism != 'OAUTHBEARER' || (has(self.clientCredentials) != has(self.googleManagedKafka) \
                 && !has(self.username) && !has(self.usernameSecretRef) && !has(self.passwordSecretRef))",
        "message": "for OAUTHBEARER, give either clientCredentials or googleManagedKafka, and no user name or password",
    },
]))]
pub struct Sasl {
    /// `PLAIN`, `SCRAM-SHA-256`, `SCRAM-SHA-512` or `OAUTHBEARER`.
    mechanism: Mechanism,
    /// The user name.
    #[schemars(length(min = 1, max = 1024))]
    username: Option<String>,
    /// The user name, where it is kept in a Secret.
    username_secret_ref: Option<SecretKeyRef>,
    /// The password. A final newline is not part of it.
    password_secret_ref: Option<SecretKeyRef>,
    /// Gets tokens by OAuth's client credentials grant.
    client_credentials: Option<ClientCredentials>,
    /// Gets tokens in the form that Google's Managed Service for Apache Kafka takes.
    google_managed_kafka: Option<GoogleManagedKafka>,
    /// Sent beside the token, such as Confluent Cloud's `logicalCluster` and `identityPoolId`.
    #[schemars(extend("maxProperties" = 16, "additionalProperties" = {
        "type": "string", "maxLength": 1024, "pattern": "^[ -~]+$",
    }, "x-kubernetes-validations" = [{
        "rule": "self.all(key, key != 'auth' && key.matches('^[A-Za-z]+$'))",
        "message": "write names of letters only, and not auth",
    }]))]
    extensions: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
enum Mechanism {
    #[serde(rename = "PLAIN")]
    Plain,
    #[serde(rename = "SCRAM-SHA-256")]
    ScramSha256,
    #[serde(rename = "SCRAM-SHA-512")]
    ScramSha512,
    #[serde(rename = "OAUTHBEARER")]
    OauthBearer,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ClientCredentials {
    /// The token endpoint.
    token_url: Endpoint,
    /// The client's id.
    #[schemars(length(min = 1, max = 1024))]
    client_id: String,
    /// The client's secret. A final newline is not part of it.
    client_secret_ref: SecretKeyRef,
    /// The scopes to ask for.
    #[schemars(length(max = 32), inner(length(max = 1024), regex(pattern = "^[!-~]+$")))]
    scopes: Option<Vec<String>>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct GoogleManagedKafka {
    /// The e-mail address of the account that the credentials belong to. It is the Kafka principal's name.
    #[schemars(length(max = 254), regex(pattern = "^[A-Za-z0-9._+-]+@[A-Za-z0-9.-]+$"))]
    service_account: String,
    /// A credentials file in JSON, such as a service account key. Default: application default credentials.
    credentials_secret_ref: Option<SecretKeyRef>,
}

impl Sasl {
    pub fn login(&self, secrets: &Secrets) -> Result<Login> {
        let scram = match self.mechanism {
            Mechanism::Plain => None,
            Mechanism::ScramSha256 => Some(Scram::Sha256),
            Mechanism::ScramSha512 => Some(Scram::Sha512),
            Mechanism::OauthBearer => {
                let extensions = self.extensions.clone().unwrap_or_default();
                return Ok(Login::Bearer { issuer: Box::new(self.issuer(secrets)?), extensions });
            }
        };
        let username = match (&self.username, &self.username_secret_ref) {
            (Some(username), _) => username.as_str().into(),
            (None, Some(reference)) => secrets.text(reference)?,
            (None, None) => return Err(Problem::invalid("spec.sasl needs username or usernameSecretRef.")),
        };
        let password = self.password_secret_ref.as_ref();
        let password = secrets.text(password.ok_or_else(|| Problem::invalid("spec.sasl needs passwordSecretRef."))?)?;
        Ok(Login::Password { scram, username, password })
    }

    /// What kind of credential the brokers get to see.
    pub fn method(&self) -> String {
        format!("{:?}{}", self.mechanism, if self.google_managed_kafka.is_some() { " from Google" } else { "" })
    }

    pub fn token_url(&self) -> Option<&str> {
        self.client_credentials.as_ref().map(|credentials| credentials.token_url.0.as_str())
    }

    /// For client credentials, the user name is the client's id and the password its secret.
    pub fn localise(sasl: &mut Value, local: &mut LocalSecret<'_>) -> Result<()> {
        let (username, password) = ("KAFKA_SASL_USERNAME", "KAFKA_SASL_PASSWORD");
        let given = local.first(&[username]).map(|(_, name)| json!(name));
        if let Some(google) = sasl.get_mut("googleManagedKafka") {
            google["credentialsSecretRef"] = Value::Null;
            given.into_iter().for_each(|account| google["serviceAccount"] = account);
        } else if let Some(client) = sasl.get_mut("clientCredentials") {
            client["clientSecretRef"] = local.require(password)?;
            given.into_iter().for_each(|id| client["clientId"] = id);
        } else {
            sasl["passwordSecretRef"] = local.require(password)?;
            if given.is_some() || sasl["username"].is_null() {
                (sasl["username"], sasl["usernameSecretRef"]) = (Value::Null, local.require(username)?);
            }
        }
        Ok(())
    }

    fn issuer(&self, secrets: &Secrets) -> Result<Issuer> {
        match (&self.client_credentials, &self.google_managed_kafka) {
            (Some(ClientCredentials { token_url, client_id, client_secret_ref, scopes }), _) => {
                let scopes = scopes.as_deref().unwrap_or_default();
                Issuer::client_credentials(token_url, client_id, &secrets.text(client_secret_ref)?, scopes)
            }
            (None, Some(GoogleManagedKafka { service_account, credentials_secret_ref })) => {
                let file = credentials_secret_ref.as_ref().map(|reference| secrets.text(reference)).transpose()?;
                Issuer::google(service_account, file.as_ref())
            }
            (None, None) => Err(Problem::invalid("spec.sasl needs clientCredentials or googleManagedKafka.")),
        }
    }
}
