use std::{collections::BTreeSet, time::Duration};

use crate::support::*;

fn path(team: &Team) -> String {
    format!("projects/{}/regions/us-central1/targetHttpsProxies/shop", team.name)
}

fn live(team: &Team) -> Value {
    team.google.ask(Method::GET, &format!("/compute/v1/{}", path(team)), Value::Null).unwrap().body
}

fn writes(team: &Team) -> Vec<Call> {
    team.google.calls().into_iter().filter(|call| call.method != "GET").collect()
}

#[test]
fn a_proxy_is_created_changed_by_the_right_calls_and_deleted() {
    let team = Team::new("proxy-life");
    let first = with(proxy(), json!({"description": "Shop", "httpKeepAliveTimeoutSec": 60, "sslPolicy": "modern"}));
    let remote = team.reach(PROXY, "shop", first.clone(), "InSync")["status"]["remote"].take();
    let made = live(&team);
    assert_eq!(
        remote,
        json!({"proxyId": made["id"], "selfLink": made["selfLink"], "creationTimestamp": made["creationTimestamp"]})
    );
    let respelt = json!({"urlMap": made["urlMap"], "sslCertificates": ["regions/us-central1/sslCertificates/shop"]});
    team.reach(PROXY, "shop", with(first.clone(), respelt), "InSync");

    let at = "projects/proxy-life/locations/us-central1/certificates";
    let certificates = [
        "a".into(),
        format!("{at}/b"),
        format!("//certificatemanager.googleapis.com/{at}/c"),
        format!("https://certificatemanager.googleapis.com/v1alpha1/{at}/d"),
    ];
    let second = json!({"urlMap": "next", "sslCertificates": null, "certificateManagerCertificates": certificates, "sslPolicy": null, "serverTlsPolicy": "mutual"});
    team.reach(PROXY, "shop", with(first, second), "InSync");
    let changed = live(&team);
    let names = |field: &str| {
        changed[field]
            .to_string()
            .split('"')
            .filter_map(|it| Some(it.rsplit_once('/')?.1))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        ["urlMap", "sslCertificates", "sslPolicy", "serverTlsPolicy"].map(names),
        ["next", "a b c d", "", "mutual"]
    );
    team.edit(PROXY, "shop", json!({"description": "Other"}));
    team.wait_saying(PROXY, "shop", "ImmutableField", "description: Shop -> Other");
    team.delete(PROXY, "shop");
    assert!(team.google.service().compute.proxies.is_empty());

    let calls = writes(&team);
    let lines: Vec<_> = calls
        .iter()
        .map(|call| format!("{} {} {}", call.status, call.method, call.path.rsplit('/').next().unwrap()))
        .collect();
    let expected = [
        "POST targetHttpsProxies",
        "PATCH shop",
        "PATCH shop",
        "POST setSslCertificates",
        "POST setUrlMap",
        "DELETE shop",
    ];
    assert_eq!(lines, expected.map(|line| format!("200 {line}")));
    assert_eq!(BTreeSet::from_iter(calls.iter().map(|call| &call.request.query["requestId"])).len(), 6);
}

#[test]
fn a_lost_reply_is_repeated_under_its_request_id_and_a_lost_race_from_the_read() {
    let team = Team::new("proxy-faults");
    team.google.service().compute.operation_time = Duration::from_hours(1);
    team.google.inject(Fault::once("POST", Effect::CutOff));
    team.apply(PROXY, "shop", proxy());
    team.until("the operation", || team.get(PROXY, "shop")["status"]["operation"].is_object());
    let ids: Vec<_> = writes(&team).into_iter().map(|call| call.request.query["requestId"].clone()).collect();
    assert!(ids.len() == 2 && ids[0] == ids[1], "{ids:?}");
    team.google.service().compute.operation_time = Duration::ZERO;
    team.wait(PROXY, "shop", "InSync");

    team.google.inject(Fault::once("PATCH", Effect::Slow(3000)));
    team.edit(PROXY, "shop", json!({"sslPolicy": "modern"}));
    team.wait(PROXY, "shop", "Updating");
    team.google.service().compute.proxies.get_mut(&path(&team)).unwrap()["fingerprint"] = json!("other=");
    team.wait(PROXY, "shop", "InSync");
    assert_eq!(Vec::from_iter(matching(writes(&team), "PATCH").iter().map(|call| call.status)), [412, 200]);
}

#[test]
fn a_failure_inside_an_operation_is_shown_and_not_repeated_and_a_namesake_is_left_alone() {
    let team = Team::new("proxy-failures");
    team.reach(PROXY, "shop", with(proxy(), json!({"urlMap": "missing"})), "DependencyMissing");
    team.apply(PROXY, "shop", with(proxy(), json!({"urlMap": "broken"})));
    team.wait_saying(PROXY, "shop", "OperationFailed", "INVALID_USAGE");
    team.reach(PROXY, "shop", proxy(), "InSync");
    team.google.service().compute.in_use.insert(path(&team));
    team.begin_delete(PROXY, "shop");
    team.wait_saying(PROXY, "shop", "OperationFailed", "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE");
    team.google.service().compute.proxies.get_mut(&path(&team)).unwrap()["id"] = json!("1");
    team.gone(PROXY, "shop");
    team.reach(PROXY, "shop", proxy(), "AlreadyExists");
    assert_eq!((matching(writes(&team), "DELETE").len(), &live(&team)["id"]), (1, &json!("1")));
}

#[test]
fn a_lookup_finds_by_name_id_or_filter_and_shows_no_secret() {
    let team = Team::new("lookup");
    let key = json!({"rawKey": "RAW-KEY-MATERIAL", "rsaEncryptedKey": "RAW-KEY-MATERIAL", "kmsKeyName": "ring/key"});
    let properties = json!({
        "machineType": "n2-standard-2", "tags": {"items": ["web"]}, "metadata": {"items": [{"key": "startup-script", "value": "SCRIPT-SECRET"}]},
        "disks": [{"diskEncryptionKey": key, "initializeParams": {"diskSizeGb": "20", "sourceImageEncryptionKey": key}}],
        "guestAccelerators": [{"acceleratorType": "nvidia-l4", "acceleratorCount": 2}], "networkInterfaces": [{"networkIP": "10.0.0.2"}],
    });
    let plant = |scope: &str, name: &str, time: &str| {
        let template =
            json!({"name": name, "creationTimestamp": format!("2025-11-02T{time}"), "properties": properties});
        team.google.service().compute.plant_template(&format!("projects/lookup/{scope}"), template)
    };
    // The newest is on the last page, and sorts as older when read as text: the clocks went back in between.
    let times =
        ["00:10:00.000-07:00", "01:50:00.000-07:00", "00:20:00.000-07:00", "00:30:00.000-07:00", "01:10:00.000-08:00"];
    let planted: Vec<_> =
        times.iter().enumerate().map(|(n, time)| plant("global", &format!("web-{n}"), time)).collect();
    let regional = plant("regions/europe-west1", "web-0", times[0]);
    let found = |spec: Value| team.reach(LOOKUP, "it", spec, "InSync")["status"]["remote"].take();

    let newest = found(json!({"filter": "name eq web-.*", "mostRecent": true}));
    assert_eq!(
        (&newest["id"], &newest["tags"], &newest["metadataKeys"]),
        (&planted[4]["id"], &json!(["web"]), &json!(["startup-script"]))
    );
    assert_eq!(
        newest["disks"],
        json!([{"diskEncryptionKey": {"kmsKeyName": "ring/key"}, "initializeParams": {"diskSizeGb": "20"}}])
    );
    ["guestAccelerators", "networkInterfaces"].iter().for_each(|field| assert_eq!(newest[field], properties[field]));
    for (spec, template) in [
        (json!({"name": "web-1"}), &planted[1]),
        (json!({"name": planted[2]["selfLink"]}), &planted[2]),
        (json!({"filter": "name = \"web-3\""}), &planted[3]),
        (json!({"name": "web-0", "region": "europe-west1"}), &regional),
        (json!({"name": regional["selfLink"]}), &regional),
        (json!({"selfLinkUnique": newest["selfLinkUnique"]}), &planted[4]),
    ] {
        assert_eq!(found(spec)["id"], template["id"]);
    }
    plant("global", "web-4", times[4]);
    assert!(team.wait_saying(LOOKUP, "it", "DependencyMissing", "no template matches")["status"]["remote"].is_null());
    team.apply(LOOKUP, "it", json!({"filter": "name eq web-.*"}));
    team.wait_saying(LOOKUP, "it", "InvalidSpec", "5 templates match");
    team.reach(LOOKUP, "it", json!({"filter": "name eq db-.*", "mostRecent": true}), "DependencyMissing");
    let last = team.reach(LOOKUP, "it", json!({"filter": "web"}), "Rejected");
    assert!(last["metadata"]["finalizers"].is_null() && writes(&team).is_empty());
    ["RAW-KEY-MATERIAL", "SCRIPT-SECRET"].iter().for_each(|secret| team.assert_hidden(secret));
}
