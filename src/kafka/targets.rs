//! The four targets of a cluster. Each is named by its provider, which is tied to one cluster id.

use std::{fmt, str::FromStr, sync::Arc};

use super::provider::KafkaProvider;
use crate::engine::Target;

macro_rules! targets {
    ($($target:ident = $name:literal),+) => {$(
        #[derive(Clone, PartialEq, Eq, Hash)]
        pub struct $target(Arc<str>);

        impl $target {
            pub fn of_provider(name: &str) -> Self {
                Self(name.into())
            }
        }

        impl fmt::Display for $target {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "kafka/{}/{}", self.0, $name)
            }
        }

        impl FromStr for $target {
            type Err = ();

            fn from_str(name: &str) -> Result<Self, ()> {
                let provider = name.strip_prefix("kafka/").and_then(|rest| rest.strip_suffix(concat!("/", $name)));
                provider.map(Self::of_provider).ok_or(())
            }
        }

        impl Target for $target {
            type Provider = KafkaProvider;
        }
    )+};
}

targets!(Acls = "acls", Topics = "topics", Quotas = "quotas", Users = "users");
