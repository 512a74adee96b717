//! A whole company's objects: several kinds, in many namespaces.

mod edits;
mod objects;

use std::{
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};
use testbed::{
    emulator::{Cpln, Emulator, Google, merge},
    gate::Gate,
    kafka::Kafka,
    pki::random_token,
    process::Process,
    providers,
};

use self::objects::{Kind, Object, PER_NAMESPACE, create_all, create_namespace, versions};
use super::{
    Results,
    samples::{Samples, Sampling, median},
    stand::{Stand, count_ready, cpu_time, in_parallel, is_ready, listed_series, peak_memory, poll, timed},
};

const SERVICES: [&str; 1] = ["--set=googleServices={pubsub}"];
const PROVIDERS: &str = "/apis/moorline.dev/v1alpha1/kafkaproviders";
const DELETE_ACLS: i16 = 31;
/// One for each family.
const REVOKED: [Kind; 3] = [Kind::Acl, Kind::Member, Kind::Policy];

struct Estate {
    size: usize,
    stand: Stand,
    kafka: Kafka,
    gate: Gate,
    google: Emulator<Google>,
    cpln: Emulator<Cpln>,
}

pub fn measure(binary: &Path, namespaces: usize, sampling: Sampling, results: &mut Results) -> Result<()> {
    let estate = Estate::new(binary, namespaces, sampling)?;
    let (size, stand) = (estate.size, &estate.stand);
    let mut add = |measure: &str, value| results.add(format!("estate of {size}: {measure}"), value);

    let (mut operator, mut revocations) = (stand.start_operator()?, REVOKED.map(|_| Samples::new(sampling)));
    let intake = timed(|| {
        add("start until every kind is listed (s)", timed(|| estate.wait_for_lists(&mut operator))?);
        for number in 0..sampling.samples {
            estate.wait_for_ready(&mut operator, size * number / sampling.samples)?;
            for (kind, samples) in REVOKED.into_iter().zip(&mut revocations) {
                estate.revoke(&revoked(kind, number), samples)?;
            }
        }
        estate.wait_for_ready(&mut operator, size)
    })?;
    add("start to all Ready (s)", intake);
    add("the operator's CPU until then (s)", cpu_time(operator.id())?);
    add("memory at peak until then (MiB)", peak_memory(&operator)?);
    for (kind, samples) in REVOKED.iter().zip(&revocations) {
        let (name, caveat) = (kind.names().0, samples.caveat());
        add(&format!("revoking a {name} meanwhile, median (s){caveat}"), samples.median());
        add(&format!("revoking a {name} meanwhile, worst (s){caveat}"), samples.worst());
    }
    let statuses = estate.check_services()?;

    edits::measure(&estate, &operator, &mut add)?;
    add("CPU for a new namespace (ms)", cpu_for(&operator, |n| create_namespace(stand, &format!("new-{n}")))?);
    add("CPU for a new Secret (ms)", cpu_for(&operator, |n| estate.create_secret(n))?);
    add("CPU for a new provider and its probe (ms)", cpu_for(&operator, |n| estate.create_provider(n))?);
    add("memory at peak (MiB)", peak_memory(&operator)?);

    stand.cluster.request(Method::DELETE, &format!("{PROVIDERS}?fieldSelector=metadata.name!%3Ddefault"), None)?;
    // The revoked objects stay for the settling time, and their going would count as writes of the restart.
    poll(Duration::from_secs(5), || Ok(versions(stand)?.len() == size))?;
    operator.terminate()?;
    estate.restart(&mut add)?;
    drop(estate);
    let floor = floor(binary, namespaces, &statuses)?;
    add("the floor (s)", floor);
    add("start to all Ready, over the floor", intake / floor);
    Ok(())
}

fn revoked(kind: Kind, number: usize) -> Object {
    Object { kind, namespace: "default".into(), number }
}

impl Estate {
    /// The objects to revoke are Ready, and the operator has not yet seen the others.
    fn new(binary: &Path, namespaces: usize, sampling: Sampling) -> Result<Self> {
        let (kafka, stand) = (Kafka::start_as_in_production()?, Stand::installed_with(binary, &SERVICES)?);
        let (google, cpln) = (Emulator::start(&random_token())?, Emulator::start(&random_token())?);
        let gate = Gate::to(kafka.ports.plaintext)?;
        let [key, mut for_google] = providers::google("default", "demo", "moorline", &google);
        merge(&mut for_google["spec"], &json!({"requestsPerSecond": {"default": 100_000}}));
        let [token, for_cpln] = providers::cpln("default", "demo", &cpln);
        let mut all = [for_google, for_cpln, providers::kafka("default", gate.port)];
        all.iter_mut().for_each(|provider| merge(&mut provider["spec"], &json!({"driftInterval": null})));
        stand.cluster.apply(&providers::list(&[&[key, token], &all[..]].concat()))?;

        let mut operator = stand.start_operator()?;
        for kind in REVOKED {
            (0..sampling.samples).try_for_each(|number| revoked(kind, number).create(&stand))?;
            stand.wait_until_ready(&mut operator, kind.names().0, sampling.samples)?;
        }
        operator.terminate()?;
        create_all(&stand, namespaces)?;
        Ok(Self { size: namespaces * PER_NAMESPACE, stand, kafka, gate, google, cpln })
    }

    /// The writes for the kinds that are listed first slow down the other lists, so this can take minutes.
    fn wait_for_lists(&self, operator: &mut Process) -> Result<()> {
        poll(Duration::from_millis(250), || {
            operator.check_alive()?;
            let metrics = self.stand.metrics();
            Ok(Kind::MIX.iter().all(|(kind, _)| metrics.contains(&listed_series(kind.names().1))))
        })?;
        self.stand.wait_until_started(operator)
    }

    fn wait_for_ready(&self, operator: &mut Process, count: usize) -> Result<()> {
        poll(Duration::from_millis(250), || {
            operator.check_alive()?;
            let metrics = self.stand.metrics();
            Ok(Kind::MIX.iter().map(|(kind, _)| count_ready(&metrics, kind.names().0)).sum::<usize>() >= count)
        })
    }

    fn is_granted(&self, member: &Object) -> bool {
        self.google.service().iam.policy(&format!("b/{}", member.bucket())).to_string().contains(&member.member())
    }

    /// Measures until the write reaches the service.
    fn revoke(&self, object: &Object, samples: &mut Samples) -> Result<()> {
        let progress = || match object.kind {
            Kind::Acl => self.gate.kafka_requests(DELETE_ACLS),
            Kind::Policy => self.cpln.calls().iter().filter(|call| call.method == "DELETE").count(),
            _ => usize::from(!self.is_granted(object)),
        };
        let before = progress();
        samples
            .take(|| self.stand.cluster.request(Method::DELETE, &object.path(), None).map(drop), || progress() > before)
    }

    /// Confirms what the metrics said. Returns a status of each kind.
    fn check_services(&self) -> Result<Vec<(Kind, Value)>> {
        let of = |kind| (0..self.size).map(Object::at).filter(move |it| it.kind == kind);
        let acls = self.kafka.acls()?.iter().filter(|acl| acl.contains("User:team-")).count();
        ensure!(acls == of(Kind::Acl).count(), "Kafka has {acls} of the ACLs");
        ensure!(of(Kind::Member).all(|it| self.is_granted(&it)), "not every member has its grant");
        let sample = |kind| {
            let mut object = self.stand.cluster.get(&of(kind).next().context("there are no objects")?.path())?;
            ensure!(is_ready(&object), "{object} is not Ready");
            Ok((kind, object["status"].take()))
        };
        Kind::MIX.iter().map(|(kind, _)| sample(*kind)).collect()
    }

    fn create_secret(&self, n: usize) -> Result<()> {
        let secret = json!({"metadata": {"name": format!("new-{n}")}, "stringData": {"a": "b"}});
        self.stand.cluster.request(Method::POST, "/api/v1/namespaces/team-0/secrets", Some(&secret)).map(drop)
    }

    /// Kafka's family has the most objects. The probe finds the cluster taken, which no object is waiting to hear.
    fn create_provider(&self, n: usize) -> Result<()> {
        let provider = providers::kafka(&format!("new-{n}"), self.gate.port);
        self.stand.cluster.request(Method::POST, PROVIDERS, Some(&provider)).map(drop)
    }

    /// The change is to an ACL, the kind that takes longest to list. It only grants: just after a start, a revocation
    /// is sent at once too, but is Ready only after the settling time.
    fn restart(&self, add: &mut impl FnMut(&str, f64)) -> Result<()> {
        let (stand, changed, mut before) = (&self.stand, Object::at(0), Vec::new());
        stand.edit(&changed.path(), json!({"operations": ["Read", "Describe"]}))?;
        // The operator takes its Lease before it lists. With the testbed's etcd, the API server lists a kind from its
        // cache only if that kind had the last write, so the bare list has to follow another write too.
        create_namespace(stand, "restart")?;
        let list = timed(|| versions(stand).map(|all| before = all))?;
        let mut operator = stand.start_operator()?;
        let restart =
            timed(|| poll(Duration::from_millis(100), || Ok(is_ready(&stand.cluster.get(&changed.path())?))))?;
        add("a restart, until a change is Ready (s)", restart);
        add("a bare list (s)", list);
        add("a restart, over a bare list", restart / list);
        // Until it has checked every target, and so has had the chance to write.
        poll(Duration::ZERO, || {
            let began = cpu_time(operator.id())?;
            sleep(Duration::from_secs(5));
            operator.check_alive()?;
            Ok(cpu_time(operator.id())? - began < 0.1)
        })?;
        add("memory at peak after a restart (MiB)", peak_memory(&operator)?);
        let written = before.iter().zip(versions(stand)?).skip(1).filter(|(old, new)| *old != new).count();
        add("other objects written after a restart", written as f64);
        Ok(())
    }
}

/// The operator's processor time for one event, in milliseconds. Drift checks go on all the while, so the median with
/// no event is taken off.
fn cpu_for(operator: &Process, event: impl Fn(usize) -> Result<()>) -> Result<f64> {
    let sample = |event: &dyn Fn() -> Result<()>| -> Result<f64> {
        let (before, began) = (cpu_time(operator.id())?, Instant::now());
        event()?;
        sleep(Duration::from_millis(200).saturating_sub(began.elapsed()));
        Ok((cpu_time(operator.id())? - before) * 1000.0)
    };
    let pairs = (0..31).map(|n| Ok((sample(&|| event(n))?, sample(&|| Ok(()))?)));
    let (with, without): (Vec<_>, Vec<_>) = pairs.collect::<Result<_>>()?;
    Ok(median(&with) - median(&without))
}

/// A bare client that lists the objects, and makes the operator's three writes to each.
fn floor(binary: &Path, namespaces: usize, statuses: &[(Kind, Value)]) -> Result<f64> {
    let stand = Stand::installed_with(binary, &SERVICES)?;
    create_all(&stand, namespaces)?;
    timed(|| {
        in_parallel(versions(&stand)?.len(), |index| {
            let object = Object::at(index);
            let (_, ready) = statuses.iter().find(|(kind, _)| *kind == object.kind).context("no status")?;
            stand.write_as_the_operator(&object.path(), ready)
        })
    })
}
