//! Lets objects share the values that nearly all of them have in common, since there may be very many.

use std::{cell::RefCell, collections::VecDeque, sync::Arc};

/// A table of all values would grow with whatever tenants write.
const REMEMBERED: usize = 16;

type Recent<T> = RefCell<VecDeque<Arc<T>>>;

thread_local! {
    static TEXTS: Recent<str> = const { RefCell::new(VecDeque::new()) };
    static LISTS: Recent<[String]> = const { RefCell::new(VecDeque::new()) };
}

pub fn text(text: Arc<str>) -> Arc<str> {
    TEXTS.with_borrow_mut(|recent| among(recent, text))
}

pub fn list(list: Vec<String>) -> Arc<[String]> {
    LISTS.with_borrow_mut(|recent| among(recent, list.into()))
}

fn among<T: PartialEq + ?Sized>(recent: &mut VecDeque<Arc<T>>, value: Arc<T>) -> Arc<T> {
    let value = recent.iter().position(|it| *it == value).and_then(|place| recent.remove(place)).unwrap_or(value);
    recent.push_front(value.clone());
    recent.truncate(REMEMBERED);
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_in_steady_use_is_shared_however_many_others_come_between() {
        let first = text("shop".into());
        for n in 0..10 * REMEMBERED {
            assert_eq!(*text(n.to_string().into()), n.to_string());
            assert!(Arc::ptr_eq(&first, &text("shop".into())));
        }
    }
}
