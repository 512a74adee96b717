//! A small admin client: one connection to any one broker, which forwards writes to the controller.

mod connection;
mod sasl;
mod shape;
mod tls;
mod token;

use futures::future::OptionFuture;
use kafka_protocol::{ResponseError, protocol::StrBytes};
use secrecy::ExposeSecret;
use tokio::{sync::Mutex, time::timeout};
use tokio_rustls::TlsConnector;

use self::{connection::Connection, shape::Call};
pub use self::{
    connection::Server,
    sasl::{Login, Scram, random_bytes},
    tls::connector,
    token::Issuer,
};
use crate::{
    api::Reason,
    engine::{Failure, Problem, Result},
    metrics::{CallOutcome, METRICS},
    net::{CONNECT_TIMEOUT, Limiter, Rate},
};

pub struct Client {
    servers: Vec<Server>,
    tls: Option<TlsConnector>,
    login: Option<Login>,
    limiter: Limiter,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Taken out while in use, so that a call that is cut short leaves no half-read connection behind.
    connection: Option<Connection>,
    /// The server to try first.
    next: usize,
    /// The cluster first met. A name in DNS can come to mean another.
    cluster_id: Option<String>,
}

impl Client {
    pub fn new(servers: Vec<Server>, tls: Option<TlsConnector>, login: Option<Login>, rate: Rate) -> Self {
        Self { servers, tls, login, limiter: Limiter::new("kafka", rate), state: Mutex::default() }
    }

    /// The user that it logs in as with a password.
    pub fn username(&self) -> Option<&str> {
        match &self.login {
            Some(Login::Password { username, .. }) => Some(username.expose_secret()),
            _ => None,
        }
    }

    pub async fn cluster_id(&self) -> Result<String> {
        self.read(&connection::cluster_query()).await.map(connection::cluster_id)
    }

    /// A read is safe to repeat, so one that fails on a connection that had gone bad is sent again on a new one.
    pub async fn read<R: Call>(&self, request: &R) -> Result<R::Response> {
        match self.write(request).await {
            Err(Failure::Unknown(_)) => self.write(request).await,
            answer => answer,
        }
        .map_err(Problem::from)
    }

    pub async fn write<R: Call>(&self, request: &R) -> Result<R::Response, Failure> {
        self.limiter.wait().await;
        let answer = self.call(request).await;
        METRICS.called(self.limiter.service, if answer.is_ok() { CallOutcome::Success } else { CallOutcome::Error });
        answer
    }

    async fn call<R: Call>(&self, request: &R) -> Result<R::Response, Failure> {
        let mut state = self.state.lock().await;
        let mut connection = match state.connection.take().and_then(Connection::if_usable) {
            Some(connection) => connection,
            None => self.connect(&mut state).await?,
        };
        let response = connection.call(request).await?;
        state.connection = Some(connection);
        Ok(response)
    }

    async fn connect(&self, state: &mut State) -> Result<Connection> {
        let login = OptionFuture::from(self.login.as_ref().map(Login::prepare)).await.transpose()?;
        let mut problems = Vec::new();
        for (place, server) in self.servers.iter().enumerate().cycle().skip(state.next).take(self.servers.len()) {
            let opened = timeout(CONNECT_TIMEOUT, Connection::open(server, self.tls.as_ref(), login.as_ref()));
            let timed_out = || Problem::retrying(format!("{server} did not answer in {CONNECT_TIMEOUT:?}."));
            match opened.await.unwrap_or_else(|_| Err(timed_out())) {
                Ok((connection, found)) if *state.cluster_id.get_or_insert_with(|| found.clone()) == found => {
                    // Should this connection fail, its server is the last to be tried again.
                    state.next = (place + 1) % self.servers.len();
                    return Ok(connection);
                }
                Ok((_, found)) => {
                    problems.push((place, Problem::retrying(format!("{server} now belongs to cluster {found}."))));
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

pub fn text(value: &str) -> StrBytes {
    StrBytes::from_string(value.to_owned())
}

/// Turns an error code into a failure. `right` is the operation, on the cluster or the topic, that the call needs.
pub fn check(code: i16, message: Option<&StrBytes>, right: &str) -> Result<(), Failure> {
    let Some(error) = ResponseError::try_from_code(code) else { return Ok(()) };
    let words = match message.filter(|message| !message.is_empty()) {
        Some(message) => format!("{error}: {}", message.as_str()),
        None => error.to_string(),
    };
    let say = |reason| Problem::new(reason, format!("the broker answered {words}"));
    Err(match error {
        // The broker's message here is a dump of the request, which differs every time.
        ResponseError::ClusterAuthorizationFailed => Failure::Refused(Problem::new(
            Reason::PermissionDenied,
            format!("the broker answered {error}. Allow the provider's principal to {right} the Cluster resource."),
        )),
        ResponseError::SecurityDisabled => Failure::Refused(Problem::new(
            Reason::Rejected,
            format!("the broker has no authorizer, so it cannot hold ACLs. Set authorizer.class.name on it. ({words})"),
        )),
        ResponseError::TopicAuthorizationFailed => Failure::Refused(Problem::new(
            Reason::PermissionDenied,
            format!("the broker answered {error}. Allow the provider's principal to {right} the topic."),
        )),
        ResponseError::InvalidRequest
        | ResponseError::PolicyViolation
        | ResponseError::UnsupportedVersion
        | ResponseError::InvalidTopicException
        | ResponseError::InvalidPartitions
        | ResponseError::InvalidReplicationFactor
        | ResponseError::InvalidReplicaAssignment
        | ResponseError::InvalidConfig
        | ResponseError::TopicDeletionDisabled
        | ResponseError::UnsupportedSaslMechanism
        | ResponseError::UnacceptableCredential => Failure::Refused(say(Reason::Rejected)),
        ResponseError::TopicAlreadyExists => Failure::Refused(say(Reason::AlreadyExists)),
        ResponseError::ThrottlingQuotaExceeded => Failure::Refused(say(Reason::Retrying)),
        ResponseError::UnknownTopicOrPartition => Failure::Raced(say(Reason::Retrying)),
        // A broker that gave up on the controller does not know whether the write went through.
        _ => Failure::Unknown(say(Reason::Retrying)),
    })
}
