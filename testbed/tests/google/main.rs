//! The Google emulator on its own: against Terraform's provider, against recordings, and in what it refuses.

mod contents;
mod opentofu;
mod operations;
mod recordings;
mod refusals;
mod rewrites;
mod strict;
mod support;
