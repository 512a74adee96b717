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
