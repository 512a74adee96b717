use testbed::kafka::ADMIN_PASSWORD;

use super::Guide;
use crate::{accounts::Account, support::*};

const PASSWORD: &str = "viewer-secret-91c3";

/// The page's providers, led to the testbed, and the credentials that it takes for granted.
fn on_the_testbed(team: &Team) -> Guide<'_> {
    let (mut guide, google) = (Guide::open("tenancy", team), team.google.url());
    let broker = format!("127.0.0.1:{}", kafka().ports.sasl);
    guide.replace("[kafka-0.example.com:9093]", &format!("[{broker}]\n  tls: {{enabled: false}}"));
    guide.replace("kafka-0.example.com:9093", &format!("{broker} --allow-endpoint {google}"));
    guide.replace("username: moorline", "username: admin");
    guide.replace("project: shop-prod", &format!("project: shop-prod\n  endpoints: {{default: '{google}'}}"));
    guide.replace("shop-team", "'system:serviceaccounts:shop'");
    let key =
        |who: &str| team.google.service().issue_key(&format!("{who}@shop-prod.iam.gserviceaccount.com")).to_string();
    team.apply_all(&[
        providers::secret("kafka", json!({"password": ADMIN_PASSWORD})),
        providers::secret("google", json!({"credentials.json": key("moorline")})),
    ]);
    guide.folder.write("viewer.json", key("viewer")).unwrap();
    guide.folder.write("password", PASSWORD).unwrap();
    team.delete("GoogleProvider", team.name);
    team.delete("CplnProvider", team.name);
    guide
}

fn hand_over(guide: &mut Guide<'_>, team: &Team) -> Account {
    let admin = team.admin();
    for command in ["create namespace", "create rolebinding", "helm upgrade", "providers.yaml"] {
        guide.run(&admin, command, 0);
    }
    team.cluster().apply(&topic("older", 20)).unwrap();
    guide.run(&admin, "partitions.yaml", 0);
    guide.run(&admin, "viewer.yaml", 0);
    team.store_password("login", PASSWORD);
    team.reach(USER, "viewer", scram_user("viewer-shop"), "InSync");
    team.wait(ACL, "viewer-lists-acls", "InSync");
    team.wait(ACL, "viewer-describes-topics", "InSync");
    team.tenant_of("shop")
}

fn topic(name: &str, partitions: u32) -> String {
    let spec = json!({"name": format!("shop.{name}"), "partitions": partitions, "deletionPolicy": "Delete"});
    let metadata = json!({"name": name, "namespace": "shop"});
    json!({"apiVersion": "moorline.dev/v1alpha1", "kind": TOPIC, "metadata": metadata, "spec": spec}).to_string()
}

/// What the page says of its admission policy.
fn check_partitions(team: &Team) {
    let try_out = |topic: String| team.cluster().kubectl(&["apply", "--dry-run=server", "-f", "-"], &topic);
    for (name, partitions, is_allowed) in [("new", 12, true), ("new", 13, false), ("older", 21, false)] {
        assert_eq!(try_out(topic(name, partitions)).is_ok(), is_allowed, "{name} with {partitions}");
    }
    try_out(topic("new", 1).replace(r#","partitions":1"#, "")).unwrap();
    let kubectl = |line: &str| team.cluster().kubectl(&Vec::from_iter(line.split(' ')), "").unwrap();
    kubectl("-n shop wait --for=condition=Ready kafkatopic/older --timeout=90s");
    kubectl("-n shop delete kafkatopic older --timeout=90s");
}

#[test]
fn a_tenant_works_within_its_limits_as_the_guide_says() {
    let team = Team::on(Bed::own(), "platform");
    let mut guide = on_the_testbed(&team);
    let tenant = hand_over(&mut guide, &team);
    team.until("the admission policy", || {
        team.cluster().kubectl(&["apply", "--dry-run=server", "-f", "-"], &topic("new", 13)).is_err()
    });
    check_partitions(&team);

    guide.until(&tenant, "moorline providers", 0);
    guide.run(&tenant, "export", 0);
    guide.until(&tenant, "plan -f shop.yaml", 1).says(&["[PubSubTopic shop/receipts]"]).hides(PASSWORD);
    guide.run(&tenant, "apply -f shop.yaml", 0);
    guide.until(&tenant, "get moorline-objects", 0);

    guide.run(&tenant, "plan -f too-much.yaml", 1);
    guide.run(&tenant, "apply -f too-much.yaml", 0);
    guide.until(&tenant, "get kafkaacl", 0);
    let refused = "--for=jsonpath={.status.conditions[0].reason}=NotPermitted";
    team.cluster().kubectl(&["-n", "shop", "wait", refused, "googleiammember/owner", "--timeout=90s"], "").unwrap();
    assert_eq!(matching(team.google.calls(), "setIamPolicy").len(), 0);
    guide.run(&tenant, "patch kafkatopic", 1);

    let readers = "moorline-testbed.moorline-system-provider-reader";
    team.cluster().kubectl(&["delete", "clusterrolebinding", readers], "").unwrap();
    guide.until(&tenant, "moorline providers", 2);
    guide.run(&team.admin(), "copies.yaml", 0);
    guide.run(&tenant, "moorline providers", 0).says(&["(from a file)", "User:shop-*", "roles/logging.viewer"]);
    guide.run(&tenant, "moorline validate", 0);
    guide.run(&tenant, "moorline plan", 0).says(&["the cluster's KafkaProviders", "No changes, as far as"]);
}
