//! Earlier releases, built from git history, for the tests that upgrade from them.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail};

use crate::{process::output, repository, tools::with_progress};

/// The commit of each release that this version must be able to replace.
const RELEASES: &[&str] = &[
    "768c4da5e60969d144b92714bb895fdb7f672b2a", // 0.1.0
];

pub struct Release {
    /// The start of its commit's id.
    pub name: String,
    /// Its copy of the repository.
    pub source: PathBuf,
    /// A debug build.
    pub binary: PathBuf,
}

impl Release {
    /// Builds those that are not in the cache yet.
    pub fn all() -> Result<Vec<Self>> {
        RELEASES.iter().map(|commit| Self::build(commit)).collect()
    }

    fn build(commit: &str) -> Result<Self> {
        let cache = cache()?;
        let folder = cache.join(commit);
        let release = Self {
            name: commit.chars().take(7).collect(),
            source: folder.join("source"),
            binary: folder.join("moorline"),
        };
        // One lock for all releases, since they share a target folder.
        let lock = File::create(cache.join("lock"))?;
        lock.lock()?;
        if !release.binary.exists() {
            export(&repository(), commit, &release.source)?;
            let built = with_progress(&format!("Building release {}", release.name), || compile(&release.source))?;
            // In two steps, so that an interrupted copy is not taken for the program.
            let partial = folder.join("moorline.partial");
            fs::copy(built, &partial)?;
            fs::rename(partial, &release.binary)?;
        }
        Ok(release)
    }
}

fn cache() -> Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = base.context("neither HOME nor XDG_CACHE_HOME is set")?.join("moorline-testbed/releases");
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}

fn git(repository: &Path, arguments: &[&str]) -> Result<String> {
    output(Command::new("git").arg("-C").arg(repository).args(arguments), "")
}

fn export(repository: &Path, commit: &str, folder: &Path) -> Result<()> {
    if let Err(error) = git(repository, &["cat-file", "-e", &format!("{commit}^{{commit}}")]) {
        if git(repository, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer.trim() == "true") {
            bail!("this clone is shallow, and lacks the release {commit}; run `git fetch --unshallow`");
        }
        return Err(error.context(format!("the release {commit} is not in the git history; use a full clone")));
    }
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let archive = folder.with_extension("tar");
    git(repository, &["archive", &format!("--output={}", archive.display()), commit])?;
    // With the commit's times on the files (no -m), cargo would take another release's build for this one's.
    output(Command::new("tar").arg("-xmf").arg(&archive).arg("-C").arg(folder), "")?;
    Ok(fs::remove_file(archive)?)
}

/// Releases share their dependencies' builds. In the usual target folder they would overwrite the program under test.
fn compile(source: &Path) -> Result<PathBuf> {
    let target = repository().join("target/releases");
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(source).env("CARGO_INCREMENTAL", "0");
    output(cargo.args(["build", "--locked", "--bin=moorline", "--target-dir"]).arg(&target), "")?;
    Ok(target.join("debug/moorline"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Scratch;

    #[test]
    fn a_shallow_clone_is_told_how_to_get_the_release() {
        let scratch = Scratch::new().unwrap();
        let (root, full) = (scratch.path(""), scratch.path("full"));
        git(&root, &["init", "full"]).unwrap();
        for message in ["Release", "Go on"] {
            let settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
            git(&full, &[&settings[..], &["commit", "--allow-empty", "-m", message]].concat()).unwrap();
        }
        git(&root, &["clone", "--depth=1", "--no-local", "full", "shallow"]).unwrap();
        let release = git(&full, &["rev-parse", "HEAD~"]).unwrap();

        let error = export(&scratch.path("shallow"), release.trim(), &scratch.path("source")).unwrap_err();
        assert!(error.to_string().contains("git fetch --unshallow"), "{error:#}");
    }
}
