use crate::support::*;

#[test]
fn outputs_go_to_a_config_map_that_the_object_owns_and_never_to_anothers() {
    let team = Team::on(Bed::own(), "outputs");
    team.cluster().start_controllers().unwrap();
    let path = |name: &str| format!("/api/v1/namespaces/outputs/configmaps/{name}");
    let data = |name: &str| team.cluster().get(&path(name)).map_or(Value::Null, |mut it| it["data"].take());
    let to = |name: &str| json!({"writeOutputsTo": {"configMap": name}});
    team.cluster().kubectl(&["create", "configmap", "theirs", "-n", team.name, "--from-literal=a=b"], "").unwrap();

    team.apply(PROXY, "shop", with(proxy(), to("theirs")));
    team.wait_saying(PROXY, "shop", "Conflict", "ConfigMap theirs");
    let remote = team.reach(PROXY, "shop", with(proxy(), to("ours")), "InSync")["status"]["remote"].take();
    assert_eq!(data("ours"), remote);
    team.cluster()
        .request(Method::PATCH, &path("ours"), Some(&json!({"data": {"proxyId": "0", "more": "x"}})))
        .unwrap();
    team.until("the repair", || data("ours") == remote);

    let plant = |size: &str| {
        let template = json!({"name": "web", "properties": {"machineType": size, "tags": {"items": ["a"]}}});
        team.google.service().compute.plant_template("projects/outputs/global", template)
    };
    plant("small");
    team.reach(LOOKUP, "web", with(json!({"name": "web"}), to("ours")), "Conflict");
    team.reach(LOOKUP, "web", with(json!({"name": "web"}), to("template")), "InSync");
    plant("large");
    team.until("the new value", || data("template")["machineType"] == "large");
    team.reach(LOOKUP, "web", with(json!({"name": "gone"}), to("template")), "DependencyMissing");
    assert_eq!(data("template")["tags"], r#"["a"]"#);

    team.reach(LOOKUP, "spare", with(json!({"name": "web"}), to("spare")), "InSync");
    team.reach(LOOKUP, "spare", json!({"name": "gone"}), "DependencyMissing");
    team.until("the spare to go", || data("spare").is_null());

    team.reach(PROXY, "shop", with(proxy(), to("renamed")), "InSync");
    assert_eq!((data("ours"), data("renamed")), (Value::Null, remote));
    team.reach(PROXY, "shop", proxy(), "InSync");
    team.delete(LOOKUP, "web");
    team.until("both to go", || data("renamed").is_null() && data("template").is_null());
    assert_eq!(data("theirs"), json!({"a": "b"}));
}
