//! Import ids, whose parts are joined with `|` although a name may hold one itself.
//!
//! Such an id can be read in several ways, so it is matched against the entries that exist. `\|` is a bar within a
//! part, which leaves only one way.

use super::words::fold;
use crate::engine::{Problem, Result};

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Name(&'a str),
    /// One of Kafka's words, which may be written in any case.
    Word(&'a str),
}

/// What may follow the parts.
#[derive(Clone, Copy, PartialEq)]
pub enum Tail {
    Nothing,
    Password,
}

/// The entry that `id` names, if any. No message repeats the id, since it may hold a password.
pub fn resolve<T, const N: usize>(
    id: &str,
    tail: Tail,
    mut entries: Vec<T>,
    parts: impl Fn(&T) -> [Part<'_>; N],
) -> Result<Option<T>> {
    let (plain, escaped) = (Vec::from_iter(id.split('|').map(str::to_owned)), split_escaped(id));
    // With no escape in it, an id with a tail could as well have a longer name.
    let escaped_tail = if id.contains(r"\|") { tail } else { Tail::Nothing };
    if let Some(place) = entries.iter().position(|entry| spell(&escaped, &parts(entry), escaped_tail)) {
        return Ok(Some(entries.swap_remove(place)));
    }
    entries.retain(|entry| spell(&plain, &Vec::from_iter(parts(entry).into_iter().flat_map(Part::pieces)), tail));
    if entries.len() > 1 {
        let mut ways = Vec::from_iter(entries.iter().map(|entry| format!("--id '{}'", write(&parts(entry)))));
        ways.sort();
        return Err(Problem::invalid(format!(
            r"The id matches {} entries. Write \| for each | within a name: {}.",
            ways.len(),
            ways.join(" or ")
        )));
    }
    Ok(entries.pop())
}

impl<'a> Part<'a> {
    fn text(self) -> &'a str {
        let (Self::Name(text) | Self::Word(text)) = self;
        text
    }

    fn pieces(self) -> impl Iterator<Item = Self> {
        self.text().split('|').map(move |piece| if let Self::Name(_) = self { Self::Name(piece) } else { self })
    }
}

fn spell(given: &[String], parts: &[Part<'_>], tail: Tail) -> bool {
    let is_same = |(given, part): (&String, &Part<'_>)| match part {
        Part::Name(name) => given == name,
        Part::Word(word) => fold(given) == fold(word),
    };
    let has_length = given.len() == parts.len() || (given.len() > parts.len() && tail == Tail::Password);
    has_length && given.iter().zip(parts).all(is_same)
}

/// Backslashes are common in principals, so they escape only in an id that has `\|`, and only a bar or a backslash.
fn split_escaped(id: &str) -> Vec<String> {
    let (mut parts, mut part, mut rest) = (Vec::new(), String::new(), id.chars().peekable());
    let has_escapes = id.contains(r"\|");
    while let Some(next) = rest.next() {
        match next {
            '\\' if has_escapes => part.push(rest.next_if(|it| matches!(it, '|' | '\\')).unwrap_or(next)),
            '|' => parts.push(std::mem::take(&mut part)),
            other => part.push(other),
        }
    }
    parts.push(part);
    parts
}

fn write(parts: &[Part<'_>]) -> String {
    let texts = Vec::from_iter(parts.iter().map(|part| part.text()));
    match texts.iter().any(|text| text.contains('|')) || texts.join("|").contains(r"\|") {
        true => Vec::from_iter(texts.iter().map(|text| text.replace('\\', r"\\").replace('|', r"\|"))).join("|"),
        false => texts.join("|"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parts(entry: &[String; 2]) -> [Part<'_>; 3] {
        [Part::Name(&entry[0]), Part::Word("Read"), Part::Name(&entry[1])]
    }

    fn found(id: &str, tail: Tail, entries: &[[&str; 2]]) -> Result<Option<[String; 2]>> {
        resolve(id, tail, entries.iter().map(|entry| entry.map(str::to_owned)).collect(), parts)
    }

    #[test]
    fn an_id_names_the_one_entry_that_it_can_be_read_as() {
        let entries = [["a", "b"], ["a", "b|c"], ["a|b", "c"], [r"a\,b", "c|d"], [r"d\", "e"]];
        for (id, tail, entry) in [
            ("a|Read|b", Tail::Nothing, Some(["a", "b"])),
            ("a|READ|b|c", Tail::Nothing, Some(["a", "b|c"])),
            ("a|b|Read|c", Tail::Nothing, Some(["a|b", "c"])),
            (r"a\,b|Read|c|d", Tail::Nothing, Some([r"a\,b", "c|d"])),
            (r"a\,b|Read|c\|d", Tail::Nothing, Some([r"a\,b", "c|d"])),
            (r"d\|Read|e", Tail::Nothing, Some([r"d\", "e"])),
            ("a|b|Read|c|pass|word", Tail::Password, Some(["a|b", "c"])),
            ("a|b|Read|c|more", Tail::Nothing, None),
            ("A|Read|b", Tail::Nothing, None),
        ] {
            assert_eq!(found(id, tail, &entries).unwrap(), entry.map(|it| it.map(str::to_owned)), "{id}");
        }
    }

    #[test]
    fn an_id_of_several_entries_is_refused_with_the_way_to_write_each() {
        let problem = found("a|Read|b|Read|c|hunter2", Tail::Password, &[["a", "b|Read|c"], ["a|Read|b", "c"]]);
        let message = problem.unwrap_err().to_string();
        assert!(message.ends_with(r"--id 'a\|Read\|b|Read|c' or --id 'a|Read|b\|Read\|c'."), "{message}");
        assert!(!message.contains("hunter2"));
    }

    proptest! {
        #[test]
        fn the_way_to_write_an_entry_names_that_entry(
            entries in prop::collection::vec([r"(a|\||\\|\|Read\|){1,3}", r"(a|\||\\|\|Read\|){1,3}"], 1..20),
        ) {
            let id = write(&parts(&entries[0]));
            let found = resolve(&id, Tail::Nothing, entries.clone(), parts).unwrap();
            prop_assert_eq!(found.as_ref(), entries.first());
        }
    }
}
