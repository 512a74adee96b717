//! The API server as the engine sees it.

mod cache;
mod cluster;
mod document;
mod secrets;

pub use self::{
    cache::{Cache, CacheWriter, Snapshot, by_name},
    cluster::{ApiError, Cluster, ConfigMapWrite, Event, Severity, Source, Watched, Write},
    document::{Column, Document, Metadata, Names, ObjectId, Uid, decode, parse_spec},
    secrets::{SecretData, Secrets, TenantSecrets},
};
