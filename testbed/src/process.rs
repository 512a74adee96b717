//! Child processes, ports and folders that do not outlive the process that made them, however it ends.

use std::{
    fmt,
    fs::{self, File},
    io::Write,
    net::{Ipv4Addr, TcpListener},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering},
    },
};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process};

/// Runs a shell command once this process is gone: its end, even by SIGKILL, closes the pipe that the shell reads.
struct Undertaker(Child);

impl Undertaker {
    fn hire(script: &str, argument: impl AsRef<std::ffi::OsStr>) -> Result<Self> {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("read -r _; {script}"), "sh"]).arg(argument);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        Ok(Self(shell.spawn()?))
    }
}

impl Drop for Undertaker {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Process {
    child: Child,
    log: PathBuf,
    undertaker: Option<Undertaker>,
}

#[derive(Debug)]
pub struct Exited(String);

impl fmt::Display for Exited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Exited {}

impl Process {
    /// Output is appended to `log`.
    pub fn start(command: &mut Command, log: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        let child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let undertaker = Undertaker::hire(r#"kill -9 "$1""#, child.id().to_string())?;
        Ok(Self { child, log: log.to_owned(), undertaker: Some(undertaker) })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        // Its id may now be given to another process.
        self.child.try_wait().ok().flatten().inspect(|_| self.undertaker = None)
    }

    pub fn check_alive(&mut self) -> Result<()> {
        let Some(status) = self.exit_status() else { return Ok(()) };
        Err(Exited(format!("the process of {} ended with {status}:\n{}", self.log.display(), tail(&self.log(), 20)))
            .into())
    }

    pub fn signal(&mut self, signal: Signal) -> Result<()> {
        self.check_alive()?;
        Ok(kill_process(Pid::from_child(&self.child), signal)?)
    }

    pub fn terminate(&mut self) -> Result<ExitStatus> {
        self.signal(Signal::TERM)?;
        self.wait()
    }

    pub fn wait(&mut self) -> Result<ExitStatus> {
        crate::wait_for("the process to end", || self.exit_status().context("it is still running"))
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        self.undertaker = None;
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn tail(text: &str, lines: usize) -> String {
    let all: Vec<_> = text.lines().collect();
    all[all.len().saturating_sub(lines)..].join("\n")
}

/// Runs a command to its end. Returns its standard output, or fails with all that it said.
pub fn output(command: &mut Command, input: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot start {program}"))?;
    let mut stdin = child.stdin.take().context("no standard input")?;
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output()
    })?;
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    if !output.status.success() {
        bail!("{program} ended with {}:\n{}\n{}", output.status, tail(&stdout, 40), tail(&stderr, 40));
    }
    Ok(stdout.into_owned())
}

/// A free loopback port. It is below the range that outgoing connections draw from, so it stays free until it is used.
pub fn free_port() -> Result<u16> {
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| fastrand::u16(10_000..30_000).into());
    let candidates = std::iter::repeat_with(|| NEXT.fetch_add(1, Ordering::Relaxed)).take(1000);
    candidates.into_iter().find(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok()).context("no free port")
}

pub struct Scratch {
    folder: tempfile::TempDir,
    _undertaker: Undertaker,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("moorline-testbed-").tempdir()?;
        // The pause lets the processes that write here die first.
        let undertaker = Undertaker::hire(r#"sleep 1; rm -rf "$1""#, folder.path())?;
        Ok(Self { folder, _undertaker: undertaker })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        fs::write(self.path(name), contents)?;
        Ok(self.path(name))
    }
}
