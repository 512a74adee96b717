//! Finds one instance template.

use std::{fmt, pin::pin, str::FromStr};

use futures::TryStreamExt;
use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use super::outputs;
use crate::{
    api::Reason,
    engine::{
        Problem, Result, Target,
        lookup::{Query, QueryResult},
    },
    google::{
        client::{Call, Client, if_exists},
        compute::ROOT,
        provider::GoogleProvider,
        service::Service,
    },
};

/// Templates carry their start-up scripts, and a page has to fit in one reply.
const PAGE_SIZE: &str = "100";

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Search {
    /// `projects/…/global` or `projects/…/regions/…`
    pub scope: String,
    pub criterion: Criterion,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Criterion {
    /// By its name or its id.
    Named(String),
    Filter {
        filter: String,
        most_recent: bool,
    },
}

impl fmt::Display for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.criterion {
            Criterion::Named(name) => write!(f, "{}/instanceTemplates/{name}", self.scope),
            Criterion::Filter { filter, .. } => write!(f, "{}/instanceTemplates with {filter:?}", self.scope),
        }
    }
}

/// A lookup records nothing, so no target is ever read back.
impl FromStr for Search {
    type Err = ();

    fn from_str(_: &str) -> Result<Self, ()> {
        Err(())
    }
}

impl Target for Search {
    type Provider = GoogleProvider;

    fn service(&self) -> &'static str {
        Service::Compute.name()
    }
}

impl Query for Search {
    async fn run(&self, client: &Client) -> Result<QueryResult> {
        let (found, advice) = match &self.criterion {
            Criterion::Named(name) => {
                (if_exists(client.call(self.call(&format!("/{name}"))).await)?, "spec.name or spec.selfLinkUnique")
            }
            Criterion::Filter { filter, most_recent } => match self.list(client, filter).await? {
                (count @ 2.., _) if !most_recent => {
                    let message = format!("{count} templates match. Narrow spec.filter, or set mostRecent: true.");
                    return Ok(QueryResult::Unclear(Problem::invalid(message)));
                }
                (_, newest) => (newest, "spec.filter"),
            },
        };
        let Some(template) = found else {
            let message = format!("no template matches. Create one, or fix {advice}.");
            return Ok(QueryResult::Unclear(Problem::new(Reason::DependencyMissing, message)));
        };
        let name = format!("{}/instanceTemplates/{}", self.scope, template["name"].as_str().unwrap_or_default());
        Ok(QueryResult::Found { name, outputs: outputs::of(&template)? })
    }
}

impl Search {
    fn call(&self, rest: &str) -> Call<'static> {
        Call::new(Service::Compute, Method::GET, format!("{ROOT}/{}/instanceTemplates{rest}", self.scope))
    }

    /// How many match, and the newest. The service cannot sort what it filters, and its timestamps differ in offset.
    async fn list(&self, client: &Client, filter: &str) -> Result<(usize, Option<Value>)> {
        let (mut count, mut newest) = (0, None::<(Timestamp, Value)>);
        let query = [("filter", filter), ("maxResults", PAGE_SIZE)];
        let mut pages = pin!(client.pages(Call { query: &query, ..self.call("") }));
        while let Some(mut page) = pages.try_next().await? {
            for template in page["items"].as_array_mut().into_iter().flatten() {
                let created = Timestamp::deserialize(&template["creationTimestamp"])
                    .map_err(|_| Problem::retrying("a template in the response has no time of creation."))?;
                count += 1;
                if newest.as_ref().is_none_or(|(latest, _)| created >= *latest) {
                    newest = Some((created, template.take()));
                }
            }
        }
        Ok((count, newest.map(|(_, template)| template)))
    }
}
