//! The providers of one family: a task for each keeps it connected, and passes see the result.

mod connection;
mod registry;
mod supervisor;
mod view;

pub use self::{
    supervisor::start,
    view::{Connection, Outage, ProviderView, Providers},
};
