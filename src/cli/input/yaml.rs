//! YAML 1.1 and JSON, read as kubectl reads them, with the line of each field.

use std::{collections::HashMap, fmt, rc::Rc};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value};
use serde_saphyr::{DuplicateKeyPolicy, Spanned};

use super::Manifest;
use crate::{api::Scalar, cli::Error};

const DEEPEST: usize = 64;
const MOST_NODES: usize = 2_000_000;
/// What aliases may add.
const MOST_REPEATED: usize = 500_000;

enum Node {
    Scalar(Value),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<Node>, Spanned<Node>)>),
}

pub fn parse(file: &Rc<str>, text: &str) -> Result<Vec<Manifest>, Error> {
    let budget = serde_saphyr::budget! {
        max_depth: DEEPEST, max_nodes: MOST_NODES, max_events: MOST_NODES * 2, max_documents: MOST_NODES,
        max_merge_keys: MOST_REPEATED, max_aliases: MOST_REPEATED, max_anchors: MOST_REPEATED, enforce_alias_anchor_ratio: false,
    };
    let mut options = serde_saphyr::options! {
        budget: budget, duplicate_keys: DuplicateKeyPolicy::LastWins, legacy_octal_numbers: true,
        // It would quote the lines around a fault, and those may be a Secret's.
        with_snippet: false,
    };
    options.alias_limits.max_total_replayed_events = MOST_REPEATED;
    let documents: Vec<Spanned<Node>> = serde_saphyr::from_multiple_with_options(&with_json_apart(text), options)
        .map_err(|error| {
            let (line, words) = (error.location().map_or(1, |at| at.line()), error.to_string());
            let is_over_limit = ["budget", "limit"].iter().any(|word| words.contains(word));
            let limits = format!(
                " (the limits are {DEEPEST} levels, {MOST_NODES} values, and {MOST_REPEATED} repeated by aliases)"
            );
            Error(format!("{file}:{line}: {words}{}", if is_over_limit { &limits } else { "" }))
        })?;
    let mut manifests = Vec::new();
    documents.into_iter().for_each(|document| collect(file, document, &mut manifests));
    Ok(manifests)
}

/// Makes a stream of JSON objects, such as `jq` prints, into as many documents. No line moves if each begins one.
fn with_json_apart(text: &str) -> String {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let (mut apart, mut done) = (String::new(), 0);
    while text.trim_start().starts_with('{') && matches!(stream.next(), Some(Ok(_))) {
        let piece = &text[done..stream.byte_offset()];
        let (gap, object) = piece.split_at(piece.len() - piece.trim_start().len());
        let gap = gap.trim_end_matches([' ', '\t']);
        apart += &format!("{}--- {object}", if gap.is_empty() && done > 0 { "\n" } else { gap });
        done = stream.byte_offset();
    }
    apart + &text[done..]
}

fn collect(file: &Rc<str>, node: Spanned<Node>, manifests: &mut Vec<Manifest>) {
    let Node::Map(mut fields) = node.value else { return };
    let is_named = |key: &Spanned<Node>, name: &str| matches!(&key.value, Node::Scalar(key) if key == name);
    let is_list = |(key, kind): &(_, Spanned<Node>)| {
        is_named(key, "kind") && matches!(&kind.value, Node::Scalar(Value::String(kind)) if kind.ends_with("List"))
    };
    if fields.iter().any(is_list)
        && let Some(place) = fields.iter().position(|(key, _)| is_named(key, "items"))
    {
        if let Node::List(items) = fields.swap_remove(place).1.value {
            items.into_iter().for_each(|item| collect(file, item, manifests));
        }
        return;
    }
    let mut lines = HashMap::from([(String::new(), node.referenced.line())]);
    let value = flatten(Node::Map(fields), "", &mut lines);
    manifests.push(Manifest { value, file: file.clone(), lines });
}

fn flatten(node: Node, path: &str, lines: &mut HashMap<String, u64>) -> Value {
    let mut child = |path: String, line: u64, node: Node| {
        let value = flatten(node, &path, lines);
        lines.insert(path, line);
        value
    };
    match node {
        Node::Scalar(value) => value,
        Node::List(items) => items
            .into_iter()
            .enumerate()
            .map(|(n, it)| child(format!("{path}[{n}]"), it.referenced.line(), it.value))
            .collect(),
        Node::Map(fields) => {
            let mut map = Map::new();
            for (key, value) in fields {
                let name = Scalar::text_of(&flatten(key.value, "", &mut HashMap::new()));
                let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                map.insert(name, child(path, key.referenced.line(), value.value));
            }
            Value::Object(map)
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! scalars {
    ($($visit:ident($type:ty)),+) => {$(
        fn $visit<E>(self, value: $type) -> Result<Node, E> {
            Ok(Node::Scalar(value.into()))
        }
    )+};
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_str(&str));

    /// kubectl sends `3.0` and `1e3` as whole numbers.
    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        let is_whole = value.fract() == 0.0 && value.abs() < i64::MAX as f64;
        Ok(Node::Scalar(if is_whole { (value as i64).into() } else { value.into() }))
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Map)
    }
}
