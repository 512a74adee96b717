//! Counts what a YAML text holds, with its aliases written out, before any of it is kept.

use serde_saphyr::granit_parser::{Event, Options, Parser};

use super::{
    allowance::{Allowance, Size},
    tape::{Collection, Tape},
};
use crate::cli::{Error, Result};

pub const DEEPEST: usize = 64;
pub const MOST_VALUES: usize = 2_000_000;
/// What aliases may add.
pub const MOST_REPEATED: usize = 500_000;
/// The parser records each value under an anchor, or within a key that is a collection, in about this many bytes.
const BYTES_TO_RECORD: usize = 400;

pub fn limits() -> String {
    format!("(the limits are {DEEPEST} levels, {MOST_VALUES} values, and {MOST_REPEATED} repeated by aliases)")
}

/// A collection that has not ended yet.
struct Open {
    kind: Collection,
    anchor: usize,
    held: Size,
    children: usize,
}

#[derive(Default)]
struct Count {
    all: Size,
    repeated: usize,
    /// In the present document.
    recorded: Size,
    /// By the anchor's number, which begins at 1.
    anchors: Vec<Size>,
    open: Vec<Open>,
}

/// Pays for the tape that `text` needs. It stops at a fault of syntax, which reading then reports.
pub fn measure(file: &str, text: &str, allowance: &mut Allowance) -> Result<Size> {
    let (mut count, mut options) = (Count::default(), Options::default());
    options.set_emit_comments(false);
    for (event, span) in Parser::new_from_str_with_options(text, options).map_while(|event| event.ok()) {
        count.note(&event);
        count.check(allowance).map_err(|error| Error(format!("{file}:{}: {error}", span.start.line())))?;
    }
    allowance.spend(count.all.bytes(Tape::BYTES_FOR_EACH_VALUE))?;
    Ok(count.all)
}

impl Count {
    fn note(&mut self, event: &Event<'_>) {
        match event {
            Event::DocumentStart(..) => self.recorded = Size::default(),
            Event::Scalar(text, _, anchor, _) => {
                let size = Size { values: 1, text: text.len() };
                self.grow(size);
                self.end(*anchor, size);
            }
            Event::Alias(anchor) => {
                let size = self.anchors.get(*anchor).copied().unwrap_or_default();
                self.repeated += size.values;
                self.grow(size);
                self.end(0, size);
            }
            Event::SequenceStart(_, anchor, _) => self.begin(Collection::List, *anchor),
            Event::MappingStart(_, anchor, _) => self.begin(Collection::Map, *anchor),
            Event::SequenceEnd | Event::MappingEnd => {
                if let Some(Open { anchor, held, .. }) = self.open.pop() {
                    self.end(anchor, held);
                }
            }
            _ => {}
        }
    }

    fn grow(&mut self, size: Size) {
        self.all.add(size);
        // Each anchor and each key around a value has a record of its own.
        let keys = self.open.iter().rev().skip(1).filter(|parent| parent.awaits_key());
        self.open.iter().filter(|open| open.anchor > 0).chain(keys).for_each(|_| self.recorded.add(size));
    }

    fn begin(&mut self, kind: Collection, anchor: usize) {
        let held = Size { values: 1, text: 0 };
        self.open.push(Open { kind, anchor, held, children: 0 });
        self.grow(held);
    }

    fn end(&mut self, anchor: usize, size: Size) {
        if anchor > 0 {
            self.anchors.resize(self.anchors.len().max(anchor + 1), Size::default());
            self.anchors[anchor] = size;
            self.recorded.values += 1;
        }
        if let Some(parent) = self.open.last_mut() {
            parent.held.add(size);
            parent.children += 1;
        }
    }

    fn check(&self, allowance: &Allowance) -> Result<()> {
        if self.open.len() > DEEPEST || self.all.values > MOST_VALUES || self.repeated > MOST_REPEATED {
            return Err(Error(format!("it holds too much {}", limits())));
        }
        let needed = self.all.bytes(Tape::BYTES_FOR_EACH_VALUE).saturating_add(self.recorded.bytes(BYTES_TO_RECORD));
        allowance.require(needed).map_err(|error| match self.repeated {
            0 => error,
            repeated => Error(format!("with {repeated} values repeated by aliases, {error}")),
        })
    }
}

impl Open {
    fn awaits_key(&self) -> bool {
        self.kind == Collection::Map && self.children.is_multiple_of(2)
    }
}
