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

/// A line of a list under a warning.
pub fn detail(text: &str) {
    let _ = writeln!(anstream::stderr(), "  {}", one_line(text));
}

fn say(style: Style, label: &str, message: &impl Display) {
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", one_line(&message.to_string()));
}

/// Escapes whatever could start another line, steer a terminal, hide, or turn the direction of writing.
pub fn one_line(text: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
    };
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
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
