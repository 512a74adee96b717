//! The rows of an audit as a table, as JSON or as CSV. Names come from anyone, so none may steer what shows them.

use std::fmt::Write;

use clap::ValueEnum;
use jiff::Timestamp;

use crate::{
    cli::{
        Error, Result,
        terminal::{self, is_unsafe, one_line},
    },
    engine::preview::audit::{Attribution, Effect, Row, Standing},
};

const MOST_OBJECTS_SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
}

impl Format {
    pub fn render(self, rows: &[Row]) -> Result<String> {
        let rendered = match self {
            Self::Table => Ok(table(rows)),
            Self::Json => json(rows),
            Self::Csv => csv(rows),
        };
        rendered.map_err(|error| Error(format!("cannot write the rows: {error}")))
    }
}

type Rendered = std::result::Result<String, Box<dyn std::error::Error>>;

/// A heading, and how to fill its cells.
type Column = (&'static str, fn(&Row) -> String);

const TABLE: [Column; 7] = [
    ("PRINCIPAL", |row| row.principal.clone()),
    ("RIGHT", right),
    ("SET ON", place),
    ("DECLARED BY", |row| declarers(&row.attribution)),
    ("SINCE", |row| time(row.attribution.since, "-")),
    ("UNTIL", |row| time(row.attribution.until, "-")),
    ("NOTES", notes),
];

/// Named as the fields in JSON are.
const CSV: [Column; 15] = [
    ("principal", |row| row.principal.clone()),
    ("right", |row| row.right.to_string()),
    ("effect", |row| format!("{:?}", row.effect)),
    ("allows", |row| row.allows.join(", ")),
    ("setOn", |row| row.set_on.clone()),
    ("source", |row| row.source.to_string()),
    ("inherited", |row| row.inherited.to_string()),
    ("condition", |row| row.condition.clone().unwrap_or_default()),
    ("denials", |row| row.denials.join(", ")),
    ("state", |row| format!("{:?}", row.attribution.state)),
    ("declaredBy", |row| row.attribution.declared_by.join(", ")),
    ("recordedBy", |row| row.attribution.recorded_by.join(", ")),
    ("since", |row| time(row.attribution.since, "")),
    ("until", |row| time(row.attribution.until, "")),
    ("error", |row| row.error.clone().unwrap_or_default()),
];

fn table(rows: &[Row]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let cells: Vec<_> = rows.iter().map(|row| TABLE.map(|(_, cell)| cell(row))).collect();
    terminal::table(TABLE.map(|(heading, _)| heading), &cells) + "\n"
}

fn right(row: &Row) -> String {
    match row.effect {
        Effect::Deny => format!("Deny {}", row.right),
        Effect::Overridden => format!("{} (denied)", row.right),
        Effect::Allow | Effect::Unknown => row.right.to_string(),
    }
}

fn place(row: &Row) -> String {
    if row.set_on == *row.source { row.set_on.clone() } else { format!("{} in {}", row.set_on, row.source) }
}

fn declarers(attribution: &Attribution) -> String {
    match attribution.state {
        Standing::Declared => some_of(&attribution.declared_by),
        Standing::Undeclared => "undeclared".into(),
        Standing::UndeclaredInView => "none in view".into(),
        Standing::BuiltIn => "built in".into(),
        Standing::Unread => "?".into(),
    }
}

fn some_of<T: std::borrow::Borrow<str>>(objects: &[T]) -> String {
    match objects.split_at_checked(MOST_OBJECTS_SHOWN) {
        Some((shown, more)) if !more.is_empty() => format!("{} and {} more", shown.join(", "), more.len()),
        _ => objects.join(", "),
    }
}

fn notes(row: &Row) -> String {
    let others: Vec<_> = row.allows.iter().filter(|it| **it != row.right).map(|it| &**it).collect();
    let recorders = &row.attribution.recorded_by;
    let notes = [
        row.error.as_ref().map(|_| "could not be read".into()),
        row.inherited.then(|| "inherited".into()),
        (!others.is_empty()).then(|| format!("allows {}", others.join(", "))),
        (row.effect == Effect::Allow && row.allows.is_empty()).then(|| "means nothing here".into()),
        row.condition.as_ref().map(|condition| format!("only if {condition}")),
        (!row.denials.is_empty()).then(|| format!("limited by {}", row.denials.join(", "))),
        (!recorders.is_empty()).then(|| format!("on the record of {}", some_of(recorders))),
    ];
    Vec::from_iter(notes.into_iter().flatten()).join("; ")
}

fn time(time: Option<Timestamp>, none: &str) -> String {
    time.map_or_else(|| none.into(), |time| time.to_string())
}

/// One row a line. JSON itself escapes only the first 32 control characters.
fn json(rows: &[Row]) -> Rendered {
    let mut text = String::from("[");
    for (place, row) in rows.iter().enumerate() {
        text.push_str(if place == 0 { "\n" } else { ",\n" });
        let row = serde_json::to_string(row)?;
        let mut rest = row.as_str();
        while let Some((at, found)) = rest.char_indices().find(|(_, it)| is_unsafe(*it)) {
            write!(text, "{}\\u{:04x}", &rest[..at], u32::from(found))?;
            rest = &rest[at + found.len_utf8()..];
        }
        text.push_str(rest);
    }
    Ok(text + "\n]\n")
}

fn csv(rows: &[Row]) -> Rendered {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(CSV.map(|(heading, _)| heading))?;
    rows.iter().try_for_each(|row| writer.write_record(CSV.map(|(_, cell)| as_text(&cell(row)))))?;
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A spreadsheet would run a cell that begins like a formula. Some trim it first, some take the wide forms too, and in
/// many countries they begin a new cell after a semicolon.
fn as_text(cell: &str) -> String {
    let is_formula = |part: &str| part.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    one_line(cell).split_inclusive(';').flat_map(|part| [if is_formula(part) { "'" } else { "" }, part]).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn row(text: &str) -> [Row; 1] {
        let attribution =
            Attribution { declared_by: vec![text.into()], recorded_by: vec![text.into()], ..Attribution::default() };
        let row = Row::new(text, text.to_owned(), text.into(), text.into(), attribution);
        [Row { condition: Some(text.into()), denials: vec![text.into()], error: Some(text.into()), ..row }]
    }

    #[test]
    fn a_cell_that_begins_like_a_formula_stays_text() {
        for (cell, written) in [
            ("=1+1", "'=1+1"),
            ("+1", "'+1"),
            ("User:x;=1+1;", "User:x;'=1+1;"),
            ("-1", "'-1"),
            ("@SUM(A1)", "'@SUM(A1)"),
            (" =1", "' =1"),
            ("\t=1", "\\t=1"),
            ("a,=1", "a,=1"),
            ("a\",=1", "a\",=1"),
        ] {
            let text = Format::Csv.render(&row(cell)).unwrap();
            let record = csv::Reader::from_reader(text.as_bytes()).records().next().unwrap().unwrap();
            assert_eq!(record.iter().filter(|it| *it == written).count(), 10, "{cell:?} in {text}");
        }
    }

    #[test]
    fn no_format_lets_a_control_character_through_and_json_loses_none() {
        let name = "a\x1b[2J\r\n\x07\x7f\u{9b}\u{202e}b";
        for format in Format::value_variants() {
            let text = format.render(&row(name)).unwrap();
            assert!(!text.chars().any(|it| it != '\n' && is_unsafe(it)), "{text:?}");
        }
        let rows: Value = serde_json::from_str(&Format::Json.render(&row(name)).unwrap()).unwrap();
        assert_eq!(rows[0]["principal"], name);
    }

    #[test]
    fn csv_has_the_fields_of_json() {
        let mut headings = CSV.map(|(heading, _)| heading);
        headings.sort_unstable();
        let fields = serde_json::json!(row("")[0]);
        let mut fields: Vec<_> = fields.as_object().unwrap().keys().collect();
        fields.sort_unstable();
        assert_eq!(fields, headings);
    }
}
