//! The four maps of an environment, which Moorline shares key by key with whoever else writes to them.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::masks::Patch;
use crate::{
    api::{Difference, OWNER_MARK, Scalar},
    engine::{
        Problem, Result,
        resources::{Holding, Step},
    },
    json::{get, set},
};

const RESERVED_VARIABLES: &str = "AIRFLOW_DATABASE_VERSION AIRFLOW_HOME AIRFLOW_SRC_DIR AIRFLOW_WEBSERVER AUTO_GKE \
    CLOUDSDK_METRICS_ENVIRONMENT CLOUD_LOGGING_ONLY COMPOSER_AGENT_BUILD_SERVICE_ACCOUNT COMPOSER_ENVIRONMENT \
    COMPOSER_ENVIRONMENT_SIZE COMPOSER_GKE_LOCATION COMPOSER_GKE_NAME COMPOSER_GKE_ZONE COMPOSER_LOCATION \
    COMPOSER_OPERATION_UUID COMPOSER_PYTHON_VERSION COMPOSER_VERSION CONTAINER_NAME C_FORCE_ROOT DAGS_FOLDER \
    GCE_METADATA_TIMEOUT GCP_PROJECT GCP_TENANT_PROJECT GCSFUSE_EXTRACTED GCS_BUCKET GKE_CLUSTER_NAME GKE_IN_TENANT \
    GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT MAJOR_VERSION MINOR_VERSION PATH PIP_DISABLE_PIP_VERSION_CHECK \
    PORT PROJECT_ID PYTHONPYCACHEPREFIX PYTHONWARNINGS REDIS_PASSWORD REDIS_PORT REDIS_USER SQL_DATABASE SQL_HOST \
    SQL_INSTANCE SQL_PASSWORD SQL_PROJECT SQL_REGION SQL_USER";

/// Keys become parts of an update mask, so they hold no dot or comma.
static OVERRIDE_KEY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"^[[:word:]]+-[[:word:]-]+$").ok());

pub fn variable_rules() -> Value {
    let reserved = format!("{:?}", RESERVED_VARIABLES.split(' ').collect::<Vec<_>>());
    json!([
        {
            "rule": "self.all(name, name.matches('^[a-zA-Z_][a-zA-Z0-9_]*$'))",
            "message": "write names in letters, digits and underscores, not beginning with a digit",
        },
        {
            "rule": "self.all(name, !name.matches('^AIRFLOW__[A-Z0-9_]+__[A-Z0-9_]+$'))",
            "message": "AIRFLOW__SECTION__KEY names are reserved; put the setting in airflowConfigOverrides as \
                       section-key",
        },
        {
            "rule": format!("!{reserved}.exists(name, name in self)"),
            "message": "the name is reserved by Composer; choose another",
            "messageExpression": format!(
                "'%s is reserved by Composer; choose another name'.format([{reserved}.filter(name, name in self)[0]])"
            ),
        },
    ])
}

/// `pandas:` with nothing after it means any version. The API server would drop that key unless told to keep it.
pub fn packages_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "object",
        "maxProperties": 500,
        "additionalProperties": {"type": "string", "maxLength": 200, "x-keep-null": true},
        "x-kubernetes-validations": [{
            "rule": "self.all(name, name.matches('^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$'))",
            "message": "a key is the package's name alone; its extras and version go in the value, as in \"[gcp]>=2\"",
        }],
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Map {
    Labels,
    Overrides,
    Variables,
    Packages,
}

impl Map {
    pub const ALL: [Self; 4] = [Self::Labels, Self::Overrides, Self::Variables, Self::Packages];

    pub fn path(self) -> &'static str {
        match self {
            Self::Labels => "labels",
            Self::Overrides => "config.softwareConfig.airflowConfigOverrides",
            Self::Variables => "config.softwareConfig.envVariables",
            Self::Packages => "config.softwareConfig.pypiPackages",
        }
    }

    /// Its name in the record.
    pub fn name(self) -> &'static str {
        self.path().trim_start_matches("config.softwareConfig.")
    }

    /// The entries of this map in a spec, checked and spelt as the API wants them.
    pub fn declared(self, map: &Value) -> Result<BTreeMap<String, String>> {
        let mut declared = BTreeMap::<String, String>::new();
        for (key, value) in entries(map) {
            // A key that is written as `name=value` holds what only a value should.
            let shown = key.split('=').next().unwrap_or_default();
            let invalid = |advice: &str| Err(Problem::invalid(format!("spec.{}.{shown}: {advice}.", self.path())));
            match self {
                Self::Overrides if !OVERRIDE_KEY.as_ref().is_some_and(|pattern| pattern.is_match(&key)) => {
                    return invalid(
                        "this is not an Airflow setting's name; write the key as section-key, such as \
                         core-dags_are_paused_at_creation",
                    );
                }
                Self::Packages
                    if !(value.trim().is_empty() || value.trim().starts_with(['[', '=', '<', '>', '!', '~'])) =>
                {
                    return invalid("the value is not a version range; put a comparison first, as in \"==2.1.0\"");
                }
                Self::Packages if declared.keys().any(|other| self.fold(other) == self.fold(&key)) => {
                    return invalid("this package is listed twice, in two spellings; remove one");
                }
                Self::Packages => declared.insert(key.to_lowercase(), requirement(&value)),
                _ => declared.insert(key, value),
            };
        }
        Ok(declared)
    }

    /// PyPI takes `_`, `.` and `-` for the same.
    pub fn fold(self, key: &str) -> String {
        if self == Self::Packages { key.to_lowercase().replace(['_', '.'], "-") } else { key.to_owned() }
    }

    fn same_value(self, declared: &str, live: &str) -> bool {
        match self {
            Self::Packages => declared == requirement(live),
            // Unquoted, YAML's `True` arrives as `true`, and Airflow reads either.
            Self::Overrides if ["true", "false"].contains(&declared) => declared.eq_ignore_ascii_case(live),
            _ => declared == live,
        }
    }

    /// Variables and overrides often hold credentials, and differences go into status and logs.
    pub fn shown(self, value: Option<&String>) -> Option<String> {
        value.map(|value| if matches!(self, Self::Variables | Self::Overrides) { "(hidden)" } else { value }.to_owned())
    }

    pub fn step(self, declared: &BTreeMap<String, String>, live: &Value, holding: &Holding<'_>) -> Option<Step<Patch>> {
        let mut declared = declared.clone();
        if let (Self::Labels, Some(mark)) = (self, holding.mark) {
            declared.insert(OWNER_MARK.into(), mark.into());
        }
        let live = entries(get(live, self.path()));
        let live_key = |key: &str| live.keys().find(|theirs| self.fold(theirs) == self.fold(key));
        // By the key as the service spells it; `None` removes.
        let mut edits = BTreeMap::new();
        let mut removes = holding.once_set(self.name());
        removes.retain(|key| live_key(key).is_some() && !declared.keys().any(|ours| self.fold(ours) == self.fold(key)));
        edits.extend(removes.iter().filter_map(|key| Some((live_key(key)?, None))));
        for (key, value) in &declared {
            let key = live_key(key).unwrap_or(key);
            if !live.get(key).is_some_and(|current| self.same_value(value, current)) {
                edits.insert(key, Some(value));
            }
        }
        let difference = |(key, value): (&&String, &Option<&String>)| Difference {
            field: format!("{}.{key}", self.path()),
            current: self.shown(live.get(*key)),
            desired: self.shown(*value),
        };
        let differences: Vec<_> = edits.iter().map(difference).collect();
        let patch = self.patch(&live, &edits);
        let step = (!edits.is_empty()).then(|| Step::update(self.path(), &json!(edits), differences, patch))?;
        Some(step.removing(removes.into_iter().map(|key| (self.name(), key)).collect()))
    }

    /// Masks single keys where it can, since the whole map would undo what others wrote since the read.
    fn patch(self, live: &BTreeMap<String, String>, edits: &BTreeMap<&String, Option<&String>>) -> Patch {
        let whole = self == Self::Variables || edits.keys().any(|key| key.contains(['.', ',']));
        let untouched = live.iter().filter(|(key, _)| whole && !edits.contains_key(key));
        let written = edits.iter().filter_map(|(key, value)| Some((*key, (*value)?)));
        let mut body = Value::Null;
        set(&mut body, self.path(), json!(untouched.chain(written).collect::<BTreeMap<_, _>>()));
        let paths: Vec<_> = edits.keys().map(|key| format!("{}.{key}", self.path())).collect();
        Patch { mask: if whole { self.path().to_owned() } else { paths.join(",") }, body }
    }
}

fn entries(map: &Value) -> BTreeMap<String, String> {
    let text = |value: &Value| if value.is_null() { String::new() } else { Scalar::text_of(value) };
    map.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), text(value))).collect()
}

fn requirement(value: &str) -> String {
    value.to_lowercase().replace(char::is_whitespace, "")
}
