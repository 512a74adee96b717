//! What the commands show. Colour and progress appear only on a terminal.

use std::{
    fmt::Display,
    io::{self, Write},
    time::Duration,
};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Error, Result};

pub const ALARM: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();

/// A longer cell sticks out, so that one name cannot widen every row of a table.
const WIDEST_COLUMN: usize = 160;

pub fn print(text: &str) -> Result<()> {
    match anstream::stdout().write_all(text.as_bytes()) {
        // The reader has seen all that it wants, as with `| head`.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error(format!("cannot write: {error}"))),
        _ => Ok(()),
    }
}

pub fn error(message: &impl Display) {
    say(ALARM, "error", message);
}

pub fn warning(message: &impl Display) {
    say(CAUTION, "warning", message);
}

pub fn note(message: &impl Display) {
    say(Style::new(), "note", message);
}

/// A line of a list under a warning.
pub fn detail(text: &str) {
    let _ = writeln!(anstream::stderr(), "  {}", one_line(text));
}

fn say(style: Style, label: &str, message: &impl Display) {
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", one_line(&message.to_string()));
}

/// Whether it could start another line, steer a terminal, hide, or turn the direction of writing.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

/// Escapes whatever is unsafe.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    text.chars().for_each(|c| if is_unsafe(c) { line.extend(c.escape_default()) } else { line.push(c) });
    line
}

/// Columns as kubectl prints them. The cells may hold any text.
pub fn table<const N: usize>(head: [&str; N], rows: &[[String; N]]) -> String {
    let lines =
        || [head.map(str::to_owned)].into_iter().chain(rows.iter().map(|row| row.each_ref().map(|it| one_line(it))));
    let mut widths = [0; N];
    for cells in lines() {
        widths.iter_mut().zip(cells).for_each(|(width, cell)| *width = cell.chars().count().max(*width));
    }
    let padded = |(cell, width): (&String, usize)| format!("{cell:0$}   ", width.min(WIDEST_COLUMN));
    lines().map(|cells| cells.iter().zip(widths).map(padded).collect::<String>().trim_end().to_owned() + "\n").collect()
}

/// A line for each thing that the account may not read.
pub fn out_of_view(things: &[String]) -> String {
    things.iter().map(|thing| format!("{CAUTION}Out of view:{CAUTION:#} {}.\n", one_line(thing))).collect()
}

pub fn progress(doing: &'static str) -> ProgressBar {
    let bar = ProgressBar::new_spinner().with_message(doing).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

pub fn progress_bar(doing: &'static str) -> ProgressBar {
    let (bar, style) = (progress(doing), ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}"));
    bar.set_length(0);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
