//! Puts a schema's `pattern` into words. One that is too involved for that needs a `title` beside it.

use regex::Regex;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};

use super::words::listed;

type Ranges = &'static [(char, char)];

/// Sets of characters, each with the words for one and for many. The wider come first.
const NAMED: [(Ranges, &str, &str); 13] = [
    (&[('!', '~')], "a visible ASCII character", "visible ASCII characters"),
    (&[('A', 'Z'), ('a', 'z')], "a letter", "letters"),
    (&[('a', 'z')], "a lower-case letter", "lower-case letters"),
    (&[('A', 'Z')], "a capital letter", "capital letters"),
    (&[('0', '9')], "a digit", "digits"),
    (&[('\t', '\r'), (' ', ' ')], "white space", "white space"),
    (&[(' ', ' ')], "a space", "spaces"),
    (&[('-', '-')], "a hyphen", "hyphens"),
    (&[('_', '_')], "an underscore", "underscores"),
    (&[('.', '.')], "a dot", "dots"),
    (&[(',', ',')], "a comma", "commas"),
    (&[(':', ':')], "a colon", "colons"),
    (&[('/', '/')], "a slash", "slashes"),
];
/// A longer list of single characters is no easier to read than the pattern.
const MOST_UNNAMED: usize = 12;

pub struct Pattern {
    regex: Regex,
    tree: Hir,
}

/// From `least` to `most` characters of one set.
#[derive(Clone, Copy)]
struct Run<'a> {
    set: &'a ClassUnicode,
    least: u32,
    most: Option<u32>,
}

impl Pattern {
    pub fn new(pattern: &str) -> Option<Self> {
        Some(Self { regex: Regex::new(pattern).ok()?, tree: regex_syntax::parse(pattern).ok()? })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }

    /// The first character that no match can have, in any place.
    pub fn stray(&self, text: &str) -> Option<char> {
        text.chars().find(|&each| !can_have(&self.tree, each)).filter(|_| self.is_anchored())
    }

    /// What to write. `None` unless the words are exact.
    pub fn in_words(&self) -> Option<String> {
        if !self.is_anchored() {
            let run = Run::of(&self.tree).filter(|run| run.least == 1)?;
            return Some(format!("text that has some {}", many(run.set)?));
        }
        let [_, parts @ .., _] = sequence(&self.tree) else { return None };
        name(parts).or_else(|| {
            let parts: Vec<_> = parts.iter().map(part).collect::<Option<_>>()?;
            (!parts.is_empty()).then(|| parts.join(", then "))
        })
    }

    fn is_anchored(&self) -> bool {
        let is = |part: &Hir, look| *part.kind() == HirKind::Look(look);
        matches!(sequence(&self.tree), [first, .., last] if is(first, Look::Start) && is(last, Look::End))
    }
}

impl<'a> Run<'a> {
    fn of(tree: &'a Hir) -> Option<Self> {
        let (inner, least, most) = match tree.kind() {
            HirKind::Repetition(repeat) => (&*repeat.sub, repeat.min, repeat.max),
            _ => (tree, 1, Some(1)),
        };
        let HirKind::Class(Class::Unicode(set)) = inner.kind() else { return None };
        Some(Self { set, least, most })
    }

    fn in_words(self) -> Option<String> {
        let count = match (self.least, self.most) {
            (1, Some(1)) => return one(self.set),
            (0, None) => "only".into(),
            (1, None) => "one or more".into(),
            (least, None) => format!("at least {least}"),
            (0, Some(most)) => format!("up to {most}"),
            (least, Some(most)) if least == most => most.to_string(),
            (least, Some(most)) => format!("{least} to {most}"),
        };
        Some(format!("{count} {}", many(self.set)?))
    }
}

fn sequence(tree: &Hir) -> &[Hir] {
    match tree.kind() {
        HirKind::Capture(group) => sequence(&group.sub),
        HirKind::Concat(parts) => parts,
        _ => std::slice::from_ref(tree),
    }
}

fn part(tree: &Hir) -> Option<String> {
    match tree.kind() {
        HirKind::Literal(text) => Some(format!("{:?}", str::from_utf8(&text.0).ok()?)),
        _ => Run::of(tree)?.in_words(),
    }
}

/// The usual form of a name: one set of characters, with a narrower one for the first and perhaps the last.
fn name(parts: &[Hir]) -> Option<String> {
    let (first, rest) = parts.split_first()?;
    let optional = match rest.first().map(Hir::kind) {
        Some(HirKind::Repetition(tail)) if rest.len() == 1 && (tail.min, tail.max) == (0, Some(1)) => Some(&tail.sub),
        _ => None,
    };
    let (middle, last) = match optional.map_or(rest, |tail| sequence(tail)) {
        [middle] => (Run::of(middle)?, None),
        [middle, last] => (Run::of(middle)?, Some(last)),
        _ => return None,
    };
    if optional.is_some() && middle.least > 0 {
        return None;
    }
    let end = |tree| {
        let run = Run::of(tree).filter(|run| (run.least, run.most) == (1, Some(1)) && covers(middle.set, run.set))?;
        one(run.set)
    };
    let (first, ends) = (end(first)?, 1 + u32::from(last.is_some()));
    let edges = match last.map(end) {
        None => format!("beginning with {first}"),
        Some(Some(last)) if last == first => format!("beginning and ending with {first}"),
        Some(last) => format!("beginning with {first} and ending with {}", last?),
    };
    let least = if optional.is_some() { 1 } else { middle.least.saturating_add(ends) };
    let whole = Run { set: middle.set, least, most: middle.most.map(|most| most.saturating_add(ends)) };
    Some(format!("{}, {edges}", whole.in_words()?))
}

fn one(set: &ClassUnicode) -> Option<String> {
    match excluded(set) {
        Some(others) => Some(format!("a character other than {}", listed(&names(&others)?.1, "and"))),
        None => Some(listed(&names(set)?.0, "or")),
    }
}

fn many(set: &ClassUnicode) -> Option<String> {
    match excluded(set) {
        Some(others) => Some(format!("characters other than {}", listed(&names(&others)?.1, "and"))),
        None => Some(listed(&names(set)?.1, "and")),
    }
}

/// What a set such as `[^,]` leaves out.
fn excluded(set: &ClassUnicode) -> Option<ClassUnicode> {
    let mut others = set.clone();
    others.negate();
    has(set, char::MAX).then_some(others)
}

/// The parts of a set, in the singular and in the plural.
fn names(set: &ClassUnicode) -> Option<(Vec<String>, Vec<String>)> {
    let (mut rest, mut names) = (set.clone(), Vec::new());
    for (ranges, one, many) in NAMED {
        let named = ClassUnicode::new(ranges.iter().map(|&(from, to)| ClassUnicodeRange::new(from, to)));
        if covers(&rest, &named) {
            rest.difference(&named);
            names.push((one.to_owned(), many.to_owned()));
        }
    }
    let unnamed: Vec<_> = rest.iter().flat_map(|range| range.start()..=range.end()).take(MOST_UNNAMED + 1).collect();
    names.extend(unnamed.iter().map(|each| format!("{:?}", each.to_string())).map(|name| (name.clone(), name)));
    (unnamed.len() <= MOST_UNNAMED && !names.is_empty()).then(|| names.into_iter().unzip())
}

fn covers(set: &ClassUnicode, other: &ClassUnicode) -> bool {
    let mut outside = other.clone();
    outside.difference(set);
    outside.ranges().is_empty()
}

fn has(set: &ClassUnicode, character: char) -> bool {
    set.iter().any(|range| (range.start()..=range.end()).contains(&character))
}

fn can_have(tree: &Hir, character: char) -> bool {
    match tree.kind() {
        HirKind::Literal(text) => String::from_utf8_lossy(&text.0).contains(character),
        HirKind::Class(Class::Unicode(set)) => has(set, character),
        HirKind::Class(Class::Bytes(_)) => true,
        other => other.subs().iter().any(|inner| can_have(inner, character)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_pattern_is_put_into_words() {
        for (pattern, words) in [
            ("^[0-9]{12}$", "12 digits"),
            ("^[^*]*$", r#"only characters other than "*""#),
            ("^[^,[:space:]]+$", "one or more characters other than white space and commas"),
            ("[^[:space:]]", "text that has some characters other than white space"),
            ("^[ -~]+$", "one or more visible ASCII characters and spaces"),
            (
                "^[a-z]+@[a-z.]{2,}$",
                r#"one or more lower-case letters, then "@", then at least 2 lower-case letters and dots"#,
            ),
            ("^[A-Z][A-Z_]{2,9}$", "3 to 10 capital letters and underscores, beginning with a capital letter"),
            ("^[0-9]([0-9.]*[0-9])?$", "one or more digits and dots, beginning and ending with a digit"),
            (
                "^[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?$",
                "1 to 63 lower-case letters, digits and hyphens, beginning with a lower-case letter and ending with \
                 a lower-case letter or a digit",
            ),
            ("^[A-Z][0-9]+$", "a capital letter, then one or more digits"),
        ] {
            assert_eq!(Pattern::new(pattern).unwrap().in_words().as_deref(), Some(words), "{pattern}");
        }
    }

    #[test]
    fn a_pattern_gets_no_words_that_would_be_inexact() {
        for pattern in ["^(ab|cd)$", "^a|b$", "^[a-z]+", "^([a-z]+[.])*$", r"^\p{Ll}+$", "^[a-z]([a-z]+[a-z])?$", "^$"]
        {
            assert_eq!(Pattern::new(pattern).unwrap().in_words(), None, "{pattern}");
        }
    }

    #[test]
    fn only_a_character_that_fits_nowhere_is_stray() {
        for (pattern, text, stray) in
            [("^[a-z][a-z-]*$", "a_b", Some('_')), ("^[a-z][a-z-]*$", "-a", None), ("[a-z]", "1", None)]
        {
            assert_eq!(Pattern::new(pattern).unwrap().stray(text), stray, "{pattern} on {text}");
        }
    }
}
