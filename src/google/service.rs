//! The Google APIs that are called.

use crate::net::Rate;

macro_rules! services {
    ($($service:ident = $name:literal at $rate:literal),+ $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Service { $($service),+ }

        impl Service {
            /// In the order of their discriminants.
            pub const ALL: &[Self] = &[$(Self::$service),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$service => $name),+ }
            }

            pub fn default_rate(self) -> Rate {
                Rate::per_second(match self { $(Self::$service => $rate),+ })
            }
        }
    };
}

// Spanner allows 5 administrative calls a second; Resource Manager and IAM allow 600 writes a minute.
services! {
    Composer = "composer" at 10,
    Spanner = "spanner" at 4,
    IamCredentials = "iamcredentials" at 10,
    ResourceManager = "cloudresourcemanager" at 8,
    Iam = "iam" at 8,
    PubSub = "pubsub" at 10,
    Kms = "cloudkms" at 4,
    Storage = "storage" at 10,
    Compute = "compute" at 10,
    Deploy = "clouddeploy" at 10,
}

impl Service {
    pub fn host(self) -> String {
        format!("{}.googleapis.com", self.name())
    }
}
