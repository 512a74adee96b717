//! Ranges of IPv4 addresses.

use std::net::Ipv4Addr;

#[derive(Clone, Copy, PartialEq)]
pub struct Cidr {
    first: u32,
    last: u32,
}

impl Cidr {
    /// `None` if it is malformed, or has bits set after its prefix.
    pub fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/').unwrap_or((text, "32"));
        let (first, length) =
            (address.parse::<Ipv4Addr>().ok()?.to_bits(), length.parse().ok().filter(|it| *it <= 32)?);
        let rest = u32::MAX.checked_shr(length).unwrap_or(0);
        (first & rest == 0).then_some(Self { first, last: first | rest })
    }

    pub fn contains(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.contains(other) || other.contains(self)
    }

    /// The first is the network's own, and the second its gateway.
    pub fn addresses(self) -> impl Iterator<Item = String> {
        (self.first..self.last).map(|bits| Ipv4Addr::from_bits(bits).to_string())
    }
}
