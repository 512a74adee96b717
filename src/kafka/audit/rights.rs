//! The operations that an ACL is about.

use crate::kafka::{
    acl_target::Acl,
    words::{Operation, PermissionType},
};

/// An Allow implies a further operation, and a Deny never does. One that means nothing on the resource is left out,
/// though what it implies still counts.
pub fn operations(acl: &Acl<'_>) -> impl Iterator<Item = Operation> + use<> {
    use Operation::*;
    let own = acl.operation;
    let implied = match own {
        _ if acl.permission_type == PermissionType::Deny => None,
        Read | Write | Delete | Alter => Some(Describe),
        AlterConfigs => Some(DescribeConfigs),
        _ => None,
    };
    let meaningful = acl.resource_type.operations().iter().copied().filter(|it| *it != All);
    meaningful.filter(move |it| own == All || *it == own || Some(*it) == implied)
}
