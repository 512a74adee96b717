//! Reads the target with one provider's credentials.

use std::{mem, sync::Arc};

use tokio::time::Instant;

use super::context::{Pass, Read};
use crate::engine::{
    error::Result,
    kind::{ClientOf, ProviderOf},
    plan::{Pace, Report, not_ready},
    run::providers::Connection,
    strategy::Strategy,
};

impl<S: Strategy> Pass<'_, S> {
    /// `None` if there is no read to work from. The objects then say why.
    pub(super) async fn read<'t>(&mut self, target: &'t S::Target, provider: Arc<str>) -> Option<Read<'t, S>> {
        let observed = match self.client(&provider).transpose()? {
            Ok(client) => self.observe(target, &provider, &client).await.map(|observed| (client, observed)),
            Err(problem) => Err(problem),
        };
        let problem = match observed {
            Ok((client, observed)) => return Some(Read { target, provider, client, observed }),
            Err(problem) => problem,
        };
        let affected = self.input(target, &provider).acting().filter(|(_, object)| object.needs_remote());
        let reports = affected.filter_map(|(index, object)| Some((index, Report::unread(object, &problem)?)));
        self.store(reports.collect()).await;
        None
    }

    /// For a provider that this pass does not try.
    pub(super) fn keep_outage(&mut self, provider: &Arc<str>) {
        self.tally.outages.extend(self.state.outages.extract_if(.., |(name, _)| name == provider));
        self.wake.paced(Pace::Retry);
    }

    /// `None` while the provider is still connecting; it wakes this target when it is done.
    fn client(&mut self, name: &Arc<str>) -> Result<Option<Arc<ClientOf<S::Target>>>> {
        let (view, state) = (self.providers.get(name)?, &mut self.state);
        let earlier = state.providers.extract_if(.., |(known, _)| known == name).next();
        if earlier.is_some_and(|(_, earlier)| !Arc::ptr_eq(&earlier, view)) {
            state.history.reconnected(name, Instant::now());
        }
        state.providers.reserve_exact(1);
        state.providers.push((name.clone(), view.clone()));
        match &view.connection {
            Connection::Pending => Ok(None),
            Connection::Ready(client) => Ok(Some(client.clone())),
            Connection::Failed(problem) => Err(not_ready::<ProviderOf<S>>(name, problem)),
        }
    }

    async fn observe(
        &mut self,
        target: &S::Target,
        provider: &str,
        client: &ClientOf<S::Target>,
    ) -> Result<S::Observation> {
        let mut history = mem::take(&mut self.state.history);
        let observed = S::read(&self.input(target, provider), client, &mut history).await;
        let observed = observed.map_err(|problem| problem.about(target));
        history.of_mut(provider).read_answered(observed.as_ref().err());
        self.state.history = history;
        let health = &self.providers.get(provider)?.health;
        match &observed {
            Ok(_) => health.read_succeeded(),
            Err(outage) if outage.reason.is_outage() => {
                tracing::warn!(provider, "cannot read: {outage}");
                self.tally.outages.push((provider.into(), health.report(target.to_string(), outage.clone())));
                self.wake.paced(Pace::Retry);
            }
            Err(_) => {}
        }
        observed
    }
}
