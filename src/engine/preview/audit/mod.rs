//! Who has access: the grants that the services hold, each with the objects that declare it.

mod auditor;
mod declarations;
mod findings;
mod question;

pub(in crate::engine) use self::declarations::{Declarer, declarer};
pub use self::{
    auditor::{Audit, Auditor, Sight},
    declarations::{Declarations, Place},
    findings::{Attribution, Effect, Findings, Row, Standing},
    question::{Question, Reach, Subject},
};
