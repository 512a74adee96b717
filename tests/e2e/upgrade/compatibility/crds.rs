use std::path::Path;

use super::{
    Facts, assert_cases, assert_compatible, lost, run,
    schema::{items, narrowings},
};
use crate::{support::*, upgrade::releases};

fn specs(yaml: &str) -> Vec<Value> {
    serde_saphyr::from_multiple::<Value>(yaml).unwrap().into_iter().map(|mut crd| crd["spec"].take()).collect()
}

fn facts(specs: &[Value]) -> Facts {
    let mut facts = Facts::new();
    for spec in specs {
        let names = &spec["names"];
        let mut add = |fact: String| facts.insert(format!("{} {fact}", names["kind"]).replace('"', ""));
        add(format!("is {} in {}, as {} and {}", spec["scope"], spec["group"], names["plural"], names["singular"]));
        for list in ["shortNames", "categories"] {
            for name in items(&names[list]) {
                add(format!("has {name} in {list}"));
            }
        }
        for version in items(&spec["versions"]).iter().filter(|version| version["served"] == true) {
            let name = &version["name"];
            add(format!("serves {name}"));
            for subresource in version["subresources"].as_object().into_iter().flat_map(|it| it.keys()) {
                add(format!("{name} has the subresource {subresource}"));
            }
            for column in items(&version["additionalPrinterColumns"]) {
                add(format!("{name} has the column {} from {}", column["name"], column["jsonPath"]));
            }
        }
    }
    facts
}

fn breaks(old: &str, new: &str) -> Vec<String> {
    let (old, new) = (specs(old), specs(new));
    let mut found = lost(&facts(&old), &facts(&new));
    for was in &old {
        let kind = &was["names"]["kind"];
        let versions = new.iter().find(|it| it["names"]["kind"] == *kind).map_or(&[][..], |it| items(&it["versions"]));
        for was in items(&was["versions"]) {
            if let Some(is) = versions.iter().find(|version| version["name"] == was["name"]) {
                let [was, is] = [was, is].map(|version| &version["schema"]["openAPIV3Schema"]);
                found.extend(narrowings(kind.as_str().unwrap(), was, is));
            }
        }
    }
    found
}

#[test]
#[ignore = "builds earlier releases from git history; .ci/run runs it"]
fn the_crds_keep_all_that_a_release_had() {
    for release in releases() {
        let [old, new] = [&release.binary, Path::new(BINARY)].map(|binary| run(binary, &["crds"]));
        assert!(specs(&old).len() >= 17, "fourteen kinds and three providers");
        assert_compatible(release, &breaks(&old, &new));
    }
}

#[test]
fn a_crd_that_loses_something_is_noticed() {
    let old = "
        spec:
          scope: Namespaced
          names: {kind: Acl, plural: acls, shortNames: [a], categories: [all]}
          versions:
            - name: v1
              served: true
              subresources: {status: {}}
              additionalPrinterColumns: [{name: Ready, jsonPath: .ready}]
              schema: {openAPIV3Schema: {properties: {spec: {type: object}}}}";
    let cases = [
        ("[a]", "[a, b]", None),
        ("[{name: Ready", "[{name: Age, jsonPath: .age}, {name: Ready", None),
        ("- name: v1", "- {name: v2, served: true}\n            - name: v1", None),
        ("kind: Acl", "kind: Rule", Some("Acl is Namespaced")),
        ("Namespaced", "Cluster", Some("Acl is Namespaced")),
        ("acls", "rules", Some("as acls")),
        ("[a]", "[b]", Some("has a in shortNames")),
        ("[all]", "[]", Some("has all in categories")),
        ("name: v1", "name: v2", Some("serves v1")),
        ("served: true", "served: false", Some("serves v1")),
        ("{status: {}}", "{}", Some("subresource status")),
        ("name: Ready", "name: Fine", Some("column Ready")),
        ("{spec: {type: object}}", "{}", Some("Acl.spec is lost")),
    ];
    assert_cases(old, breaks, &cases);
}
