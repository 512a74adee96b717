use crate::support::*;

fn path(team: &Team, name: &str) -> String {
    format!("/api/v1/namespaces/{}/configmaps/{name}", team.name)
}

fn data(team: &Team, name: &str) -> Value {
    team.cluster().get(&path(team, name)).map_or(Value::Null, |mut it| it["data"].take())
}

fn writing_to(config_map: &str, spec: Value) -> Value {
    with(spec, json!({"writeOutputsTo": {"configMap": config_map}}))
}

/// Makes the proxy `shop` write to a ConfigMap, and returns its outputs.
#[track_caller]
fn proxy_writes(team: &Team, config_map: &str) -> Value {
    team.reach(PROXY, "shop", writing_to(config_map, proxy()), "InSync")["status"]["remote"].take()
}

fn plant_template(team: &Team, size: &str) {
    let template = json!({"name": "web", "properties": {"machineType": size, "tags": {"items": ["a"]}}});
    team.google.service().compute.plant_template(&format!("projects/{}/global", team.name), template);
}

/// Makes the lookup `web` write to the ConfigMap `template`.
#[track_caller]
fn lookup_writes(team: &Team) {
    plant_template(team, "small");
    team.reach(LOOKUP, "web", writing_to("template", json!({"name": "web"})), "InSync");
    assert_eq!(data(team, "template")["machineType"], "small");
}

#[test]
fn the_config_map_holds_the_outputs_once_the_object_is_ready() {
    let team = Team::new("outputs-written");
    let outputs = proxy_writes(&team, "ours");
    assert_eq!(data(&team, "ours"), outputs);
}

#[test]
fn a_config_map_that_a_person_made_is_never_changed_or_deleted() {
    let team = Team::new("outputs-theirs");
    team.cluster().kubectl(&["create", "configmap", "theirs", "-n", team.name, "--from-literal=a=b"], "").unwrap();
    team.apply(PROXY, "shop", writing_to("theirs", proxy()));
    team.wait_saying(PROXY, "shop", "Conflict", "ConfigMap theirs");
    proxy_writes(&team, "ours");
    team.reach(PROXY, "shop", proxy(), "InSync");
    assert_eq!(data(&team, "theirs"), json!({"a": "b"}));
}

#[test]
fn the_config_map_of_another_object_is_a_conflict() {
    let team = Team::new("outputs-rival");
    let outputs = proxy_writes(&team, "ours");
    plant_template(&team, "small");
    team.reach(LOOKUP, "web", writing_to("ours", json!({"name": "web"})), "Conflict");
    lookup_writes(&team);
    assert_eq!(data(&team, "ours"), outputs);
}

#[test]
fn a_drift_check_repairs_a_config_map_that_was_edited() {
    let team = Team::checking_drift(Bed::shared(), "outputs-repair");
    let outputs = proxy_writes(&team, "ours");
    let edit = json!({"data": {"proxyId": "0", "more": "x"}});
    team.cluster().request(Method::PATCH, &path(&team, "ours"), Some(&edit)).unwrap();
    team.until("the repair", || data(&team, "ours") == outputs);
}

#[test]
fn a_drift_check_brings_a_new_remote_value_into_the_config_map() {
    let team = Team::checking_drift(Bed::shared(), "outputs-follow");
    lookup_writes(&team);
    plant_template(&team, "large");
    team.until("the new value", || data(&team, "template")["machineType"] == "large");
}

#[test]
fn the_last_outputs_stay_while_the_object_fails() {
    let team = Team::new("outputs-stay");
    lookup_writes(&team);
    team.reach(LOOKUP, "web", writing_to("template", json!({"name": "gone"})), "DependencyMissing");
    assert_eq!(data(&team, "template")["tags"], r#"["a"]"#);
}

#[test]
fn dropping_the_field_deletes_the_config_map() {
    let team = Team::new("outputs-dropped");
    proxy_writes(&team, "ours");
    team.reach(PROXY, "shop", proxy(), "InSync");
    team.until("the ConfigMap to go", || data(&team, "ours").is_null());
}

#[test]
fn dropping_the_field_deletes_the_config_map_even_while_the_object_fails() {
    let team = Team::new("outputs-failing");
    lookup_writes(&team);
    team.reach(LOOKUP, "web", json!({"name": "gone"}), "DependencyMissing");
    team.until("the ConfigMap to go", || data(&team, "template").is_null());
}

#[test]
fn a_new_name_moves_the_outputs() {
    let team = Team::new("outputs-renamed");
    let outputs = proxy_writes(&team, "ours");
    proxy_writes(&team, "renamed");
    assert_eq!(data(&team, "renamed"), outputs);
    assert_eq!(data(&team, "ours"), Value::Null);
}

#[test]
fn the_config_map_is_collected_when_its_object_is_deleted() {
    let team = Team::on(Bed::own(), "outputs-collected");
    team.cluster().start_controllers().unwrap();
    lookup_writes(&team);
    team.delete(LOOKUP, "web");
    team.until("the ConfigMap to go", || data(&team, "template").is_null());
}
