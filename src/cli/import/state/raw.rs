//! JSON that is walked as text, so that only what is needed of a state is ever unpacked.

use std::fmt;

use serde::{
    Deserializer,
    de::{self, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Value, value::RawValue};

use crate::cli::{Error, Result, input::allowance::Size};

/// A value that is known to be JSON. As with `Value`, a part that is missing or of another type reads as empty.
#[derive(Clone, Copy)]
pub struct Raw<'a>(&'a str);

impl<'a> Raw<'a> {
    const NULL: Self = Self("null");

    pub fn parse(text: &'a str) -> Result<Self> {
        let raw = serde_json::from_str::<&RawValue>(text);
        raw.map(|raw| Self(raw.get())).map_err(|error| Error(format!("it is not JSON: {error}")))
    }

    pub fn is(self, literal: &str) -> bool {
        self.0 == literal
    }

    pub fn is_null(self) -> bool {
        self.is(Self::NULL.0)
    }

    pub fn is_map(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_text(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn json(self) -> &'a str {
        self.0
    }

    pub fn text(self) -> String {
        if self.is_text() { serde_json::from_str(self.0).unwrap_or_default() } else { String::new() }
    }

    /// Reads several fields in one pass.
    pub fn fields<const N: usize>(self, names: [&str; N]) -> [Self; N] {
        let mut found = [Self::NULL; N];
        let _ = self.each_field(|name, value| {
            names.iter().zip(&mut found).filter(|(wanted, _)| **wanted == name).for_each(|(_, slot)| *slot = value);
            Ok(())
        });
        found
    }

    pub fn each_field(self, mut visit: impl FnMut(&str, Self) -> Result<()>) -> Result<()> {
        if self.is_map() { self.walk(&mut visit) } else { Ok(()) }
    }

    pub fn each_item(self, mut visit: impl FnMut(Self) -> Result<()>) -> Result<()> {
        if self.is_list() { self.walk(&mut |_, item| visit(item)) } else { Ok(()) }
    }

    fn walk(self, visit: &mut dyn FnMut(&str, Self) -> Result<()>) -> Result<()> {
        let mut stopped = None;
        let walked = serde_json::Deserializer::from_str(self.0).deserialize_any(Walk { visit, stopped: &mut stopped });
        walked.map_err(|error| stopped.unwrap_or_else(|| Error(format!("it is not JSON: {error}"))))
    }

    /// Fails, before it allocates, if the value is too large for one object.
    pub fn unpack(self) -> Result<Value> {
        Size::of_json(self.0).fits_an_object()?;
        serde_json::from_str(self.0).map_err(|error| Error(format!("its attributes cannot be read: {error}")))
    }
}

struct Walk<'w, 'a> {
    visit: &'w mut dyn FnMut(&str, Raw<'a>) -> Result<()>,
    stopped: &'w mut Option<Error>,
}

impl<'a> Walk<'_, 'a> {
    fn step<E: de::Error>(&mut self, name: &str, value: &'a RawValue) -> std::result::Result<(), E> {
        (self.visit)(name, Raw(value.get())).map_err(|error| {
            *self.stopped = Some(error);
            E::custom("stopped")
        })
    }
}

impl<'a> Visitor<'a> for Walk<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> std::result::Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.step("", item)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut fields: A) -> std::result::Result<(), A::Error> {
        while let Some((name, value)) = fields.next_entry::<String, _>()? {
            self.step(&name, value)?;
        }
        Ok(())
    }
}
