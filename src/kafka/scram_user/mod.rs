//! The kind `KafkaScramUser`.

mod import;
mod target;

use std::{num::NonZeroU32, sync::Arc};

use schemars::JsonSchema;
use serde::Deserialize;

use self::target::{Credential, Desired};
use super::{client::Scram, limits::Request, provider::KafkaProvider, targets::Users};
use crate::{
    api::LocalSecretKeyRef,
    engine::{
        Column, Contents, KindInfo, Names, Problem, Result, Spec, TypedKind,
        resources::{Claim, ResourceStrategy},
    },
};

const FEWEST_ITERATIONS: NonZeroU32 = NonZeroU32::new(4096).unwrap();

/// One SCRAM credential of a Kafka user. A changed Secret changes the password.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct KafkaScramUser {
    /// The user's name, without `User:` in front. Default: `metadata.name`.
    #[schemars(length(min = 1, max = 1024), extend("x-kubernetes-validations" = [{
        "rule": "!self.matches('^User:|^[[:space:]]|[[:space:]]$|[[:cntrl:]]')",
        "message": "write the bare name on one line, with no User: in front and no space around it",
    }]))]
    username: Option<String>,
    /// A user with both mechanisms takes two objects.
    #[serde(default = "strongest")]
    #[schemars(extend("default" = strongest().name()))]
    mechanism: Scram,
    /// How often the password is hashed.
    #[serde(default = "fewest_iterations")]
    #[schemars(range(min = 4096, max = 16_384))]
    iterations: NonZeroU32,
    /// The password. A final newline is not part of it.
    password_secret_ref: LocalSecretKeyRef,
}

fn strongest() -> Scram {
    Scram::Sha512
}

fn fewest_iterations() -> NonZeroU32 {
    FEWEST_ITERATIONS
}

impl TypedKind for KafkaScramUser {
    const INFO: &'static KindInfo = &KindInfo {
        names: Names {
            kind: "KafkaScramUser",
            plural: "kafkascramusers",
            short: "kuser",
            columns: &[
                Column { name: "Username", path: ".spec.username" },
                Column { name: "Mechanism", path: ".spec.mechanism" },
            ],
        },
        identity: &["username", "mechanism"],
        contents: Contents::Settings,
        reads_secrets: true,
        ..KindInfo::DEFAULTS
    };
    type Outputs = ();
}

impl Spec for KafkaScramUser {
    type Strategy = ResourceStrategy<Users>;

    fn target(&self, _: &str, provider_name: &str, _: &KafkaProvider) -> Result<Users> {
        Ok(Users::of_provider(provider_name))
    }

    fn claim(&self, object_name: &str, _: &Users) -> Result<Claim<Desired>> {
        let username = self.username.as_deref().unwrap_or(object_name);
        if !username.is_ascii() {
            let rule = "Kafka stores such a user, but its SCRAM login takes only ASCII. Choose another name";
            return Err(Problem::invalid(format!("spec.username: {username} could never log in. {rule}.")));
        }
        let key = Credential { mechanism: self.mechanism, username: username.into() }.key();
        let desired = Desired { iterations: self.iterations, password: self.password_secret_ref.clone() };
        Ok(Claim { key, desired: Arc::new(desired) })
    }

    fn request(&self, _: &Users, claim: &Claim<Desired>) -> Request {
        let username = Credential::from_key(&claim.key).map(|it| it.username).unwrap_or_default();
        Request::about_user(Some(&username), format!("user {username}"))
    }
}
