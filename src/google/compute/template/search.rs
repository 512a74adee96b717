//! Finds one instance template.

use std::{fmt, str::FromStr};

use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use super::outputs;
use crate::{
    api::Reason,
    engine::{
        Problem, Result, Target,
        lookup::{Answer, Question},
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
const MOST_PAGES: usize = 500;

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
}

impl Question for Search {
    async fn ask(&self, client: &Client) -> Result<Answer> {
        let (found, advice) = match &self.criterion {
            Criterion::Named(name) => (if_exists(client.call(self.call(&format!("/{name}"))).await)?, "name"),
            Criterion::Filter { filter, most_recent } => match self.list(client, filter).await? {
                (count @ 2.., _) if !most_recent => {
                    let message = format!("{count} templates match. Narrow spec.filter, or set mostRecent: true.");
                    return Ok(Answer::Unclear(Problem::invalid(message)));
                }
                (_, newest) => (newest, "filter"),
            },
        };
        let Some(template) = found else {
            let message = format!("no template matches. Create one, or mend the {advice}.");
            return Ok(Answer::Unclear(Problem::new(Reason::DependencyMissing, message)));
        };
        let name = format!("{}/instanceTemplates/{}", self.scope, template["name"].as_str().unwrap_or_default());
        Ok(Answer::Found { name, outputs: outputs::of(&template)? })
    }
}

impl Search {
    fn call(&self, rest: &str) -> Call<'static> {
        Call::new(Service::Compute, Method::GET, format!("{ROOT}/{}/instanceTemplates{rest}", self.scope))
    }

    /// How many match, and the newest. The service cannot sort what it filters, and its timestamps differ in offset.
    async fn list(&self, client: &Client, filter: &str) -> Result<(usize, Option<Value>)> {
        let (mut count, mut newest, mut token) = (0, None::<(Timestamp, Value)>, String::new());
        for _ in 0..MOST_PAGES {
            let query = [("filter", filter), ("maxResults", PAGE_SIZE), ("pageToken", &token)];
            let query = &query[..if token.is_empty() { 2 } else { 3 }];
            let mut page = client.call(Call { query, ..self.call("") }).await?;
            for template in page["items"].as_array_mut().into_iter().flatten() {
                let created = Timestamp::deserialize(&template["creationTimestamp"])
                    .map_err(|_| Problem::retrying("a template in the answer has no time of creation."))?;
                count += 1;
                if newest.as_ref().is_none_or(|(latest, _)| created >= *latest) {
                    newest = Some((created, template.take()));
                }
            }
            token = page["nextPageToken"].as_str().unwrap_or_default().to_owned();
            if token.is_empty() {
                return Ok((count, newest.map(|(_, template)| template)));
            }
        }
        Err(Problem::invalid(format!("more than {MOST_PAGES} pages of templates match. Narrow spec.filter.")))
    }
}
