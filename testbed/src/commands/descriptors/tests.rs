use super::*;

const OVERLAY: &str = "
api: sqladmin.v1
reference: https://example.com
kinds:
  SqlUser:
    description: A user.
    at: [users]
    secret: [password]
";

fn described(overlay: &str) -> Result<Value> {
    Ok(describe(&BTreeMap::from([("sql".to_owned(), overlay.to_owned())]))?.remove("SqlUser").unwrap())
}

#[test]
fn an_overlay_that_names_what_the_api_lacks_is_refused() {
    described(OVERLAY).unwrap();
    for (line, complaint) in [
        ("immutable: [hosts]", "the API has no field hosts"),
        ("link: {host: Nothing}", "there is no kind Nothing"),
        ("verbs: [{fields: [host], call: {method: setHost}}]", "no method users.setHost"),
        ("get: {query: {view: FULL}}", "takes no parameter view"),
        ("update: {method: update, with: {etag: $live.tag}}", "the API has no field tag"),
        ("id: {unique: uid}", "the API has no field uid"),
        ("needs: {host: {sort: A}}", "the API has no field sort"),
        ("immutible: [host]", "immutible"),
    ] {
        let error = format!("{:#}", described(&format!("{OVERLAY}    {line}\n")).unwrap_err());
        assert!(error.contains(complaint), "{line}: {error}");
    }
}

#[test]
fn a_field_that_looks_like_a_secret_has_to_be_classed() {
    let error = format!("{:#}", described(&OVERLAY.replace("secret: [password]", "")).unwrap_err());
    assert!(error.contains("password may hold a secret"), "{error}");
}

#[test]
fn no_description_of_googles_is_copied() {
    assert_eq!(described(OVERLAY).unwrap().to_string().matches("\"description\"").count(), 1);
}

#[test]
fn each_field_that_an_example_uses_is_described() {
    fn undescribed(field: &Value, value: &Value, path: &str) -> Vec<String> {
        let fields = &field.get("items").unwrap_or(field)["fields"];
        let inner = |(name, value): (&String, &Value)| {
            let is_it = |(own, it): &(&String, &Value)| {
                *own == name || it["reference"] == **name || name.strip_suffix("SecretRef") == Some(own)
            };
            let Some((own, field)) = discovery::entries(fields).find(is_it) else { return Vec::new() };
            let path = format!("{path}.{own}");
            let within = undescribed(field, value, &path);
            field.get("description").is_none().then_some(path).into_iter().chain(within).collect()
        };
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().flat_map(discovery::entries).flat_map(inner).collect()
    }
    let mut all = Vec::new();
    for file in fs::read_dir(repository().join(FOLDER)).unwrap() {
        let descriptor: Value = serde_json::from_slice(&fs::read(file.unwrap().path()).unwrap()).unwrap();
        let kind = discovery::text(&descriptor["kind"]);
        let example = fs::read_to_string(repository().join(format!("examples/google/{kind}.yaml"))).unwrap();
        let objects: Vec<Value> = serde_saphyr::from_multiple(&example).unwrap();
        for object in objects.iter().filter(|it| it["kind"] == kind) {
            all.extend(undescribed(&descriptor["inputs"], &object["spec"], kind));
        }
    }
    assert!(all.is_empty(), "add these under describe: {all:?}");
}
