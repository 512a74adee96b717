//! Chooses a broker, and opens a connection to it.

use std::{sync::OnceLock, time::Duration};

use futures::future::OptionFuture;

use super::{
    connection::{Connection, Server},
    controller::BrokerPattern,
    sasl::Login,
    tls::Tls,
};
use crate::{
    api::Reason,
    engine::{Problem, Result},
};

pub struct Dialer {
    pub servers: Vec<Server>,
    pub allowed_brokers: Vec<BrokerPattern>,
    pub tls: Option<Tls>,
    pub login: Option<Login>,
    pub connect_timeout: Duration,
    pub request_timeout: Duration,
    /// The cluster first met. A name in DNS can come to mean another.
    pub cluster_id: OnceLock<String>,
}

impl Dialer {
    /// Whether credentials may go to a broker that the cluster has named.
    pub(super) fn allows(&self, broker: &Server) -> bool {
        self.servers.contains(broker) || self.allowed_brokers.iter().any(|pattern| pattern.matches(broker))
    }

    /// Tries `preferred`, and then the bootstrap servers from the one at `next` on.
    pub(super) async fn connect(&self, preferred: Option<&Server>, next: &mut usize) -> Result<Connection> {
        let login = OptionFuture::from(self.login.as_ref().map(Login::prepare)).await.transpose()?;
        let count = self.servers.len();
        let listed = self.servers.iter().enumerate().cycle().skip(*next).take(count);
        let servers: Vec<_> = preferred.map(|server| (count, server)).into_iter().chain(listed).collect();
        let mut problems = Vec::new();
        for (place, server) in servers {
            let (tls, timeouts) = (self.tls.as_ref(), (self.connect_timeout, self.request_timeout));
            match Connection::open(server, tls, login.as_ref(), timeouts).await {
                Ok((connection, found)) if *self.cluster_id.get_or_init(|| found.clone()) == found => {
                    // Should this connection fail, its server is the last to be tried again.
                    *next = if place < count { (place + 1) % count } else { *next };
                    return Ok(connection);
                }
                Ok((_, found)) => {
                    let message = format!("{server} now belongs to cluster {found}. Check spec.bootstrapServers.");
                    problems.push((place, Problem::retrying(message)));
                }
                Err(problem) => problems.push((place, problem)),
            }
        }
        // In a fixed order, so that the same outage gives the same status.
        problems.sort_by_key(|(place, problem)| (problem.reason == Reason::Retrying, *place));
        let reason = problems.first().map_or(Reason::InvalidSpec, |(_, problem)| problem.reason);
        let messages: Vec<_> = problems.iter().map(|(_, problem)| &*problem.message).collect();
        Err(Problem::new(reason, messages.join(" ")))
    }
}
