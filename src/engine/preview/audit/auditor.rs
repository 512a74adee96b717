//! What a family supplies so that its grants can be audited, and what it gets to work from.

use std::collections::BTreeSet;

use futures::future::LocalBoxFuture;

use super::{
    declarations::{Declarations, Place},
    findings::{Findings, Standing},
    question::Question,
};
use crate::engine::{
    error::{Problem, Result},
    kind::Provider,
    preview::{portable::Connections, world::World},
};

pub trait Auditor<P: Provider>: Send + Sync {
    /// Whether the question is about this family's service. Fails if it is, but cannot be answered as it is put.
    fn is_asked(&self, question: &Question) -> Result<bool>;
    fn audit<'a>(&'a self, audit: &'a Audit<'a, P>) -> LocalBoxFuture<'a, Findings>;
}

/// Whose objects are in view.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Cluster,
    /// Only those of the world's namespaces.
    SomeNamespaces,
}

pub struct Audit<'a, P: Provider> {
    pub question: &'a Question,
    pub declarations: Declarations,
    pub(in crate::engine) sight: Sight,
    pub(in crate::engine) world: &'a World<'a>,
    pub(in crate::engine) connections: &'a Connections<'a, P>,
}

impl<'a, P: Provider> Audit<'a, P> {
    pub(in crate::engine) async fn by(&'a self, auditor: &'a dyn Auditor<P>) -> Findings {
        let mut findings = auditor.audit(self).await;
        if self.sight == Sight::SomeNamespaces {
            let states = findings.rows.iter_mut().map(|row| &mut row.attribution.state);
            states.filter(|state| **state == Standing::Undeclared).for_each(|it| *it = Standing::UndeclaredInView);
        }
        findings
    }

    /// The providers to read through, with those that an object names and that do not exist.
    pub fn providers(&self) -> BTreeSet<&str> {
        let existing = self.world.providers.keys().map(String::as_str).filter(|name| self.concerns_us(name));
        let named = self.declarations.places().flat_map(|(_, place)| place.providers());
        existing.chain(named).filter(|name| self.question.may_use(name)).collect()
    }

    /// The names of what objects have grants in, through one of those providers.
    pub fn places(&self) -> impl Iterator<Item = &str> {
        let is_in_reach = |place: &Place| place.providers().any(|name| self.question.may_use(name));
        self.declarations.places().filter(move |(_, place)| is_in_reach(place)).map(|(name, _)| name)
    }

    /// A tenant's own credentials go to no other tenant's service, unless it names that provider.
    fn concerns_us(&self, provider: &str) -> bool {
        let allows_us =
            |rule: &P::Rule| self.world.namespaces.iter().any(|(it, labels)| rule.as_ref().admits(it, labels));
        self.sight == Sight::Cluster
            || self.question.provider.is_some()
            || self.spec(provider).ok().is_none_or(|spec| spec.access().iter().any(allows_us))
    }

    pub fn spec(&self, provider: &str) -> Result<&P> {
        self.connections.spec(provider)
    }

    /// Asks through one provider after another. If none gets an answer, fails with the problem of the first.
    pub async fn first_answer<'p, T>(
        &self,
        providers: &[&'p str],
        ask: impl AsyncFn(&P::Client) -> Result<T>,
    ) -> Result<(&'p str, T)> {
        let mut first = None;
        for provider in providers {
            match async { ask(self.client(provider).await?).await }.await {
                Ok(answer) => return Ok((provider, answer)),
                Err(problem) => first = first.or(Some(problem)),
            }
        }
        Err(first.unwrap_or_else(|| Problem::invalid(format!("no {} in view leads to it.", P::NAMES.kind))))
    }

    pub async fn client(&self, provider: &str) -> Result<&P::Client> {
        self.connections.client(provider).await
    }
}
