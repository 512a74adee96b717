//! Manifests from files, folders and standard input, as kubectl takes them.

mod yaml;

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    rc::Rc,
};

use clap::Args;
use serde_json::Value;
use walkdir::WalkDir;

use super::{Error, Result};

const LARGEST_MANIFESTS: u64 = 32 << 20;
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

#[derive(Args)]
pub struct Files {
    /// A file, a folder, or - for standard input. May be repeated
    #[arg(long = "filename", short, value_name = "PATH", value_delimiter = ',', value_hint = clap::ValueHint::AnyPath)]
    pub files: Vec<PathBuf>,
    /// Look in folders within folders too
    #[arg(long, short = 'R')]
    recursive: bool,
}

/// One object, of any kind.
#[derive(Clone)]
pub struct Manifest {
    pub value: Value,
    file: Rc<str>,
    lines: Lines,
}

/// Where a value begins, and where its fields do. An item of a list goes by `[0]`.
#[derive(Clone, Default)]
struct Lines {
    line: u64,
    within: BTreeMap<String, Lines>,
}

impl Lines {
    fn at(line: u64) -> Self {
        Self { line, within: BTreeMap::new() }
    }

    /// A key may hold dots itself, so the longest that fits is taken.
    fn find(&self, path: &str) -> u64 {
        let ends = path.match_indices(['.', '[']).map(|(end, _)| end).take(yaml::DEEPEST).chain([path.len()]);
        let nearest = ends.filter_map(|end| Some((self.within.get(&path[..end])?, &path[end..]))).last();
        nearest.map_or(self.line, |(lines, rest)| lines.find(rest.strip_prefix('.').unwrap_or(rest)))
    }
}

impl Manifest {
    /// One that comes from no file.
    pub fn made(value: Value) -> Self {
        Self { value, file: "".into(), lines: Lines::default() }
    }

    /// The file and line of a field such as `spec.operations[0]`, or of the nearest one around it that is there.
    pub fn position(&self, field: &str) -> String {
        format!("{}:{}", self.file, self.lines.find(field))
    }

    pub fn is_core(&self, kind: &str) -> bool {
        self.text("/apiVersion") == "v1" && self.text("/kind") == kind
    }

    pub fn text(&self, pointer: &str) -> &str {
        self.value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }
}

impl Files {
    pub fn require(&self) -> Result<Vec<Manifest>> {
        if self.files.is_empty() {
            return Err(Error("name the manifests with -f FILE, -f FOLDER or -f -".into()));
        }
        let manifests = self.read()?;
        match manifests.iter().find(|manifest| manifest.text("/kind").is_empty()) {
            Some(kindless) => Err(Error(format!("{}: kind is not set", kindless.position("kind")))),
            // As when the command before it in a pipe has failed.
            None if manifests.is_empty() => Err(Error("the input holds no objects".into())),
            None => Ok(manifests),
        }
    }

    pub fn read(&self) -> Result<Vec<Manifest>> {
        let (mut manifests, mut paths) = (Vec::new(), Vec::new());
        for path in &self.files {
            paths.extend(self.within(path)?.into_iter().filter(|path| !paths.contains(path)).collect::<Vec<_>>());
        }
        for path in paths {
            manifests.extend(yaml::parse(&name(&path).into(), &read_text(&path, LARGEST_MANIFESTS)?)?);
        }
        Ok(manifests)
    }

    fn within(&self, path: &Path) -> Result<Vec<PathBuf>> {
        if !path.is_dir() {
            return Ok(vec![path.to_owned()]);
        }
        let (walk, mut found) = (WalkDir::new(path).max_depth(if self.recursive { usize::MAX } else { 1 }), Vec::new());
        for entry in walk.sort_by_file_name() {
            let path = entry.map_err(|error| Error(error.to_string()))?.into_path();
            let is_manifest = path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known));
            found.extend((is_manifest && !path.is_dir()).then_some(path));
        }
        if found.is_empty() {
            let advice = if self.recursive { "" } else { "; pass -R to look in the folders within it" };
            return Err(Error(format!("{} has no .yaml, .yml or .json file{advice}", path.display())));
        }
        Ok(found)
    }
}

pub fn namespace(name: &str) -> std::result::Result<String, &'static str> {
    let is_plain = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    let is_valid = is_plain && (1..=63).contains(&name.len()) && name.trim_matches('-') == name;
    is_valid.then(|| name.to_owned()).ok_or("write up to 63 lower-case letters, digits and -, with no - at either end")
}

pub fn name(path: &Path) -> String {
    if path == "-" { "<stdin>".into() } else { path.display().to_string() }
}

/// UTF-8, or whatever a byte-order mark says.
pub fn read_text(path: &Path, largest: u64) -> Result<String> {
    let fail = |cause: String| Error(format!("{}: {cause}", name(path)));
    let source: io::Result<Box<dyn Read>> =
        if path == "-" { Ok(Box::new(io::stdin())) } else { File::open(path).map(|it| Box::new(it) as _) };
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(largest + 1).read_to_end(&mut bytes))
        .map_err(|error| fail(error.to_string()))?;
    if bytes.len() as u64 > largest {
        return Err(fail(format!("it is over the limit of {} MiB", largest >> 20)));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(fail("it is not UTF-8 text; save it as UTF-8".into())),
    }
}
