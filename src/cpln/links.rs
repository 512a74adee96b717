//! Links, which people write as `name`, `kind/name`, `//kind/name` or `/org/...`.
//!
//! The service stores a wrong link without complaint, and it then grants nothing. So each is checked here.

use serde_json::Value;

use crate::{
    api::Scalar,
    engine::{Problem, Result},
    json::items,
};

const IN_A_GVC: [&str; 4] = ["identity", "workload", "volumeset", "dbcluster"];
const PRINCIPALS: [&str; 4] = ["user", "group", "serviceaccount", "identity"];

pub struct Links<'a> {
    pub org: &'a str,
    pub gvc: Option<&'a str>,
}

impl Links<'_> {
    pub fn target(&self, kind: &str, link: &str) -> Result<String> {
        let invalid = |why: String| Problem::invalid(format!("spec.targetLinks: {link:?} {why}."));
        if kind == "org" {
            let name = link.trim_start_matches('/').trim_start_matches("org/");
            let why =
                || invalid(format!("is not the provider's org, {0}. Write {0}, or use another provider", self.org));
            return (name == self.org).then(|| format!("/org/{name}")).ok_or_else(why);
        }
        // An image's own name may have slashes in it.
        let is_name = !link.contains('/') || (kind == "image" && !link.starts_with('/') && !link.starts_with("image/"));
        let relative = if is_name { format!("{kind}/{link}") } else { link.to_owned() };
        self.expand(&relative, &[kind]).map_err(invalid)
    }

    pub fn principal(&self, link: &str) -> Result<String> {
        let relative = if link.contains('@') && !link.contains('/') { format!("user/{link}") } else { link.to_owned() };
        self.expand(&relative, &PRINCIPALS).map_err(|why| Problem::invalid(format!("spec.bindings: {link:?} {why}.")))
    }

    fn expand(&self, link: &str, kinds: &[&str]) -> Result<String, String> {
        let relative = match link.strip_prefix("/org/") {
            Some(rest) => rest.strip_prefix(self.org).and_then(|rest| rest.strip_prefix('/')).ok_or_else(|| {
                format!("is not in the provider's org, {0}. Begin it with /org/{0}/, or use another provider", self.org)
            })?,
            None => link.trim_start_matches("//"),
        };
        let parts: Vec<_> = relative.split('/').collect();
        let (gvc, kind, name) = match parts.as_slice() {
            _ if parts.contains(&"") => (None, "", String::new()),
            ["gvc", gvc, kind, name] if IN_A_GVC.contains(kind) => (Some(*gvc), *kind, (*name).to_owned()),
            ["image", name @ ..] if !name.is_empty() => (None, "image", name.join("/")),
            [kind, name] => (self.gvc.filter(|_| IN_A_GVC.contains(kind)), *kind, (*name).to_owned()),
            _ => (None, "", String::new()),
        };
        if !kinds.contains(&kind) {
            let forms: Vec<_> = kinds.iter().map(|kind| format!("{kind}/NAME")).collect();
            return Err(format!("must be written as {}", forms.join(" or ")));
        }
        match gvc {
            Some(gvc) => Ok(format!("/org/{}/gvc/{gvc}/{kind}/{name}", self.org)),
            None if IN_A_GVC.contains(&kind) => {
                Err(format!("needs its GVC: set spec.gvc, or write gvc/GVC/{kind}/{name}"))
            }
            None => Ok(format!("/org/{}/{kind}/{name}", self.org)),
        }
    }
}

/// A stored link in the form to compare: in full, and with a user's e-mail address in lower case.
pub fn fold(org: &str, link: &str) -> String {
    let full = link.strip_prefix("//").map_or_else(|| link.to_owned(), |rest| format!("/org/{org}/{rest}"));
    if full.starts_with(&format!("/org/{org}/user/")) { full.to_lowercase() } else { full }
}

pub fn fold_all(org: &str, links: &Value) -> impl Iterator<Item = String> {
    items(links).iter().map(move |link| fold(org, &Scalar::text_of(link)))
}

#[cfg(test)]
mod tests {
    use super::Links;

    #[test]
    fn every_spelling_of_a_link_means_the_same() {
        let links = Links { org: "acme", gvc: Some("prod") };
        for (kind, spellings, full) in [
            ("secret", &["db", "secret/db", "//secret/db"][..], "/org/acme/secret/db"),
            (
                "workload",
                &["api", "workload/api", "gvc/prod/workload/api", "//gvc/prod/workload/api"],
                "/org/acme/gvc/prod/workload/api",
            ),
            ("gvc", &["dev", "gvc/dev"], "/org/acme/gvc/dev"),
            ("image", &["team/app:1", "image/team/app:1"], "/org/acme/image/team/app:1"),
            ("org", &["acme", "org/acme"], "/org/acme"),
        ] {
            for spelling in spellings.iter().chain([&full]) {
                assert_eq!(links.target(kind, spelling).unwrap(), full, "{spelling}");
            }
        }
    }

    #[test]
    fn a_link_that_would_grant_nothing_is_refused() {
        let links = Links { org: "acme", gvc: None };
        for (kind, link) in
            [("secret", "group/db"), ("secret", "/org/acme2/secret/db"), ("workload", "api"), ("org", "other")]
        {
            assert!(links.target(kind, link).is_err(), "{link}");
        }
        for link in ["data", "//identity/api", "secret/db", "group/", "/org/other/group/data"] {
            assert!(links.principal(link).is_err(), "{link}");
        }
    }
}
