//! Makes ComposerEnvironment objects from environments that exist.

use serde_json::{Value, json};

use super::{
    ComposerEnvironment,
    desired::{ATTACHMENT, NETWORK, NETWORKING_TYPE, PRIVATE_FLAG, SUBNETWORK},
};
use crate::{
    api::OWNER_MARK,
    engine::{
        Result,
        preview::import::{Draft, Filter, Find, Identified, Importable, Name, Selection},
        schema,
    },
    google::{
        client::Client,
        names::{last_part, path},
        object_ref::{Account, Attachment, Bucket, CryptoKey, Network, Subnetwork, refer_at},
        provider::GoogleProvider,
        regional_import,
        service::Service,
    },
    json::{self, set, take},
    tfstate::{attribute, conform, is_true, text},
};

/// Where Terraform keeps a field under another name or in another place: its path under `config`, then the API's.
const MOVED: [(&str, &str); 7] = [
    ("enable_private_builds_only", "privateEnvironmentConfig.enablePrivateBuildsOnly"),
    (
        "private_environment_config.enable_private_endpoint",
        "privateEnvironmentConfig.privateClusterConfig.enablePrivateEndpoint",
    ),
    (
        "private_environment_config.master_ipv4_cidr_block",
        "privateEnvironmentConfig.privateClusterConfig.masterIpv4CidrBlock",
    ),
    ("private_environment_config.connection_type", "privateEnvironmentConfig.networkingConfig.connectionType"),
    ("node_config.zone", "nodeConfig.location"),
    ("web_server_network_access_control.allowed_ip_range", "webServerNetworkAccessControl.allowedIpRanges"),
    ("software_config.web_server_plugins_mode", "softwareConfig.webServerPluginsMode"),
];

impl Importable for ComposerEnvironment {
    const FILTERS: &[Filter] = regional_import::FILTERS;

    async fn live(client: &Client, provider: &GoogleProvider, selection: &Selection) -> Result<Vec<Draft>> {
        let (project, region) = regional_import::place(selection, provider)?;
        let path = format!("v1/projects/{project}/locations/{region}/environments");
        let mut environments = client.list(Service::Composer, &path, "environments").await?;
        environments.retain(|environment| selection.allows_name(last_part(text(environment, "name"))));
        Ok(environments
            .into_iter()
            .map(|live| draft(json::overlay(&live, &json!({"project": project, "region": region}))))
            .collect())
    }

    fn from_id(id: &str) -> Result<Identified> {
        regional_import::from_id(id)
    }

    fn from_state(r#type: &str, attributes: &Value) -> Option<Result<Vec<Draft>>> {
        (r#type == "googlecomposerenvironment").then(|| Ok(vec![draft(as_the_api_has_it(attributes))]))
    }

    fn refer(spec: &mut Value, find: Find<'_>) {
        let (path, id) = (|name: &str| path(name).to_owned(), |name: &str| last_part(name).to_owned());
        refer_at::<Account>(spec, "config.nodeConfig.serviceAccount", find, id);
        refer_at::<Network>(spec, NETWORK, find, path);
        refer_at::<Subnetwork>(spec, SUBNETWORK, find, path);
        refer_at::<Attachment>(spec, ATTACHMENT, find, path);
        refer_at::<Subnetwork>(spec, "config.privateEnvironmentConfig.cloudComposerConnectionSubnetwork", find, path);
        refer_at::<CryptoKey>(spec, "config.encryptionConfig.kmsKeyName", find, path);
        refer_at::<Bucket>(spec, "storageConfig.bucket", find, id);
    }
}

fn as_the_api_has_it(attributes: &Value) -> Value {
    let (mut spec, config) =
        (conform(attributes, &schema::of::<ComposerEnvironment>()), attribute(attributes, "config"));
    for (theirs, ours) in MOVED {
        let value = match attribute(config, theirs) {
            Value::Null => continue,
            mode if *mode == "ENABLED" || *mode == "DISABLED" => json!(format!("PLUGINS_{}", text(config, theirs))),
            value => value.clone(),
        };
        set(&mut spec, &format!("config.{ours}"), value);
    }
    // A public environment has the private block in its state too, but no range for a private control plane.
    let has_private_cluster = !text(config, "private_environment_config.master_ipv4_cidr_block").is_empty();
    if is_true(attribute(config, "enable_private_environment")) || has_private_cluster {
        set(&mut spec, NETWORKING_TYPE, json!("PRIVATE"));
    }
    if text(config, "resilience_mode") == "STANDARD_RESILIENCE" {
        take(&mut spec, "config.resilienceMode");
    }
    spec
}

fn draft(mut spec: Value) -> Draft {
    let name = last_part(json::text(&spec, "name")).to_owned();
    set(&mut spec, "name", json!(name));
    if let Some(labels) = spec["labels"].as_object_mut() {
        labels.retain(|key, _| key != OWNER_MARK && !key.starts_with("goog-"));
    }
    // Composer makes an attachment of its own for a network.
    if !json::text(&spec, NETWORK).is_empty() {
        take(&mut spec, ATTACHMENT);
    }
    if take(&mut spec, PRIVATE_FLAG) == Some(json!(true)) {
        set(&mut spec, NETWORKING_TYPE, json!("PRIVATE"));
    }
    Draft::new(Name::Own(name), spec)
}
