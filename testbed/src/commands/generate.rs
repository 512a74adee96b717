//! Keeps the files that follow from the operator's schemas in step with them.

use std::{collections::BTreeMap, fs, path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use testbed::{process::output, repository};

use super::{Profile, build_operator};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    Check,
}

const CRD_FOLDERS: [&str; 2] = ["crds", "deploy/helm/moorline/crds"];

const ARGOCD_CM: &str = "\
# Generated from health.lua by `cargo testbed generate`.
# kubectl -n argocd patch configmap argocd-cm --patch-file deploy/argocd/argocd-cm.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  labels:
    app.kubernetes.io/part-of: argocd
data:
";

type Files = BTreeMap<PathBuf, String>;

pub fn run(mode: Mode) -> Result<()> {
    let files = generate(&output(Command::new(build_operator(Profile::Debug)?).arg("crds"), "")?)?;
    let existing =
        CRD_FOLDERS.iter().filter_map(|folder| fs::read_dir(repository().join(folder)).ok()).flatten().flatten();
    let mut stale: Vec<_> = existing.map(|entry| entry.path()).filter(|path| !files.contains_key(path)).collect();
    stale.extend(
        files
            .iter()
            .filter(|(path, text)| fs::read_to_string(path).ok().as_ref() != Some(text))
            .map(|(path, _)| path.clone()),
    );
    ensure!(mode == Mode::Write || stale.is_empty(), "out of date; run `cargo testbed generate`: {stale:?}");
    for path in stale {
        fs::create_dir_all(path.parent().context("no folder")?)?;
        files.get(&path).map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text))?;
    }
    Ok(())
}

fn generate(crds: &str) -> Result<Files> {
    let mut files = Files::new();
    let health = fs::read_to_string(repository().join("deploy/argocd/health.lua"))?;
    let health: String = health.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect();
    let mut argocd = ARGOCD_CM.to_owned();
    for yaml in crds.split("---\n").filter(|yaml| !yaml.is_empty()) {
        let crd: Value = serde_saphyr::from_str(yaml)?;
        let (plural, kind) = (text(&crd["spec"]["names"]["plural"]), text(&crd["spec"]["names"]["kind"]));
        for folder in CRD_FOLDERS {
            files.insert(repository().join(format!("{folder}/{plural}.yaml")), format!("---\n{yaml}"));
        }
        argocd += &format!("  resource.customizations.health.moorline.dev_{kind}: |\n{health}");
        let page = repository().join(format!("docs/kinds/{kind}.md"));
        let written = fs::read_to_string(&page).with_context(|| format!("docs/kinds/{kind}.md is missing"))?;
        let (by_hand, _) = written.split_once(MARKER).unwrap_or((&written, ""));
        files.insert(page, format!("{}\n\n{MARKER}\n{}", by_hand.trim_end(), tables(&crd)));
    }
    files.insert(repository().join("deploy/argocd/argocd-cm.yaml"), argocd);
    Ok(files)
}

const MARKER: &str = "<!-- From here on, `cargo testbed generate` writes this page from the schema. -->";

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn tables(crd: &Value) -> String {
    let root = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"];
    let table = |title: &str, schema: &Value, prefix: &str| match rows(schema, prefix).concat() {
        rows if rows.is_empty() => rows,
        rows => format!("\n## {title}\n\n| Field | Type | Meaning |\n|---|---|---|\n{rows}"),
    };
    table("Fields of `spec`", &root["spec"], "")
        + &table("Outputs", &root["status"]["properties"]["remote"], "status.remote.")
}

fn rows(schema: &Value, prefix: &str) -> Vec<String> {
    let required = schema["required"].as_array();
    let row = |(name, field): (&String, &Value)| {
        let mut meaning = text(&field["description"]).to_owned();
        if required.is_some_and(|required| required.iter().any(|each| each == name)) {
            meaning = format!("**Required.** {meaning}");
        }
        if let Some(default) = field.get("default").filter(|default| !default.is_object()) {
            meaning += &format!(" Default `{}`.", default.to_string().trim_matches('"'));
        }
        let own = format!("| `{prefix}{name}` | {} | {} |\n", type_of(field), meaning.replace('|', "\\|"));
        [vec![own], rows(field, &format!("{prefix}{name}.")), rows(&field["items"], &format!("{prefix}{name}[]."))]
            .concat()
    };
    schema["properties"].as_object().into_iter().flatten().flat_map(row).collect()
}

fn type_of(field: &Value) -> String {
    match (field["enum"].as_array(), text(&field["type"])) {
        (Some(choices), _) => choices.iter().map(|choice| format!("`{}`", text(choice))).collect::<Vec<_>>().join(", "),
        (_, "array") => format!("list of {}", type_of(&field["items"])),
        (_, "object") if field["additionalProperties"].is_object() => {
            format!("map of {}", type_of(&field["additionalProperties"]))
        }
        (_, "") => "string, number or boolean".into(),
        (_, name) => name.into(),
    }
}
