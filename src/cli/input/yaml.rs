//! YAML 1.1 and JSON, read as kubectl reads them, with the line of each field.

use std::{cell::RefCell, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, MergeKeyPolicy, Spanned};

use super::{
    allowance::Allowance,
    measure::{DEEPEST, MOST_REPEATED, MOST_VALUES, limits, measure},
    tape::{Collection, Place, Tape},
};
use crate::cli::Error;

thread_local! {
    /// The parser reads a stream only into a type that takes no context.
    static TAPE: RefCell<Tape> = RefCell::default();
}

pub fn parse(file: &str, mut text: String, allowance: &mut Allowance) -> Result<Tape, Error> {
    let budget = serde_saphyr::budget! {
        max_depth: DEEPEST, max_nodes: MOST_VALUES, max_events: MOST_VALUES * 2, max_documents: MOST_VALUES,
        max_aliases: MOST_REPEATED, max_anchors: MOST_REPEATED, enforce_alias_anchor_ratio: false,
    };
    let mut options = serde_saphyr::options! {
        budget: budget, duplicate_keys: DuplicateKeyPolicy::PassThrough, merge_keys: MergeKeyPolicy::AsOrdinary,
        legacy_octal_numbers: true, emit_comments: false,
        // It would quote the lines around a fault, and those may be a Secret's.
        with_snippet: false,
    };
    options.alias_limits.max_total_replayed_events = MOST_REPEATED;
    // Files that were joined end to end each bring their byte-order mark.
    text = text.replace("\n\u{feff}", "\n");
    text = with_json_apart(text);
    TAPE.set(Tape::with_room(measure(file, &text, allowance)?));
    let read = serde_saphyr::from_multiple_with_options::<Document>(&text, options);
    let tape = TAPE.take();
    read.map(|_| tape).map_err(|error| {
        let (line, words) = (error.location().map_or(1, |at| at.line()), error.to_string());
        let is_over_limit = ["budget", "limit"].iter().any(|word| words.contains(word));
        Error(format!("{file}:{line}: {words}{}", if is_over_limit { format!(" {}", limits()) } else { String::new() }))
    })
}

/// Makes a stream of JSON objects, such as `jq` prints, into as many documents. No line moves if each begins one.
fn with_json_apart(text: String) -> String {
    if !text.trim_start().starts_with('{') {
        return text;
    }
    let stream = &mut serde_json::Deserializer::from_str(&text).into_iter::<IgnoredAny>();
    let (mut apart, mut done) = (String::new(), 0);
    // Past that many the text is refused anyway.
    for _ in 0..=MOST_VALUES {
        let Some(Ok(_)) = stream.next() else { break };
        let piece = &text[done..stream.byte_offset()];
        let (gap, object) = piece.split_at(piece.len() - piece.trim_start().len());
        let gap = gap.trim_end_matches([' ', '\t']);
        apart.extend([if gap.is_empty() && done > 0 { "\n" } else { gap }, "--- ", object]);
        done = stream.byte_offset();
    }
    apart += &text[done..];
    apart.shrink_to_fit();
    apart
}

/// It is on the tape once it is read.
struct Document;

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Spanned::deserialize(deserializer).map(|document| {
            note_line(&document);
            Self
        })
    }
}

fn note_line(value: &Spanned<Place>) {
    TAPE.with_borrow_mut(|tape| tape.set_line(value.value, value.referenced.line()));
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Writer)
    }
}

struct Writer;

fn write(value: impl Into<Value>) -> Place {
    TAPE.with_borrow_mut(|tape| tape.write(&value.into()))
}

macro_rules! scalars {
    ($($visit:ident($type:ty)),+) => {$(
        fn $visit<E>(self, value: $type) -> Result<Place, E> {
            Ok(write(value))
        }
    )+};
}

impl<'de> Visitor<'de> for Writer {
    type Value = Place;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64));

    fn visit_str<E>(self, text: &str) -> Result<Place, E> {
        Ok(TAPE.with_borrow_mut(|tape| tape.write_text(text)))
    }

    /// kubectl sends `3.0` and `1e3` as whole numbers.
    fn visit_f64<E>(self, value: f64) -> Result<Place, E> {
        let is_whole = value.fract() == 0.0 && value.abs() < i64::MAX as f64;
        Ok(if is_whole { write(value as i64) } else { write(value) })
    }

    fn visit_unit<E>(self) -> Result<Place, E> {
        Ok(write(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Place, A::Error> {
        let list = TAPE.with_borrow_mut(Tape::open);
        while let Some(item) = items.next_element()? {
            note_line(&item);
        }
        Ok(TAPE.with_borrow_mut(|tape| tape.close(list, Collection::List)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Place, A::Error> {
        let map = TAPE.with_borrow_mut(Tape::open);
        while let Some(key) = fields.next_key::<Spanned<Place>>()? {
            TAPE.with_borrow_mut(|tape| tape.make_key(key.value));
            let value = fields.next_value()?;
            TAPE.with_borrow_mut(|tape| tape.set_line(value, key.referenced.line()));
        }
        Ok(TAPE.with_borrow_mut(|tape| tape.close(map, Collection::Map)))
    }
}
