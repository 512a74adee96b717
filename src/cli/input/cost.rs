//! How much memory it takes to check an object. The figures are measured, and rounded up.
//!
//! The dry run of `plan` is not charged. It grows with the objects of the cluster too, and a plan that prunes cannot be
//! split into smaller ones.

use super::{
    Manifest,
    allowance::{Allowance, Size},
};
use crate::cli::Result;

pub(super) fn pay_for(manifest: &Manifest, allowance: &mut Allowance) -> Result<()> {
    let version = manifest.text("/apiVersion");
    let may_be_ours = version.is_empty() || version.to_lowercase().contains("moorline");
    let (size, entries) = (manifest.size(), manifest.entries());
    // No other object is ever unpacked.
    if may_be_ours || manifest.is_core("Secret") || manifest.is_core("Namespace") {
        size.fits_an_object()?;
        entries.fits_an_object()?;
        allowance.make_room_to_unpack(Size { text: size.text + entries.text, ..size })?;
    }
    allowance.spend(match may_be_ours {
        true => 768 + size.bytes(16) + size.text,
        false => 3 * size_of::<Manifest>() + version.len(),
    })
}
