//! Keeps a command's memory within 10 times its input plus 100 MiB.
//!
//! Whatever is kept until the command ends is paid for here before it is allocated. The rest of that memory is for
//! the program itself and the text of the input.

use crate::cli::{Error, Result};

const AT_FIRST: usize = 44 << 20;
const FOR_EACH_BYTE: usize = 7;

/// The API server takes no larger request.
const LARGEST_OBJECT: usize = 3 << 20;
/// Several times what the largest policy of any service has.
pub const MOST_VALUES_IN_OBJECT: usize = 30_000;

/// A map of one key takes 700 bytes, and checking an object makes up to four copies of it.
const BYTES_TO_UNPACK_A_VALUE: usize = 1400;

pub struct Allowance {
    left: usize,
    /// Set aside for the one object that is unpacked at a time.
    for_unpacking: usize,
}

impl Allowance {
    pub fn new() -> Self {
        Self { left: AT_FIRST, for_unpacking: 0 }
    }

    pub fn earn(&mut self, input: &str) {
        self.left = self.left.saturating_add(input.len().saturating_mul(FOR_EACH_BYTE));
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.require(bytes)?;
        self.left -= bytes;
        Ok(())
    }

    pub fn make_room_to_unpack(&mut self, object: Size) -> Result<()> {
        let more = (object.bytes(BYTES_TO_UNPACK_A_VALUE) + 3 * object.text).saturating_sub(self.for_unpacking);
        self.spend(more)?;
        self.for_unpacking += more;
        Ok(())
    }

    /// For memory that is soon given back.
    pub fn require(&self, bytes: usize) -> Result<()> {
        let refusal = "it holds too much for its size; split it up (the limits are those of memory: 10 times the size \
                       of the input, plus 100 MiB)";
        if bytes <= self.left { Ok(()) } else { Err(Error(refusal.into())) }
    }
}

/// How much a value holds. Keys count as values.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub values: usize,
    pub text: usize,
}

impl Size {
    /// At the most. Marks within text count too, escaped or not, since an attribute may be JSON itself.
    pub fn of_json(json: &str) -> Self {
        let marks = json.bytes().filter(|byte| matches!(byte, b',' | b':' | b'[' | b'{')).count();
        Self { values: marks + json.matches("\\u00").count(), text: json.len() }
    }

    pub fn add(&mut self, more: Self) {
        self.values = self.values.saturating_add(more.values);
        self.text = self.text.saturating_add(more.text);
    }

    pub fn bytes(self, for_each_value: usize) -> usize {
        self.values.saturating_mul(for_each_value).saturating_add(self.text)
    }

    /// Fails for an object that is too large to unpack.
    pub fn fits_an_object(self) -> Result<()> {
        if self.values <= MOST_VALUES_IN_OBJECT && self.text <= LARGEST_OBJECT { Ok(()) } else { Err(too_large()) }
    }
}

pub fn too_large() -> Error {
    let largest = LARGEST_OBJECT >> 20;
    Error(format!("it is too large for one object (the limits are {MOST_VALUES_IN_OBJECT} values and {largest} MiB)"))
}
