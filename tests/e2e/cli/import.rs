use testbed::{kafka::Kafka, tofu::Tofu};

use super::{offline, run};
use crate::support::*;

fn import(team: &Team, line: &str) -> Vec<Value> {
    let arguments: Vec<_> = ["import", "-n", team.name].into_iter().chain(line.split(' ')).collect();
    let run = run(team.command(), &arguments, "").exits(0);
    assert_eq!(run.err, "");
    run.manifests()
}

/// Plans the manifests, applies them, and deletes them again. Returns the operator's remote writes other than marks.
fn round_trip(team: &Team, manifests: &[Value]) -> Vec<String> {
    let is_mark = |difference: &Value| difference["field"].as_str().unwrap().ends_with("moorline-owner");
    let items = team.plan(manifests, &["-o", "json"]).items();
    let planned = items
        .iter()
        .filter(|it| it["action"] != "update" || !it["differences"].as_array().unwrap().iter().all(is_mark));
    let (planned, before) = (planned.filter(|it| it["action"] != "keep").count(), team.remote_writes().len());
    team.apply_all(manifests);
    let each = || manifests.iter().map(|it| (it["kind"].as_str().unwrap(), it["metadata"]["name"].as_str().unwrap()));
    each().for_each(|(kind, name)| drop(team.wait(kind, name, "InSync")));
    each().for_each(|(kind, name)| team.begin_delete(kind, name));
    each().for_each(|(kind, name)| team.gone(kind, name));
    let mut writes = team.remote_writes().split_off(before);
    writes.retain(|write| !write.contains("moorline-owner: ") || write.contains("; "));
    assert_eq!(planned, writes.len(), "{items:#?}");
    writes
}

fn team(name: &'static str) -> Team {
    let team = Team::on(Bed::idle(), name);
    team.bed.start(&["--log-format=json"]);
    team
}

#[test]
fn what_is_in_kafka_comes_in_with_no_write_but_a_password() {
    let (team, kafka) = (team("import-kafka"), Kafka::start(&[]).unwrap());
    team.apply_all(&[providers::kafka("default", kafka.ports.plaintext)]);
    for (tool, line) in [
        (
            "kafka-acls",
            "--add --allow-principal User:CN=App,O=acme --allow-principal User:* --operation Write --operation Read --topic Orders_1",
        ),
        (
            "kafka-acls",
            "--add --deny-principal User:eve --deny-host 10.0.0.1 --operation All --group shop. --resource-pattern-type prefixed",
        ),
        ("kafka-acls", "--add --allow-principal User:audit --operation Describe --cluster"),
        (
            "kafka-topics",
            "--create --topic Orders_1 --partitions 3 --config cleanup.policy=compact --config retention.ms=604800000",
        ),
        ("kafka-topics", "--create --topic yes"),
        (
            "kafka-configs",
            "--alter --user app --client-defaults --add-config producer_byte_rate=1024,request_percentage=12.5",
        ),
        ("kafka-configs", "--alter --user app --add-config SCRAM-SHA-256=[iterations=8192,password=as-before]"),
    ] {
        kafka.tool(tool, &line.split(' ').collect::<Vec<_>>()).unwrap();
    }
    let acls = import(&team, "KafkaAcl --principal User:CN=App,O=acme");
    let spec = json!({"principal": "User:CN=App,O=acme", "operations": ["Read", "Write"], "resourceType": "Topic", "resourceName": "Orders_1", "deletionPolicy": "Orphan"});
    assert_eq!((acls.len(), &acls[0]["spec"]), (1, &spec));
    let by_id = offline(&["import", "kacl", "--id", "User:CN=App,O=acme|*|Write|Allow|Topic|Orders_1|Literal"], "")
        .exits(0)
        .manifests();
    assert_eq!(by_id[0]["spec"], with(spec, json!({"operations": ["Write"]})));
    assert_ne!(by_id[0]["metadata"]["name"], acls[0]["metadata"]["name"]);
    offline(&["import", "kacl", "--id", "User:a|*|Write|Allow|Group|g|Literal"], "").exits(2);
    offline(&["import", "kacl", "-n", "Shop", "--id", "User:a|*|Read|Allow|Group|g|Literal"], "")
        .exits(2)
        .says(&["lower-case"]);

    let all = ["kafkaacls", "KafkaTopic", "KafkaQuota"].map(|kind| import(&team, kind)).concat();
    assert_eq!((all.len(), round_trip(&team, &all)), (7, vec![]));
    let topic = import(&team, "KafkaTopic --id yes --deletion-policy Delete").remove(0);
    assert_eq!(
        topic["spec"],
        json!({"partitions": 1, "replicationFactor": 1, "adopt": true, "deletionPolicy": "Delete"})
    );

    team.store_password("app-kafka", "as-before");
    let users = import(&team, "KafkaScramUser --id app|SCRAM-SHA-256|as-before");
    assert_eq!(round_trip(&team, &users), ["Update password: unknown -> that in Secret app-kafka"]);
    kafka.log_in("SCRAM-SHA-256", "app", "as-before").unwrap();
    run(team.command(), &["import", USER, "--id", "nobody|SCRAM-SHA-256|hunter2"], "").exits(2).hides("hunter2");
    run(team.command(), &["import", TOPIC, "--role", "x"], "").exits(2).says(&["only --name, --prefix"]);
}

#[test]
fn what_is_in_google_and_control_plane_comes_in_through_all_pages_with_no_write_but_marks() {
    let team = team("import-rest");
    team.google.service().compute.operation_time = std::time::Duration::ZERO;
    team.edit("GoogleProvider", team.name, json!({"requestsPerSecond": {"default": 100}}));
    team.edit("CplnProvider", team.name, json!({"requestsPerSecond": 1000, "driftInterval": "1h"}));
    let post = |path: String, body: Value| assert_eq!(team.google.ask(Method::POST, &path, body).unwrap().status, 200);
    let (place, at) = ("projects/import-rest/locations/us-central1", "projects/import-rest/regions/us-central1");
    for (n, image) in ["composer-3-airflow-2", "composer-2-airflow-2", "composer-3-airflow-2"].into_iter().enumerate() {
        let node = (n == 2).then(|| json!({"network": "projects/import-rest/global/networks/main", "subnetwork": format!("{at}/subnetworks/apps")}));
        let config = json!({"softwareConfig": {"imageVersion": image, "envVariables": {"A": "no"}}, "nodeConfig": node.unwrap_or(json!({}))});
        let body = json!({"name": format!("{place}/environments/etl-{n}"), "labels": {"team": "data", "goog-terraform-provisioned": "true"}, "config": config});
        post(format!("/v1/{place}/environments"), with(environment(), body));
        let certificate =
            [format!("{at}/sslCertificates/a"), format!("//certificatemanager.googleapis.com/{place}/certificates/a")]
                [n % 2]
                .clone();
        let proxy = json!({"name": format!("shop-{n}"), "urlMap": format!("{at}/urlMaps/a"), "sslCertificates": [certificate], "serverTlsPolicy": format!("{place}/serverTlsPolicies/a")});
        post(format!("/compute/v1/{at}/targetHttpsProxies"), proxy);
    }
    for n in 0..52 {
        let scopes = [
            json!({"target": "all"}),
            json!({"targetLinks": ["//gvc/prod/workload/api"]}),
            json!({"targetQuery": {"spec": {"terms": [{"tag": "tier", "value": 0}]}}}),
        ];
        let body = json!({"name": format!("policy-{n}"), "targetKind": "workload", "tags": {"cpln/managedByTerraform": "true", "n": n}, "bindings": [{"permissions": ["view"], "principalLinks": ["//user/ann@example.com"]}]});
        assert_eq!(
            team.cpln.ask(Method::POST, "/org/import-rest/policy", with(body, scopes[n % 3].clone())).unwrap().status,
            201
        );
    }
    let bindings = json!([
        {"role": "roles/viewer", "members": ["user:Ann@example.com", "group:data@example.com"]},
        {"role": "roles/a.b", "members": ["user:bob@example.com"], "condition": {"title": "Two words", "expression": "a &&\nb"}},
    ]);
    for parent in ["projects/import-rest/instances/main/databases/orders", "projects/import-rest"] {
        team.google.service().iam.plant(parent, json!({"bindings": bindings}));
    }
    team.until("the environments", || {
        let listed = team.google.ask(Method::GET, &format!("/v1/{place}/environments/etl-2"), Value::Null);
        listed.unwrap().body["state"] == "RUNNING"
    });
    let import = |line: &str| import(&team, &format!("{line} --provider import-rest"));
    let (database, project) = ("--instance main --database orders", "--resource projects/import-rest");
    for (lines, count) in [
        ([ENVIRONMENT.into(), PROXY.into(), POLICY.into()].to_vec(), 58),
        (vec![format!("{MEMBER} {database}"), format!("GoogleIamMember {project}")], 6),
        (vec![format!("SpannerDatabaseIamBinding {database}"), format!("GoogleIamBinding {project}")], 4),
        (vec![format!("SpannerDatabaseIamPolicy {database}"), format!("GoogleIamPolicy {project}")], 2),
    ] {
        let manifests: Vec<_> = lines.iter().flat_map(|line: &String| import(line)).collect();
        assert_eq!((manifests.len(), round_trip(&team, &manifests)), (count, vec![]));
        let (again, text): (Vec<_>, _) =
            (lines.iter().flat_map(|line| import(line)).collect(), json!(manifests).to_string());
        assert_eq!(again, manifests);
        ["airflowUri", "uuid", "goog-", "managedBy", "{}", "123456789"]
            .iter()
            .for_each(|noise| assert!(!text.contains(noise), "{noise}"));
    }
    for (kind, id, field, value) in [
        (ENVIRONMENT, "import-rest/us-central1/etl-1", "region", "us-central1"),
        (PROXY, &format!("{at}/targetHttpsProxies/shop-1"), "urlMap", "a"),
        (POLICY, "policy-51", "target", "all"),
        (MEMBER, "import-rest/main/orders roles/a.b user:bob@example.com Two words", "member", "user:bob@example.com"),
        (
            "GoogleIamBinding",
            "import-rest roles/viewer",
            "resource",
            "//cloudresourcemanager.googleapis.com/projects/import-rest",
        ),
        (
            "GoogleIamMember",
            "b/assets roles/viewer allUsers",
            "resource",
            "//storage.googleapis.com/projects/_/buckets/assets",
        ),
    ] {
        let manifests =
            run(team.command(), &["import", kind, "--id", id, "--provider", team.name], "").exits(0).manifests();
        assert_eq!((manifests.len(), &manifests[0]["spec"][field]), (1, &json!(value)), "{id}");
    }
}

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn what_opentofu_made_comes_in_from_its_state_with_no_write_but_marks() {
    let team = team("import-tofu");
    team.edit("GoogleProvider", team.name, json!({"requestsPerSecond": {"default": 100}}));
    let tofu = Tofu::new(&team.google, "acme-prod").unwrap();
    let node = json!({"service_account": "airflow@example.iam.gserviceaccount.com"});
    let software = json!({"image_version": "composer-${each.value}-airflow-2", "pypi_packages": {"pandas": ""}, "env_variables": {"OPEN": "1", "TOKEN": "${var.token}"}});
    let access = json!({"allowed_ip_range": [{"value": "10.0.0.0/8"}]});
    let condition = json!({"title": "t", "expression": "true"});
    let whole =
        json!({"bindings": [{"role": "roles/a.b", "members": ["user:ann@example.com"], "condition": condition}]});
    let mut resources = json!({
        "google_composer_environment": {"it": {"for_each": {"new": "3", "old": "2"}, "name": "etl-${each.key}", "labels": {"team": "data"},
            "config": {"node_config": node, "software_config": software, "web_server_network_access_control": access}}},
        "google_spanner_database_iam_binding": {"it": {"count": 2, "instance": "main", "database": "db-${count.index}", "role": "roles/a.b", "members": ["group:data@example.com"], "condition": condition}},
        "google_storage_bucket_iam_policy": {"it": {"bucket": "b/whole", "policy_data": whole.to_string()}},
        "google_compute_region_target_https_proxy": {"it": {"name": "shop", "url_map": "shop", "certificate_manager_certificates": ["projects/acme-prod/locations/us-central1/certificates/a"]}},
        "terraform_data": {"other": {"input": "${var.token}"}},
    });
    for (kind, place, _) in crate::peers::places() {
        resources[format!("google_{kind}_iam_member")] =
            json!({"it": with(place, json!({"role": "roles/viewer", "member": "user:ann@example.com"}))});
    }
    let configuration =
        json!({"resource": resources, "variable": {"token": {"default": "state-secret", "sensitive": true}}});
    tofu.run(&configuration, &["apply", "-auto-approve", "-parallelism=20"]).unwrap();
    let states = [&["state", "pull"][..], &["show", "-json"]].map(|command| tofu.read(command).unwrap());
    let [pulled, shown] = states.map(|state| {
        assert!(state.contains("state-secret"));
        let run =
            offline(&["import", "--terraform-state", "-", "-n", team.name, "--provider", team.name], state).exits(0);
        run.hides("state-secret").says(&[
            "terraform_data.other: Moorline has no kind",
            "left out: TOKEN",
            "19 manifests printed, 1 left out",
        ])
    });
    assert_eq!(pulled.out, shown.out);
    assert_eq!(round_trip(&team, &pulled.manifests()), [""; 0]);
    tofu.run(&configuration, &["plan", "-detailed-exitcode"]).unwrap();
}
