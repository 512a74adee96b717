//! The layout of each response that we ask for.
//!
//! The generated decoders allocate whatever length a message declares, so a few bad bytes could abort the process.
//! Every response is first walked here, which shows that each declared length is backed by bytes.

use std::ops::RangeInclusive;

use bytes::Buf;
use kafka_protocol::{messages, protocol::Request};

use self::Field::{Blob, Fixed, List, Numbers, Text};

pub enum Field {
    Fixed(usize),
    Text,
    Blob,
    /// A list of 32-bit integers.
    Numbers,
    List(&'static [Field]),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Classic,
    /// Lengths are varints, and every structure ends in tagged fields.
    Flexible,
}

pub struct Layout {
    pub versions: RangeInclusive<i16>,
    encoding: Encoding,
    fields: &'static [Field],
}

pub trait Call: Request + Sync {
    const NAME: &str;
    /// The versions that we speak, the newest first.
    const LAYOUTS: &[Layout];
    const LARGEST_RESPONSE: usize;
}

macro_rules! calls {
    ($($request:ident, $name:literal, $largest:expr $(, $versions:expr => $encoding:ident $fields:expr)+;)+) => {$(
        impl Call for messages::$request {
            const NAME: &str = $name;
            const LAYOUTS: &[Layout] =
                &[$(Layout { versions: $versions, encoding: Encoding::$encoding, fields: &$fields }),+];
            const LARGEST_RESPONSE: usize = $largest;
        }
    )+};
}

const SMALL: usize = 1 << 20;
/// Room for several hundred thousand ACLs.
const LARGE: usize = 32 << 20;
const ENTITY: Field = List(&[Text, Text]);

calls! {
    ApiVersionsRequest, "ApiVersions", SMALL, 0..=0 => Classic [Fixed(2), List(&[Fixed(6)])];
    SaslHandshakeRequest, "SaslHandshake", SMALL, 1..=1 => Classic [Fixed(2), List(&[Text])];
    SaslAuthenticateRequest, "SaslAuthenticate", SMALL, 1..=1 => Classic [Fixed(2), Text, Blob, Fixed(8)];
    MetadataRequest, "Metadata", LARGE, 11..=12 => Flexible [
        Fixed(4), List(&[Fixed(4), Text, Fixed(4), Text]), Text, Fixed(4),
        List(&[Fixed(2), Text, Fixed(17), List(&[Fixed(14), Numbers, Numbers, Numbers]), Fixed(4)]),
    ], 4..=4 => Classic [
        Fixed(4), List(&[Fixed(4), Text, Fixed(4), Text]), Text, Fixed(4),
        List(&[Fixed(2), Text, Fixed(1), List(&[Fixed(10), Numbers, Numbers])]),
    ];
    DescribeAclsRequest, "DescribeAcls", LARGE, 2..=3 => Flexible [
        Fixed(6), Text, List(&[Fixed(1), Text, Fixed(1), List(&[Text, Text, Fixed(2)])]),
    ];
    CreateAclsRequest, "CreateAcls", LARGE, 2..=3 => Flexible [Fixed(4), List(&[Fixed(2), Text])];
    DeleteAclsRequest, "DeleteAcls", LARGE, 2..=3 => Flexible [
        Fixed(4), List(&[Fixed(2), Text, List(&[Fixed(2), Text, Fixed(1), Text, Fixed(1), Text, Text, Fixed(2)])]),
    ];
    CreateTopicsRequest, "CreateTopics", LARGE, 7..=7 => Flexible [
        Fixed(4), List(&[Text, Fixed(18), Text, Fixed(6), List(&[Text, Text, Fixed(3)])]),
    ];
    DeleteTopicsRequest, "DeleteTopics", SMALL, 6..=6 => Flexible [Fixed(4), List(&[Text, Fixed(18), Text])];
    CreatePartitionsRequest, "CreatePartitions", SMALL, 2..=3 => Flexible [Fixed(4), List(&[Text, Fixed(2), Text])];
    DescribeConfigsRequest, "DescribeConfigs", LARGE, 4..=4 => Flexible [
        Fixed(4),
        List(&[
            Fixed(2), Text, Fixed(1), Text,
            List(&[Text, Text, Fixed(3), List(&[Text, Text, Fixed(1)]), Fixed(1), Text]),
        ]),
    ];
    IncrementalAlterConfigsRequest, "IncrementalAlterConfigs", SMALL, 1..=1 => Flexible [
        Fixed(4), List(&[Fixed(2), Text, Fixed(1), Text]),
    ];
    AlterPartitionReassignmentsRequest, "AlterPartitionReassignments", LARGE, 0..=0 => Flexible [
        Fixed(6), Text, List(&[Text, List(&[Fixed(6), Text])]),
    ];
    ListPartitionReassignmentsRequest, "ListPartitionReassignments", LARGE, 0..=0 => Flexible [
        Fixed(6), Text, List(&[Text, List(&[Fixed(4), Numbers, Numbers, Numbers])]),
    ];
    DescribeClientQuotasRequest, "DescribeClientQuotas", LARGE, 1..=1 => Flexible [
        Fixed(6), Text, List(&[ENTITY, List(&[Text, Fixed(8)])]),
    ];
    AlterClientQuotasRequest, "AlterClientQuotas", LARGE, 1..=1 => Flexible [Fixed(4), List(&[Fixed(2), Text, ENTITY])];
    DescribeUserScramCredentialsRequest, "DescribeUserScramCredentials", LARGE, 0..=0 => Flexible [
        Fixed(6), Text, List(&[Text, Fixed(2), Text, List(&[Fixed(5)])]),
    ];
    AlterUserScramCredentialsRequest, "AlterUserScramCredentials", SMALL, 0..=0 => Flexible [
        Fixed(4), List(&[Text, Fixed(2), Text]),
    ];
}

/// Bounds memory too: a decoded list item takes over ten times its size on the wire.
const MOST_ITEMS: usize = 500_000;

impl Layout {
    /// Whether `frame`, from its correlation id on, is laid out like this.
    pub fn fits(&self, frame: &[u8]) -> bool {
        let mut walk = Walk { rest: frame, encoding: self.encoding, items_left: MOST_ITEMS };
        walk.structure(&[Fixed(4)]).and_then(|()| walk.structure(self.fields)).is_some()
    }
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
                Numbers => self.skip(length.checked_mul(4)?)?,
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
            (Blob | Numbers | List(_), Encoding::Classic) => self.rest.try_get_i32().ok()?,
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
        assert!(messages::ApiVersionsRequest::LAYOUTS[0].fits(&with_count(1)));
        for count in [2, i32::MAX, -2] {
            assert!(!messages::ApiVersionsRequest::LAYOUTS[0].fits(&with_count(count)), "{count}");
        }
        let endless_list = [0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 0x0f];
        assert!(!messages::DescribeAclsRequest::LAYOUTS[0].fits(&endless_list));
    }
}
