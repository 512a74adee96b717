//! The Google emulator on its own: against Terraform's provider, against recordings, and in what it refuses.

mod opentofu;
