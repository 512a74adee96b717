//! Three real Kafka brokers under ZooKeeper, each with a plain-text port.

use std::{collections::BTreeSet, env, net::TcpStream, process::Command};

use anyhow::{Context, Result, ensure};

use crate::{
    kafka::{JAVA_OPTIONS, TOOLS, parse_acls},
    pki::random_token,
    process::{Process, Scratch, free_port, output},
    tools::{self, KafkaInstall},
    wait_for,
};

const VERSION: &str = "3.9.1";
const PROPERTIES: &str = "authorizer.class.name=kafka.security.authorizer.AclAuthorizer
super.users=User:ANONYMOUS
auto.create.topics.enable=false
zookeeper.session.timeout.ms=6000
num.network.threads=1
log.cleaner.dedupe.buffer.size=2097152
";

pub struct ZooKeeperKafka {
    pub ports: [u16; 3],
    brokers: Vec<Option<Process>>,
    _zookeeper: Process,
    install: KafkaInstall,
    scratch: Scratch,
}

impl ZooKeeperKafka {
    /// `MOORLINE_OLD_KAFKA` chooses another version.
    pub fn start() -> Result<Self> {
        let install = tools::old_kafka(&env::var("MOORLINE_OLD_KAFKA").unwrap_or(VERSION.into()))?;
        let (scratch, port, ports) = (Scratch::new()?, free_port()?, [free_port()?, free_port()?, free_port()?]);
        let settings = format!("dataDir=zookeeper\nclientPortAddress=127.0.0.1\nclientPort={port}\ntickTime=1000\n");
        scratch.write("zoo.cfg", settings + "admin.enableServer=false\n")?;
        let mut server = java(&install, &scratch, "org.apache.zookeeper.server.ZooKeeperServerMain");
        let zookeeper = Process::start(server.arg("./zoo.cfg"), &scratch.path("zookeeper.log"))?;
        wait_for("ZooKeeper", || Ok(TcpStream::connect(("127.0.0.1", port))?))?;
        let mut kafka = Self { ports, brokers: Vec::new(), _zookeeper: zookeeper, install, scratch };
        for (id, own) in ports.iter().enumerate() {
            let settings = format!(
                "{PROPERTIES}broker.id={id}\nlog.dirs=data-{id}\nlisteners=PLAINTEXT://127.0.0.1:{own}\n\
                 zookeeper.connect=127.0.0.1:{port}\n"
            );
            kafka.scratch.write(&format!("{id}.properties"), settings)?;
            kafka.brokers.push(Some(kafka.run(id)?));
        }
        Ok(kafka)
    }

    fn run(&self, id: usize) -> Result<Process> {
        let mut broker = java(&self.install, &self.scratch, "kafka.Kafka");
        let log = self.scratch.path(&format!("kafka-{}.log", random_token()));
        let mut process = Process::start(broker.arg(format!("{id}.properties")), &log)?;
        wait_for("Kafka", || {
            process.check_alive()?;
            ensure!(process.log().contains("] started"), "it is starting");
            Ok(())
        })?;
        Ok(process)
    }

    /// The index of the broker that is the controller.
    pub fn controller(&self) -> Result<usize> {
        let was_elected = |broker: &Process| broker.log().contains("successfully elected as the controller");
        wait_for("a controller", || {
            self.brokers.iter().position(|it| it.as_ref().is_some_and(was_elected)).context("none")
        })
    }

    /// Kills the controller, and starts it again once another has taken over.
    pub fn move_controller(&mut self) -> Result<()> {
        let old = self.controller()?;
        self.brokers[old] = None;
        self.controller()?;
        self.brokers[old] = Some(self.run(old)?);
        Ok(())
    }

    /// Runs one of [`TOOLS`], of the newest Kafka.
    pub fn tool(&self, name: &str, arguments: &[&str]) -> Result<String> {
        let (_, class) = TOOLS.iter().find(|(script, _)| *script == name).context("no such tool")?;
        let (install, servers) = (tools::kafka()?, self.ports.map(|port| format!("127.0.0.1:{port}")).join(","));
        let mut tool = Command::new(install.java);
        tool.args(JAVA_OPTIONS).arg("-cp").arg(install.libs.join("*")).args([class, "--bootstrap-server", &servers]);
        output(tool.args(arguments), "")
    }

    pub fn acls(&self) -> Result<BTreeSet<String>> {
        parse_acls(&self.tool("kafka-acls", &["--list"])?)
    }
}

fn java(install: &KafkaInstall, scratch: &Scratch, class: &str) -> Command {
    let mut java = Command::new(&install.java);
    java.current_dir(scratch.path("")).args(["-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]);
    java.arg("-cp").arg(install.libs.join("*")).arg(class);
    java
}
