//! How much memory a command takes for each object. The figures are measured, and rounded up.

use super::{
    Manifest,
    allowance::{Allowance, Size},
};
use crate::cli::Result;

/// What a command does with the manifests.
#[derive(Clone, Copy)]
pub enum Purpose {
    Check,
    Plan,
}

impl Purpose {
    pub(super) fn allowance(self) -> Allowance {
        match self {
            Self::Check => Allowance::new(),
            Self::Plan => Allowance::to_plan(),
        }
    }

    pub(super) fn pay_for(self, manifest: &Manifest, allowance: &mut Allowance) -> Result<()> {
        let version = manifest.text("/apiVersion");
        let may_be_ours = version.is_empty() || version.to_lowercase().contains("moorline");
        let (size, entries) = (manifest.size(), manifest.entries());
        // No other object is ever unpacked.
        if may_be_ours || manifest.is_core("Secret") || manifest.is_core("Namespace") {
            size.fits_an_object()?;
            entries.fits_an_object()?;
            allowance.make_room_to_unpack(Size { text: size.text + entries.text, ..size })?;
        }
        let to_check = size.bytes(16) + size.text;
        allowance.spend(match self {
            _ if !may_be_ours => 3 * size_of::<Manifest>() + version.len(),
            Self::Check => 768 + to_check,
            Self::Plan => {
                // The first values of a spec are part of what every object takes.
                let for_values = 300 * manifest.spec_size().values.saturating_sub(20);
                2600 + to_check + for_values + 1450 * entries.values.max(1) + 8 * entries.text
            }
        })
    }
}
