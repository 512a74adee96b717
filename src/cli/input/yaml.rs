//! YAML 1.1 and JSON, read as kubectl reads them, with the line of each field.

use std::{fmt, rc::Rc};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value};
use serde_saphyr::{DuplicateKeyPolicy, MergeKeyPolicy, Spanned};

use super::{Lines, Manifest};
use crate::{api::Scalar, cli::Error};

const MERGE: &str = "<<";
pub const DEEPEST: usize = 64;
const MOST_NODES: usize = 2_000_000;
/// What aliases may add.
const MOST_REPEATED: usize = 500_000;

enum Node {
    Scalar(Value),
    List(Vec<Spanned<Node>>),
    Map(Fields),
}

type Fields = Vec<(Spanned<Node>, Spanned<Node>)>;

pub fn parse(file: &Rc<str>, text: &str) -> Result<Vec<Manifest>, Error> {
    let budget = serde_saphyr::budget! {
        max_depth: DEEPEST, max_nodes: MOST_NODES, max_events: MOST_NODES * 2, max_documents: MOST_NODES,
        max_aliases: MOST_REPEATED, max_anchors: MOST_REPEATED, enforce_alias_anchor_ratio: false,
    };
    let mut options = serde_saphyr::options! {
        budget: budget, duplicate_keys: DuplicateKeyPolicy::PassThrough, merge_keys: MergeKeyPolicy::AsOrdinary,
        legacy_octal_numbers: true,
        // It would quote the lines around a fault, and those may be a Secret's.
        with_snippet: false,
    };
    options.alias_limits.max_total_replayed_events = MOST_REPEATED;
    // Files that were joined end to end each bring their byte-order mark.
    let text = with_json_apart(&text.replace("\n\u{feff}", "\n"));
    let documents: Vec<Spanned<Node>> = serde_saphyr::from_multiple_with_options(&text, options).map_err(|error| {
        let (line, words) = (error.location().map_or(1, |at| at.line()), error.to_string());
        let is_over_limit = ["budget", "limit"].iter().any(|word| words.contains(word));
        let limits =
            format!(" (the limits are {DEEPEST} levels, {MOST_NODES} values, and {MOST_REPEATED} repeated by aliases)");
        Error(format!("{file}:{line}: {words}{}", if is_over_limit { &limits } else { "" }))
    })?;
    let mut manifests = Vec::new();
    for document in documents {
        let (value, lines) = flatten(document.value, document.referenced.line());
        collect(file, value, lines, &mut manifests)?;
    }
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

fn collect(file: &Rc<str>, mut value: Value, mut lines: Lines, manifests: &mut Vec<Manifest>) -> Result<(), Error> {
    if !value.is_object() {
        let fault = || Error(format!("{file}:{}: this is not a Kubernetes object", lines.line));
        return value.is_null().then_some(()).ok_or_else(fault);
    }
    let item_kind = value["kind"].as_str().and_then(|kind| kind.strip_suffix("List")).map(str::to_owned);
    let Some((item_kind, items)) = item_kind.zip(value.get_mut("items").map(Value::take)) else {
        manifests.push(Manifest { value, file: file.clone(), lines });
        return Ok(());
    };
    let mut lines = lines.within.remove("items").unwrap_or_default();
    let items = if let Value::Array(items) = items { items } else { vec![items] };
    for (place, mut item) in items.into_iter().enumerate() {
        // The API server leaves these out of the items of a typed list.
        if item.is_object() && item["kind"].is_null() && item["apiVersion"].is_null() {
            (item["kind"], item["apiVersion"]) = (item_kind.as_str().into(), value["apiVersion"].clone());
        }
        collect(file, item, lines.within.remove(&format!("[{place}]")).unwrap_or(Lines::at(lines.line)), manifests)?;
    }
    Ok(())
}

fn flatten(node: Node, line: u64) -> (Value, Lines) {
    let mut lines = Lines::at(line);
    let value = match node {
        Node::Scalar(value) => value,
        Node::List(items) => {
            let item = |(place, item): (usize, Spanned<Node>)| {
                let (value, within) = flatten(item.value, item.referenced.line());
                lines.within.insert(format!("[{place}]"), within);
                value
            };
            items.into_iter().enumerate().map(item).collect()
        }
        Node::Map(fields) => {
            let mut map = Map::new();
            fill(&mut map, &mut lines, fields);
            Value::Object(map)
        }
    };
    (value, lines)
}

/// To kubectl, unlike the YAML standard, a merge overrides the keys before it. Of several in a list the first wins.
fn fill(map: &mut Map<String, Value>, lines: &mut Lines, fields: Fields) {
    let is_map = |node: &Spanned<Node>| matches!(node.value, Node::Map(_));
    for (key, value) in fields {
        match (Scalar::text_of(&flatten(key.value, 0).0), value.value) {
            (name, Node::Map(merged)) if name == MERGE => fill(map, lines, merged),
            (name, Node::List(all)) if name == MERGE && all.iter().all(is_map) => {
                for merged in all.into_iter().rev() {
                    if let Node::Map(merged) = merged.value {
                        fill(map, lines, merged);
                    }
                }
            }
            (name, node) => {
                let (value, within) = flatten(node, key.referenced.line());
                lines.within.insert(name.clone(), within);
                map.insert(name, value);
            }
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
