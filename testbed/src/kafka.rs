//! A real Apache Kafka broker in KRaft mode, and Kafka's own tools.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    net::TcpStream,
    path::{Path, PathBuf},
    process::Command,
    sync::{Mutex, OnceLock, PoisonError},
};

use anyhow::{Result, ensure};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use regex_lite::Regex;

use crate::{
    pki::{Authority, random_token},
    process::{Process, Scratch, free_port, output},
    tools::{self, KafkaInstall},
    wait_for,
};

/// Kafka's scripts, and the classes behind them.
pub const TOOLS: [(&str, &str); 5] = [
    ("kafka-acls", "org.apache.kafka.tools.AclCommand"),
    ("kafka-topics", "org.apache.kafka.tools.TopicCommand"),
    ("kafka-configs", "org.apache.kafka.tools.ConfigCommand"),
    ("kafka-console-producer", "org.apache.kafka.tools.ConsoleProducer"),
    ("kafka-console-consumer", "org.apache.kafka.tools.consumer.ConsoleConsumer"),
];

/// These make a short-lived JVM start in half the time.
pub const JAVA_OPTIONS: [&str; 4] = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
];

/// Has the classes that one of Kafka's tools has loaded. Later ones map them, which halves their time again.
static CLASS_ARCHIVE: OnceLock<Scratch> = OnceLock::new();
const ARCHIVE: &str = "tools.jsa";

/// The super user `admin` logs in with this, by any mechanism.
pub const ADMIN_PASSWORD: &str = "admin-secret-4f9c";
/// The users `checkout` and `alice` have no rights of their own. They log in with PLAIN and this.
pub const USER_PASSWORD: &str = "user-secret-7b21";

#[derive(Clone, Copy)]
pub struct Ports {
    /// Everyone here is a super user.
    pub plaintext: u16,
    pub sasl: u16,
    /// Needs a client certificate. `CN=admin` is a super user.
    pub mutual_tls: u16,
    pub sasl_tls: u16,
}

/// How a broker finds the controller.
#[derive(Clone, Copy, PartialEq)]
pub enum Quorum {
    Dynamic,
    /// Only at the address that it was given, so that a gate can stand in between.
    Static,
}

/// What the broker's JVM is tuned for.
#[derive(Clone, Copy)]
pub(crate) enum Tuning {
    QuickStart,
    /// The heap, collector and compiler that Kafka's start script chooses.
    Production,
}

impl Tuning {
    fn java_options(self) -> &'static [&'static str] {
        match self {
            Self::QuickStart => &[
                "-Xmx768m",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
            ],
            Self::Production => &[
                "-Xms1g",
                "-Xmx1g",
                "-XX:+UseG1GC",
                "-XX:MaxGCPauseMillis=20",
                "-XX:InitiatingHeapOccupancyPercent=35",
            ],
        }
    }
}

impl Quorum {
    fn property(self, port: u16) -> String {
        match self {
            Self::Dynamic => format!("controller.quorum.bootstrap.servers=127.0.0.1:{port}\n"),
            Self::Static => format!("controller.quorum.voters=1@127.0.0.1:{port}\n"),
        }
    }
}

pub struct Kafka {
    pub ports: Ports,
    pub cluster_id: String,
    pub authority: Authority,
    pub install: KafkaInstall,
    pub controller_port: u16,
    quorum: Quorum,
    tuning: Tuning,
    /// More of the broker's class path.
    plugins: Vec<PathBuf>,
    process: Mutex<Option<Process>>,
    scratch: Scratch,
}

impl Kafka {
    /// `overrides` are lines for `server.properties`.
    pub fn start(overrides: &[&str]) -> Result<Self> {
        Self::start_with(overrides, Quorum::Dynamic)
    }

    pub fn start_with(overrides: &[&str], quorum: Quorum) -> Result<Self> {
        Self::launch(overrides, quorum, Tuning::QuickStart, Vec::new())
    }

    /// It starts more slowly, and is then faster under load.
    pub fn start_as_in_production() -> Result<Self> {
        Self::launch(&[], Quorum::Dynamic, Tuning::Production, Vec::new())
    }

    pub(crate) fn launch(overrides: &[&str], quorum: Quorum, tuning: Tuning, plugins: Vec<PathBuf>) -> Result<Self> {
        let ports =
            Ports { plaintext: free_port()?, sasl: free_port()?, mutual_tls: free_port()?, sasl_tls: free_port()? };
        let kafka = Self {
            ports,
            cluster_id: URL_SAFE_NO_PAD.encode(&random_token()[..16]),
            authority: Authority::new()?,
            install: tools::kafka()?,
            controller_port: free_port()?,
            quorum,
            tuning,
            plugins,
            process: Mutex::default(),
            scratch: Scratch::new()?,
        };
        let broker = kafka.authority.issue("broker")?;
        kafka.scratch.write("broker.pem", broker.key + &broker.certificate)?;
        kafka.scratch.write("ca.pem", kafka.authority.certificate())?;
        let settings = properties(ports, kafka.controller_port) + &quorum.property(kafka.controller_port);
        kafka.scratch.write("server.properties", settings + &overrides.join("\n"))?;
        let mut format = kafka.java("kafka.tools.StorageTool");
        format.args(["format", "--config=server.properties", &format!("--cluster-id={}", kafka.cluster_id)]);
        format.args((quorum == Quorum::Dynamic).then_some("--standalone"));
        for bits in [256, 512] {
            format.args(["--add-scram", &format!("SCRAM-SHA-{bits}=[name=admin,password={ADMIN_PASSWORD}]")]);
        }
        output(&mut format, "")?;
        kafka.restart()?;
        if overrides.is_empty() && CLASS_ARCHIVE.get().is_none() {
            let folder = Scratch::new()?;
            let mut sample =
                kafka.java_with(&[&format!("-XX:ArchiveClassesAtExit={}", folder.path(ARCHIVE).display())]);
            sample.args([TOOLS[2].1, "--bootstrap-server", &kafka.bootstrap(), "--describe", "--entity-type=users"]);
            output(&mut sample, "")?;
            CLASS_ARCHIVE.get_or_init(|| folder);
        }
        Ok(kafka)
    }

    /// The id of the broker's process, if it runs.
    pub fn broker_id(&self) -> Option<u32> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map(Process::id)
    }

    pub fn stop(&self) {
        self.process.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    /// Kills the broker, if it runs, and returns once a new one is ready.
    pub fn restart(&self) -> Result<()> {
        self.stop();
        let process = self.run("server.properties", self.ports.plaintext)?;
        *self.process.lock().unwrap_or_else(PoisonError::into_inner) = Some(process);
        Ok(())
    }

    /// Another broker, with a plain-text port only. It runs until the result is dropped.
    pub fn add_broker(&self, id: u32, rack: &str) -> Result<Process> {
        self.add_broker_at(id, rack, free_port()?, self.controller_port)
    }

    /// `controller` is the port at which it looks for the controller.
    pub fn add_broker_at(&self, id: u32, rack: &str, port: u16, controller: u16) -> Result<Process> {
        let file = format!("broker-{id}.properties");
        let own = format!(
            "process.roles=broker\nnode.id={id}\nlog.dirs=data-{id}\nbroker.rack={rack}\n\
             listeners=PLAINTEXT://127.0.0.1:{port}\n{}",
            self.quorum.property(controller)
        );
        self.scratch.write(&file, [include_str!("server.properties"), &own].concat())?;
        let mut format = self.java("kafka.tools.StorageTool");
        output(format.args(["format", "--config", &file, &format!("--cluster-id={}", self.cluster_id)]), "")?;
        self.run(&file, port)
    }

    fn run(&self, properties: &str, port: u16) -> Result<Process> {
        let mut command = Command::new(&self.install.java);
        command.current_dir(self.scratch.path("")).args(self.tuning.java_options());
        let class_path = std::env::join_paths([self.install.libs.join("*")].iter().chain(&self.plugins))?;
        command.arg("-cp").arg(class_path).args(["kafka.Kafka", properties]);
        let mut process = Process::start(&mut command, &self.scratch.path(&format!("kafka-{}.log", random_token())))?;
        wait_for("Kafka", || {
            process.check_alive()?;
            // A broker that the user supplies may log elsewhere, so the port is asked too.
            TcpStream::connect(("127.0.0.1", port))?;
            let started = process.log().contains("Kafka Server started");
            ensure!(
                started || (!process.log().contains(" INFO ") && self.tool("kafka-topics", &["--list"]).is_ok()),
                "it is starting"
            );
            Ok(())
        })?;
        Ok(process)
    }

    pub fn bootstrap(&self) -> String {
        format!("127.0.0.1:{}", self.ports.plaintext)
    }

    fn java(&self, class: &str) -> Command {
        let archive = CLASS_ARCHIVE.get().map(|it| format!("-XX:SharedArchiveFile={}", it.path(ARCHIVE).display()));
        let mut java = self.java_with(archive.as_deref().as_slice());
        java.arg(class);
        java
    }

    fn java_with(&self, options: &[&str]) -> Command {
        let mut java = Command::new(&self.install.java);
        java.current_dir(self.scratch.path(""))
            .args(JAVA_OPTIONS)
            .args(options)
            .arg("-cp")
            .arg(self.install.libs.join("*"));
        java
    }

    pub(crate) fn script(&self, name: &str) -> Command {
        self.java(TOOLS.iter().find(|(script, _)| *script == name).map_or(name, |(_, class)| class))
    }

    /// Runs one of [`TOOLS`] as a super user. If that creates a topic, it returns once the broker shows the topic.
    pub fn tool(&self, name: &str, arguments: &[&str]) -> Result<String> {
        let printed = output(self.script(name).args(["--bootstrap-server", &self.bootstrap()]).args(arguments), "")?;
        if let ["--create", "--topic", topic, ..] = arguments {
            // The controller answers before the broker has learnt of it.
            wait_for("the new topic", || self.tool(name, &["--describe", "--topic", topic]))?;
        }
        Ok(printed)
    }

    /// Every ACL as `kafka-acls` lists it, in the form `ALLOW User:a * READ TOPIC LITERAL orders`.
    pub fn acls(&self) -> Result<BTreeSet<String>> {
        parse_acls(&self.tool("kafka-acls", &["--list"])?)
    }

    /// Logs in with Kafka's own client.
    pub fn log_in(&self, mechanism: &str, user: &str, password: &str) -> Result<()> {
        // Java reads properties as Latin-1.
        let password: String = password.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
        let settings = format!(
            "security.protocol=SASL_PLAINTEXT\nsasl.mechanism={mechanism}\n\
             sasl.jaas.config={SCRAM} required username=\"{user}\" password=\"{password}\";\n"
        );
        let settings = self.scratch.write(&format!("{}.properties", random_token()), settings)?;
        let mut list = self.script("kafka-topics");
        list.args(["--bootstrap-server", &format!("127.0.0.1:{}", self.ports.sasl), "--list", "--command-config"]);
        output(list.arg(settings), "").map(drop)
    }

    /// Adds ACLs with Kafka's own client, each in the form that [`Self::acls`] gives. Returns once the broker shows them.
    pub fn add_acls(&self, acls: &[String]) -> Result<()> {
        self.acl_client(&["add", &self.bootstrap()], &acls.join("\n")).map(drop)
    }

    /// Logs in as each user with Kafka's own client, and asks what it may do on each resource, such as `TOPIC orders`.
    /// Returns lines such as `alice TOPIC orders WRITE`. The topics are created first.
    pub fn permitted(&self, users: &[&str], resources: &[String]) -> Result<BTreeSet<String>> {
        let users = users.iter().map(|user| Ok((*user, self.settings_of(user)?)));
        self.permitted_with(&users.collect::<Result<Vec<_>>>()?, resources)
    }

    /// As [`Self::permitted`], with a file of settings for each user.
    pub fn permitted_with(&self, users: &[(&str, PathBuf)], resources: &[String]) -> Result<BTreeSet<String>> {
        let mut arguments = vec!["ask".to_owned(), self.bootstrap(), format!("127.0.0.1:{}", self.ports.sasl)];
        for (user, settings) in users {
            arguments.extend([(*user).to_owned(), settings.display().to_string()]);
        }
        Ok(self.acl_client(&arguments, &resources.join("\n"))?.lines().map(str::to_owned).collect())
    }

    /// A file with which Kafka's own clients log in as `user`.
    fn settings_of(&self, user: &str) -> Result<PathBuf> {
        self.scratch.write(&format!("{user}.properties"), client_properties(user))
    }

    fn acl_client(&self, arguments: &[impl AsRef<OsStr>], input: &str) -> Result<String> {
        let folder = Scratch::new()?;
        output(self.program(&folder.write("AclClient.java", include_str!("AclClient.java"))?)?.args(arguments), input)
    }

    /// Runs a Java source file with Kafka's jars.
    pub(crate) fn program(&self, source: &Path) -> Result<Command> {
        let mut java = Command::new(tools::javac()?.with_file_name("java"));
        java.args(JAVA_OPTIONS).arg("-cp").arg(self.install.libs.join("*")).arg(source);
        Ok(java)
    }

    /// With Kafka's own script, as `user`.
    pub fn delete_topic(&self, user: &str, topic: &str) -> Result<()> {
        let settings = self.settings_of(user)?;
        let mut script = self.script("kafka-topics");
        script.args(["--bootstrap-server", &format!("127.0.0.1:{}", self.ports.sasl), "--delete", "--topic", topic]);
        output(script.arg("--command-config").arg(settings), "").map(drop)
    }

    /// Sends one record with Kafka's own producer, as `user`.
    pub fn produce(&self, user: &str, topic: &str) -> Result<()> {
        let settings = self.settings_of(user)?;
        let mut producer = self.script("kafka-console-producer");
        producer.args(["--bootstrap-server", &format!("127.0.0.1:{}", self.ports.sasl), "--sync", "--topic", topic]);
        output(producer.arg("--producer.config").arg(settings), "hello\n").map(drop)
    }
}

pub(crate) fn parse_acls(listing: &str) -> Result<BTreeSet<String>> {
    let resource = Regex::new(r"resourceType=(\w+), name=(.*), patternType=(\w+)\)")?;
    let entry = Regex::new(r"\(principal=(.*), host=(.*), operation=(\w+), permissionType=(\w+)\)")?;
    let (mut acls, mut current) = (BTreeSet::new(), String::new());
    for line in listing.lines() {
        if let Some(found) = resource.captures(line) {
            current = format!("{} {} {}", &found[1], &found[3], &found[2]);
        } else if let Some(found) = entry.captures(line) {
            acls.insert(format!("{} {} {} {} {current}", &found[4], &found[1], &found[2], &found[3]));
        }
    }
    Ok(acls)
}

/// The settings with which a Kafka client logs in as `user` on the SASL port.
pub fn client_properties(user: &str) -> String {
    format!(
        "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nenable.idempotence=false\n\
         sasl.jaas.config={PLAIN} required username=\"{user}\" password=\"{USER_PASSWORD}\";\n"
    )
}

const PLAIN: &str = "org.apache.kafka.common.security.plain.PlainLoginModule";
const SCRAM: &str = "org.apache.kafka.common.security.scram.ScramLoginModule";
const BEARER: &str = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule";

fn properties(Ports { plaintext, sasl, mutual_tls, sasl_tls }: Ports, controller: u16) -> String {
    let listeners =
        [("PLAINTEXT", plaintext), ("CONTROLLER", controller), ("SASL", sasl), ("SSL", mutual_tls), ("BOTH", sasl_tls)];
    let listeners = listeners.map(|(name, port)| format!("{name}://127.0.0.1:{port}")).join(",");
    let logins = ["sasl", "both"].map(|listener| {
        format!(
            "listener.name.{listener}.plain.sasl.jaas.config={PLAIN} required user_admin=\"{ADMIN_PASSWORD}\" \
             user_alice=\"{USER_PASSWORD}\" user_checkout=\"{USER_PASSWORD}\";\n\
             listener.name.{listener}.oauthbearer.sasl.jaas.config={BEARER} required \
             unsecuredLoginStringClaim_sub=\"admin\" unsecuredValidatorRequiredScope=\"kafka\";\n\
             listener.name.{listener}.scram-sha-256.sasl.jaas.config={SCRAM} required;\n\
             listener.name.{listener}.scram-sha-512.sasl.jaas.config={SCRAM} required;\n"
        )
    });
    let addresses = format!("listeners={listeners}\nadvertised.listeners={listeners}\n");
    [include_str!("server.properties"), &addresses, &logins.concat()].concat()
}
