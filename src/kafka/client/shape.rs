//! The layout of each response that we ask for.
//!
//! The generated decoders allocate whatever length a message declares, so a few bad bytes could abort the process.
//! Every response is first walked here, which shows that each declared length is backed by bytes.

use std::ops::RangeInclusive;

use bytes::Buf;
use kafka_protocol::{
    messages::{
        ApiVersionsRequest, CreateAclsRequest, DeleteAclsRequest, DescribeAclsRequest, MetadataRequest,
        SaslAuthenticateRequest, SaslHandshakeRequest,
    },
    protocol::Request,
};

use self::Field::{Blob, Fixed, List, Text};

pub enum Field {
    Fixed(usize),
    Text,
    Blob,
    List(&'static [Field]),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Classic,
    /// Lengths are varints, and every structure ends in tagged fields.
    Flexible,
}

pub trait Call: Request + Sync {
    const NAME: &str;
    /// The versions that we speak. They share one layout.
    const SPOKEN: RangeInclusive<i16>;
    const ENCODING: Encoding;
    const RESPONSE: &[Field];
    const LARGEST_RESPONSE: usize;
}

macro_rules! calls {
    ($($request:ident, $name:literal, $spoken:expr, $encoding:ident, $largest:expr, $response:expr;)+) => {$(
        impl Call for $request {
            const NAME: &str = $name;
            const SPOKEN: RangeInclusive<i16> = $spoken;
            const ENCODING: Encoding = Encoding::$encoding;
            const RESPONSE: &[Field] = &$response;
            const LARGEST_RESPONSE: usize = $largest;
        }
    )+};
}

const SMALL: usize = 1 << 20;
/// Room for several hundred thousand ACLs.
const LARGE: usize = 32 << 20;

calls! {
    ApiVersionsRequest, "ApiVersions", 0..=0, Classic, SMALL, [Fixed(2), List(&[Fixed(6)])];
    SaslHandshakeRequest, "SaslHandshake", 1..=1, Classic, SMALL, [Fixed(2), List(&[Text])];
    SaslAuthenticateRequest, "SaslAuthenticate", 1..=1, Classic, SMALL, [Fixed(2), Text, Blob, Fixed(8)];
    MetadataRequest, "Metadata", 4..=4, Classic, SMALL, [
        Fixed(4), List(&[Fixed(4), Text, Fixed(4), Text]), Text, Fixed(4),
        List(&[Fixed(2), Text, Fixed(1), List(&[Fixed(10), List(&[Fixed(4)]), List(&[Fixed(4)])])]),
    ];
    DescribeAclsRequest, "DescribeAcls", 2..=3, Flexible, LARGE, [
        Fixed(6), Text, List(&[Fixed(1), Text, Fixed(1), List(&[Text, Text, Fixed(2)])]),
    ];
    CreateAclsRequest, "CreateAcls", 2..=3, Flexible, LARGE, [Fixed(4), List(&[Fixed(2), Text])];
    DeleteAclsRequest, "DeleteAcls", 2..=3, Flexible, LARGE, [
        Fixed(4), List(&[Fixed(2), Text, List(&[Fixed(2), Text, Fixed(1), Text, Fixed(1), Text, Text, Fixed(2)])]),
    ];
}

/// Bounds memory too: a decoded list item takes over ten times its size on the wire.
const MOST_ITEMS: usize = 500_000;

/// Whether `frame`, from its correlation id on, is laid out as the response to `R`.
pub fn is_sound<R: Call>(frame: &[u8]) -> bool {
    let mut walk = Walk { rest: frame, encoding: R::ENCODING, items_left: MOST_ITEMS };
    walk.structure(&[Fixed(4)]).and_then(|()| walk.structure(R::RESPONSE)).is_some()
}

struct Walk<'a> {
    rest: &'a [u8],
    encoding: Encoding,
    items_left: usize,
}

impl Walk<'_> {
    fn structure(&mut self, fields: &[Field]) -> Option<()> {
        for field in fields {
            let length = self.length(field)?;
            match field {
                List(item) => {
                    self.items_left = self.items_left.checked_sub(length)?;
                    (0..length).try_for_each(|_| self.structure(item))?;
                }
                _ => self.skip(length)?,
            }
        }
        if self.encoding == Encoding::Flexible {
            for _ in 0..self.varint()? {
                let (_tag, length) = (self.varint()?, self.varint()?);
                self.skip(length)?;
            }
        }
        Some(())
    }

    /// Null counts as empty.
    fn length(&mut self, field: &Field) -> Option<usize> {
        let declared = match (field, self.encoding) {
            (Fixed(length), _) => return Some(*length),
            (_, Encoding::Flexible) => return Some(self.varint()?.saturating_sub(1)),
            (Text, Encoding::Classic) => self.rest.try_get_i16().ok()?.into(),
            (Blob | List(_), Encoding::Classic) => self.rest.try_get_i32().ok()?,
        };
        if declared == -1 { Some(0) } else { declared.try_into().ok() }
    }

    fn varint(&mut self) -> Option<usize> {
        let mut value = 0;
        for shift in [0, 7, 14, 21] {
            let byte = self.rest.try_get_u8().ok()?;
            value |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    fn skip(&mut self, length: usize) -> Option<()> {
        self.rest = self.rest.get(length..)?;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declared_length_must_be_backed_by_bytes() {
        let with_count = |count: i32| [&[0, 0, 0, 1, 0, 0][..], &count.to_be_bytes(), &[0, 3, 0, 0, 0, 9]].concat();
        assert!(is_sound::<ApiVersionsRequest>(&with_count(1)));
        for count in [2, i32::MAX, -2] {
            assert!(!is_sound::<ApiVersionsRequest>(&with_count(count)), "{count}");
        }
        let endless_list = [0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 0x0f];
        assert!(!is_sound::<DescribeAclsRequest>(&endless_list));
    }
}
