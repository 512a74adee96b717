use std::time::Duration;

use crate::support::*;

fn live(team: &Team, name: &str) -> Value {
    let path = format!("/v1/projects/{}/locations/us-central1/environments/{name}", team.name);
    team.google.ask(Method::GET, &path, Value::Null).unwrap().body
}

fn masks(team: &Team) -> Vec<String> {
    let patches = matching(team.google.calls(), "PATCH");
    assert!(patches.iter().all(|call| call.status == 200), "a patch was refused");
    patches.iter().map(|call| call.request.query["updateMask"].replace("config.", "")).collect()
}

fn config(config: Value) -> Value {
    with(environment(), json!({"config": config}))
}

fn create_by_hand(team: &Team, name: &str, body: Value) {
    let parent = format!("projects/{}/locations/us-central1/environments", team.name);
    let reply = team.google.ask(
        Method::POST,
        &format!("/v1/{parent}"),
        with(body, json!({"name": format!("{parent}/{name}")})),
    );
    assert_eq!(reply.unwrap().status, 200);
    team.until("it to run", || live(team, name)["state"] == "RUNNING");
}

#[test]
fn nothing_that_the_service_rewrites_causes_a_second_write() {
    let team = Team::new("composer-quiet");
    let three = config(json!({
        "softwareConfig": {
            "imageVersion": "composer-3-airflow-2.10",
            "pypiPackages": {"Pandas": ">= 2", "numpy": ""},
            "airflowConfigOverrides": {"core-parallelism": 64, "core-load_examples": false},
            "cloudDataLineageIntegration": {"enabled": false},
        },
        "nodeConfig": {"network": "vpc", "subnetwork": "https://www.googleapis.com/compute/v1/projects/host/regions/us-central1/subnetworks/s", "tags": []},
        "privateEnvironmentConfig": {"enablePrivateEnvironment": true, "enablePrivateBuildsOnly": false},
        "workloadsConfig": {"scheduler": {"cpu": 0.7, "memoryGb": 2.0}, "dagProcessor": {"count": 0}, "triggerer": {"count": 0, "cpu": 1}},
        "webServerNetworkAccessControl": {"allowedIpRanges": [{"value": "192.0.2.7/24"}, {"value": "10.0.0.1"}]},
        "maintenanceWindow": {"startTime": "2026-01-01T02:00:00+02:00", "endTime": "2026-01-01T06:00:00.000Z", "recurrence": "FREQ=DAILY"},
        "recoveryConfig": {"scheduledSnapshotsConfig": {"enabled": false, "timeZone": "UTC"}},
        "resilienceMode": "RESILIENCE_MODE_UNSPECIFIED",
    }));
    let two = config(json!({
        "softwareConfig": {"imageVersion": "composer-2-airflow-2"},
        "nodeConfig": {"ipAllocationPolicy": {"clusterIpv4CidrBlock": "/14"}, "serviceAccount": "projects/-/serviceAccounts/a@b.iam.gserviceaccount.com"},
        "privateEnvironmentConfig": {"networkingType": "PUBLIC"},
    }));
    team.apply(ENVIRONMENT, "two", two);
    let status = team.reach(
        ENVIRONMENT,
        "three",
        with(three, json!({"storageConfig": {"bucket": "gs://dags"}})),
        "InSync",
    )["status"]
        .clone();
    team.wait(ENVIRONMENT, "two", "InSync");
    ["two", "three"].iter().for_each(|name| team.request(ENVIRONMENT, name));
    assert_eq!(masks(&team), ["softwareConfig.pypiPackages.numpy,softwareConfig.pypiPackages.pandas"]);
    let config = &live(&team, "three")["config"];
    assert_eq!(config["softwareConfig"]["pypiPackages"], json!({"numpy": "", "pandas": ">=2"}));
    assert_eq!(status["remote"]["imageVersion"], "composer-3-airflow-2.10.5-build.11");
    assert_eq!(
        (&status["remote"]["airflowUri"], &status["remote"]["dagGcsPrefix"]),
        (&config["airflowUri"], &json!("gs://dags/dags"))
    );
}

#[test]
fn every_update_mask_is_sent_in_an_operation_of_its_own() {
    let team = Team::new("composer-masks");
    let three = json!({
        "softwareConfig": {
            "imageVersion": "composer-3-airflow-2.11",
            "pypiPackages": {"zope.interface": ""},
            "airflowConfigOverrides": {"core-parallelism": 8},
            "envVariables": {"API_KEY": "s3cret-value"},
            "cloudDataLineageIntegration": {"enabled": true},
            "webServerPluginsMode": "PLUGINS_DISABLED",
        },
        "webServerNetworkAccessControl": {"allowedIpRanges": []},
        "workloadsConfig": {"worker": {"maxCount": 6}},
        "environmentSize": "ENVIRONMENT_SIZE_MEDIUM",
        "maintenanceWindow": {"startTime": "2026-01-01T00:00:00Z", "endTime": "2026-01-01T04:00:00Z", "recurrence": "FREQ=DAILY"},
        "resilienceMode": "HIGH_RESILIENCE",
        "recoveryConfig": {"scheduledSnapshotsConfig": {"enabled": true, "snapshotLocation": "gs://b/s", "snapshotCreationSchedule": "0 4 * * *"}},
        "dataRetentionConfig": {"airflowMetadataRetentionConfig": {"retentionDays": 90}},
        "nodeConfig": {"composerNetworkAttachment": "psc"},
        "privateEnvironmentConfig": {"networkingType": "PRIVATE", "enablePrivateBuildsOnly": true},
    });
    let three_masks = "labels.team webServerNetworkAccessControl privateEnvironmentConfig.networkingType \
        privateEnvironmentConfig.enablePrivateBuildsOnly softwareConfig.imageVersion environmentSize workloadsConfig \
        resilienceMode maintenanceWindow recoveryConfig.scheduledSnapshotsConfig \
        dataRetentionConfig.airflowMetadataRetentionConfig softwareConfig.cloudDataLineageIntegration \
        softwareConfig.webServerPluginsMode nodeConfig.network,nodeConfig.subnetwork nodeConfig.composerNetworkAttachment \
        softwareConfig.airflowConfigOverrides.core-parallelism softwareConfig.envVariables softwareConfig.pypiPackages";
    let two = json!({
        "masterAuthorizedNetworksConfig": {"enabled": true, "cidrBlocks": [{"cidrBlock": "10.0.0.0/8"}]},
        "dataRetentionConfig": {"taskLogsRetentionConfig": {"storageMode": "CLOUD_LOGGING_AND_CLOUD_STORAGE"}},
    });
    let two_masks =
        "labels.team masterAuthorizedNetworksConfig dataRetentionConfig.taskLogsRetentionConfig.storageMode";
    let one = json!({"nodeCount": 5, "softwareConfig": {"schedulerCount": 2}, "databaseConfig": {"machineType": "db-n1-standard-4"}, "webServerConfig": {"machineType": "composer-n1-webserver-4"}});
    let one_masks =
        "labels.team nodeCount softwareConfig.schedulerCount databaseConfig.machineType webServerConfig.machineType";
    for (name, image, changes, expected) in [
        ("three", "composer-3-airflow-2.10", three, three_masks),
        ("two", "composer-2-airflow-2", two, two_masks),
        ("one", "composer-1-airflow-2", one, one_masks),
    ] {
        let spec = config(
            json!({"softwareConfig": {"imageVersion": image}, "nodeConfig": {"network": "vpc", "subnetwork": "s"}}),
        );
        team.reach(ENVIRONMENT, name, spec.clone(), "InSync");
        let before = masks(&team).len();
        team.reach(ENVIRONMENT, name, with(spec, json!({"config": changes, "labels": {"team": "data"}})), "InSync");
        assert_eq!(masks(&team)[before..].join(" "), expected);
    }
    let workloads = &live(&team, "three")["config"]["workloadsConfig"];
    assert_eq!((&workloads["worker"]["storageGb"], &workloads["scheduler"]["count"]), (&json!(10), &json!(1)));
    assert!(!team.bed.log().contains("s3cret-value") && !team.events().contains("s3cret-value"));
}

#[test]
fn adoption_keeps_the_keys_of_others_and_replaces_nothing() {
    let team = Team::new("composer-adopt");
    let keys = |who: &str| json!({"labels": {who: "x"}, "config": {"softwareConfig": {"envVariables": {who: "x"}}}});
    create_by_hand(&team, "etl", with(environment(), keys("theirs")));
    team.reach(ENVIRONMENT, "etl", with(environment(), keys("ours")), "AlreadyExists");
    team.edit(ENVIRONMENT, "etl", json!({"managementPolicy": "Observe"}));
    assert_eq!(
        team.wait(ENVIRONMENT, "etl", "Drifted")["status"]["pendingChanges"][0],
        json!({"field": "labels.ours", "desired": "x"})
    );
    assert!(masks(&team).is_empty());
    team.edit(ENVIRONMENT, "etl", json!({"managementPolicy": "Manage", "adopt": true}));
    let uuid = live(&team, "etl")["uuid"].as_str().unwrap().to_owned();
    let record = json!([
        "environment",
        "environment|envVariables|ours",
        format!("environment|id|{uuid}"),
        "environment|labels|ours"
    ]);
    assert_eq!(team.wait(ENVIRONMENT, "etl", "InSync")["status"]["claimed"], record);
    team.reach(ENVIRONMENT, "etl", environment(), "InSync");
    let environment = live(&team, "etl");
    assert_eq!(environment["config"]["softwareConfig"]["envVariables"], json!({"theirs": "x"}));
    assert_eq!(environment["labels"].as_object().unwrap().keys().collect::<Vec<_>>(), ["moorline-owner", "theirs"]);

    let writes = masks(&team).len();
    for fixed in [
        json!({"nodeConfig": {"serviceAccount": "other@x.com"}}),
        json!({"softwareConfig": {"imageVersion": "composer-3-airflow-2.9"}}),
    ] {
        team.reach(ENVIRONMENT, "etl", config(fixed), "ImmutableField");
    }
    team.delete(ENVIRONMENT, "etl");
    assert_eq!((masks(&team).len(), &live(&team, "etl")["uuid"]), (writes, &json!(uuid)));
}

#[test]
fn failed_operations_are_reported_and_not_repeated_until_asked() {
    let team = Team::new("composer-fails");
    let spec = with(
        config(json!({"softwareConfig": {"pypiPackages": {"missing-package": ""}}})),
        json!({"deletionPolicy": "Delete"}),
    );
    team.reach(ENVIRONMENT, "etl", with(spec.clone(), json!({"config": {"nodeConfig": null}})), "Rejected");
    team.google.service().composer.out_of_capacity = true;
    team.apply(ENVIRONMENT, "etl", spec);
    team.wait_saying(ENVIRONMENT, "etl", "OperationFailed", "enough resources");
    team.google.service().composer.out_of_capacity = false;
    team.request(ENVIRONMENT, "etl");
    team.wait_saying(ENVIRONMENT, "etl", "OperationFailed", "Failed to install Python packages");
    team.edit(ENVIRONMENT, "etl", json!({"config": {"environmentSize": "ENVIRONMENT_SIZE_LARGE"}}));
    team.wait(ENVIRONMENT, "etl", "OperationFailed");
    assert_eq!(masks(&team), ["softwareConfig.pypiPackages.missing-package", "environmentSize"]);
    team.edit(ENVIRONMENT, "etl", json!({"config": {"softwareConfig": null}}));
    team.wait(ENVIRONMENT, "etl", "InSync");
    team.delete(ENVIRONMENT, "etl");
    assert_eq!(live(&team, "etl")["error"]["code"], 404);
}

#[test]
fn a_restart_in_mid_create_resumes_it_though_the_operations_name_was_never_saved() {
    let team = Team::on(Bed::own(), "composer-restart");
    ["a", "b", "c"].iter().for_each(|name| create_by_hand(&team, name, environment()));
    team.google.service().composer.operation_time = Duration::from_hours(1);
    team.google.inject(Fault::once("POST", Effect::Slow(2000)));
    team.apply(ENVIRONMENT, "etl", config(json!({"softwareConfig": {"pypiPackages": {"pandas": ""}}})));
    team.until("the create to be sent", || team.google.faults_left() == 0);
    team.bed.kill();
    team.until("the create to land", || live(&team, "etl")["state"] == "CREATING");
    assert!(team.get(ENVIRONMENT, "etl")["status"]["operation"].is_null());
    team.bed.start(&[]);
    team.until("the operation to be found", || {
        team.get(ENVIRONMENT, "etl")["status"]["operation"]["action"] == "Create"
    });
    let status = &team.wait(ENVIRONMENT, "etl", "Creating")["status"];
    assert_eq!(status["remote"]["state"], "CREATING");
    assert_eq!(status["pendingChanges"][0]["field"], "config.softwareConfig.pypiPackages.pandas");
    team.google.service().composer.forget_operations();
    team.google.service().composer.operation_time = Duration::ZERO;
    team.wait(ENVIRONMENT, "etl", "InSync");
    assert!(matching(team.google.calls(), "POST").len() <= 1 && masks(&team).len() == 1);
}
