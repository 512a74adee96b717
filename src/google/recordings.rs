//! Reads the recorded traffic that the contract tests compare with. `MOORLINE_GOOGLE_DATA` names its folder.

use std::{fs, path::PathBuf};

use serde_json::Value;

pub fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("MOORLINE_GOOGLE_DATA").expect("MOORLINE_GOOGLE_DATA is not set")).join(path)
}

pub struct Exchange {
    pub request_line: String,
    pub request: Value,
    pub response: Value,
}

/// The successful calls in the logs of `folder` whose names begin with `start`, with placeholders filled in.
pub fn logs(folder: &str, start: &str) -> Vec<(String, Vec<Exchange>)> {
    let body = |part: &str| part.find("\n{").map_or(Value::Null, |start| serde_json::from_str(&part[start..]).unwrap());
    let exchange = |text: &str| {
        let (request, response) = text.trim().split_once("\n200 OK\n")?;
        Some(Exchange {
            request_line: request.lines().next()?.to_owned(),
            request: body(request),
            response: body(response),
        })
    };
    let read = |path| {
        let log = fs::read_to_string(path).unwrap().replace("${projectId}", "acme").replace("${projectNumber}", "123");
        let log = regex::Regex::new(r"\$\{\w+\}").unwrap().replace_all(&log, "abc");
        log.split("\n---\n").filter_map(exchange).collect()
    };
    let files = fs::read_dir(data("traffic").join(folder)).unwrap().flatten();
    let named = files.map(|file| (file.file_name().display().to_string(), file.path()));
    named.filter(|(name, _)| name.starts_with(start)).map(|(name, path)| (name, read(path))).collect()
}

/// The bodies of the real service's successful answers, with their file names, where those contain `part`.
pub fn responses(part: &str) -> Vec<(String, Value)> {
    let folders = fs::read_dir(data("traffic/real-responses")).unwrap().flatten();
    let files = folders.flat_map(|folder| fs::read_dir(folder.path()).unwrap().flatten());
    let named = files.map(|file| (file.file_name().display().to_string(), file.path()));
    let read = |(name, path)| {
        let answer: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        (answer["headers"]["status"] == "200").then(|| (name, answer["body"].clone()))
    };
    named.filter(|(name, _)| name.contains(part)).filter_map(read).collect()
}
