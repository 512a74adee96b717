//! The grants that unresolved references may come to.

use std::{collections::BTreeSet, sync::Arc};

use super::grant;
use crate::{api::Key, engine::grants::Awaited, google::names::fold_member};

/// A binding whose role, or some of whose members, are not known yet.
pub struct OpenBinding {
    /// `None` for a custom role that is not known yet.
    pub role: Option<String>,
    /// Its title, description and expression, as a key has them.
    pub condition: [String; 3],
    /// Those that are known, as a key has them.
    pub members: BTreeSet<String>,
    pub accounts: Accounts,
    /// The role and condition of each binding of the spec whose role is known.
    pub known_bindings: Arc<[Key]>,
}

/// The service accounts that are not known yet.
pub enum Accounts {
    /// It has taken the place of whatever member was there before.
    TheOnlyMember,
    /// The names of their objects. A member that leaves the list need have nothing to do with them.
    Listed(Vec<Arc<str>>),
}

impl OpenBinding {
    /// The role and member of an entry, if it is under this condition and could have this role.
    fn role_and_member(&self, entry: &Key) -> Option<(String, String)> {
        let [role, title, description, expression, member] = <[String; 5]>::try_from(entry.parts()).ok()?;
        let fits = self.role.as_ref().map_or(!role.starts_with("roles/"), |known| *known == role);
        (fits && self.condition == [title, description, expression]).then_some((role, member))
    }

    fn may_stand_for(&self, entry: &Key) -> bool {
        let awaits_account = !matches!(&self.accounts, Accounts::Listed(names) if names.is_empty());
        self.role_and_member(entry)
            .is_some_and(|(_, it)| self.members.contains(&it) || (awaits_account && account_id(&it).is_some()))
    }

    fn may_replace(&self, entry: &Key, dropped: &[&str]) -> bool {
        let Some((role, member)) = self.role_and_member(entry) else { return false };
        let is_awaited = account_id(&member).is_some_and(|id| match &self.accounts {
            Accounts::TheOnlyMember => true,
            Accounts::Listed(names) => names.iter().any(|name| **name == *id),
        });
        let is_dropped_role = self.role.is_none() && dropped.iter().any(|it| grant::role_of(it) == role);
        let [title, description, expression] = &self.condition;
        let is_declared_role = self.role.is_none()
            && self.known_bindings.contains(&grant::binding_key([&role, title, description, expression]));
        let is_dropped_member = dropped.iter().any(|it| fold_member(&grant::member_of(it)) == member);
        !is_dropped_role && !is_declared_role && (self.members.contains(&member) || (is_awaited && !is_dropped_member))
    }
}

fn account_id(member: &str) -> Option<&str> {
    member.strip_prefix("serviceAccount:")?.split_once('@').map(|(id, _)| id)
}

impl Awaited for Vec<OpenBinding> {
    fn may_stand_for(&self, entry: &Key) -> bool {
        self.iter().any(|binding| binding.may_stand_for(entry))
    }

    fn may_replace(&self, entry: &Key, dropped: &[&str]) -> bool {
        self.iter().any(|binding| binding.may_replace(entry, dropped))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CUSTOM: &str = "projects/p/roles/reader";
    const SHOP: &str = "serviceAccount:shop@p.iam.gserviceaccount.com";
    const BANK: &str = "serviceAccount:bank@p.iam.gserviceaccount.com";
    const USER: &str = "user:ann@example.com";

    fn open(role: Option<&str>, accounts: Accounts) -> OpenBinding {
        OpenBinding {
            role: role.map(Into::into),
            condition: Default::default(),
            members: [USER.into()].into(),
            accounts,
            known_bindings: Arc::default(),
        }
    }

    fn entry(role: &str, member: &str) -> Key {
        grant::key([role, "", "", ""], member)
    }

    #[test]
    fn an_unknown_account_may_stand_for_any_account_in_its_binding_and_nothing_else() {
        let open = open(Some("roles/a"), Accounts::Listed(vec!["shop".into()]));
        assert!(open.may_stand_for(&entry("roles/a", BANK)));
        assert!(!open.may_stand_for(&entry("roles/a", "group:all@example.com")));
        assert!(!open.may_stand_for(&entry("roles/b", BANK)));
        assert!(!open.may_stand_for(&grant::key(["roles/a", "title", "", "true"], BANK)));
    }

    #[test]
    fn a_listed_account_replaces_only_the_member_of_its_name() {
        let open = open(Some("roles/a"), Accounts::Listed(vec!["shop".into()]));
        assert!(open.may_replace(&entry("roles/a", SHOP), &[]));
        assert!(!open.may_replace(&entry("roles/a", BANK), &[]));
    }

    #[test]
    fn an_unknown_role_replaces_a_custom_role_for_the_members_that_stay() {
        let open = open(None, Accounts::Listed(Vec::new()));
        assert!(open.may_replace(&entry(CUSTOM, USER), &[]));
        assert!(!open.may_replace(&entry(CUSTOM, SHOP), &[]));
        assert!(!open.may_replace(&entry("roles/a", USER), &[]));
    }

    #[test]
    fn an_unknown_role_does_not_replace_one_that_another_binding_declares() {
        for (known, replaces) in [
            ([CUSTOM, "", "", ""], false),
            ([CUSTOM, "title", "", "true"], true),
            (["projects/p/roles/other", "", "", ""], true),
        ] {
            let known_bindings = [grant::binding_key(known)].into();
            let open = OpenBinding { known_bindings, ..open(None, Accounts::Listed(Vec::new())) };
            assert_eq!(open.may_replace(&entry(CUSTOM, USER), &[]), replaces, "{known:?}");
        }
    }

    #[test]
    fn what_came_from_a_reference_that_was_taken_out_is_never_replaced() {
        let open = open(None, Accounts::TheOnlyMember);
        assert!(open.may_replace(&entry(CUSTOM, SHOP), &[]));
        for dropped in ["projects/p/roles/reader", "projects/p/serviceAccounts/shop@p.iam.gserviceaccount.com"] {
            assert!(
                !open.may_replace(&entry(CUSTOM, SHOP), &[&format!("//iam.googleapis.com/{dropped}")]),
                "{dropped}"
            );
        }
    }
}
