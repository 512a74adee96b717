//! A plan as text, Markdown or JSON.

use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style};
use clap::ValueEnum;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::{
    api::Difference,
    cli::terminal::{self, ALARM, CAUTION, one_line},
    engine::preview::{Item, Preview, Verb},
};

/// GitHub takes comments of up to 65,536 characters.
const LONGEST_COMMENT: usize = 60_000;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Markdown,
    Json,
}

struct Line {
    /// What a `diff` block colours it by.
    sign: char,
    text: String,
}

/// One preview for each target that has anything to show, in the order of references and then of names.
pub fn sorted(previews: Vec<Preview>) -> Vec<Preview> {
    let mut by_target = BTreeMap::<_, (usize, Vec<_>)>::new();
    for Preview { target, items, round } in previews.into_iter().filter(|preview| !preview.items.is_empty()) {
        let (last_round, all) = by_target.entry(target).or_default();
        *last_round = round.max(*last_round);
        all.extend(items);
    }
    let mut sorted =
        Vec::from_iter(by_target.into_iter().map(|(target, (round, items))| Preview { target, items, round }));
    sorted.sort_by_key(|preview| preview.round);
    sorted
}

impl Format {
    pub fn render(self, previews: &[Preview], out_of_view: &[String]) -> String {
        match self {
            Self::Text => {
                let styled = |Line { sign, text }: Line| {
                    let style = match sign {
                        '-' | '!' => ALARM,
                        '+' => AnsiColor::Green.on_default(),
                        '~' => CAUTION,
                        '@' => return format!("{0}{text}{0:#}\n", Style::new().bold()),
                        _ => Style::new(),
                    };
                    format!("  {style}{sign} {text}{style:#}\n")
                };
                let targets =
                    previews.iter().map(|preview| lines(preview).into_iter().map(styled).collect::<String>() + "\n");
                targets.collect::<String>()
                    + &terminal::out_of_view(out_of_view)
                    + &summary(previews, out_of_view)
                    + "\n"
            }
            Self::Markdown => markdown(previews, out_of_view),
            Self::Json => json_page(previews, out_of_view),
        }
    }
}

/// Keys are in alphabetical order. Items become `Value`s one at a time, as all at once would double the memory.
fn json_page(previews: &[Preview], out_of_view: &[String]) -> String {
    #[derive(Serialize)]
    struct Page<'a> {
        #[serde(rename = "outOfView", skip_serializing_if = "<[_]>::is_empty")]
        out_of_view: &'a [String],
        summary: Value,
        targets: Vec<Target<'a>>,
    }

    #[derive(Serialize)]
    struct Target<'a> {
        #[serde(serialize_with = "one_at_a_time")]
        items: &'a [Item],
        target: Option<&'a str>,
    }

    fn one_at_a_time<S: Serializer>(items: &[Item], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(items.iter().map(|item| json!(item)))
    }

    let targets = previews.iter().map(|it| Target { items: &it.items, target: it.target.as_deref() }).collect();
    serde_json::to_string_pretty(&Page { out_of_view, summary: json!(counts(previews)), targets }).unwrap_or_default()
        + "\n"
}

/// Users' text appears only inside a code block, never at the start of a line, and cannot hold its fence.
fn markdown(previews: &[Preview], out_of_view: &[String]) -> String {
    let unseen = out_of_view.iter().map(|thing| Line { sign: '?', text: format!("Out of view: {}.", one_line(thing)) });
    let all: Vec<_> = unseen.chain(previews.iter().flat_map(lines)).collect();
    let mut page = format!("**Moorline:** {}\n", summary(previews, out_of_view));
    let (mut room, mut shown) = (LONGEST_COMMENT, vec![false; all.len()]);
    // If it does not all fit, what destroys goes in first.
    for signs in ["-!?", "@", "+~= "] {
        for (place, line) in all.iter().enumerate().filter(|(_, line)| signs.contains(line.sign)) {
            shown[place] = room.checked_sub(line.text.len() + 3).inspect(|left| room = *left).is_some();
        }
    }
    let visible = all.iter().zip(&shown).filter(|(_, shown)| **shown).map(|(line, _)| line);
    let block: String = visible.map(|Line { sign, text }| format!("{sign} {text}\n")).collect();
    if !block.is_empty() {
        let longest_run = block.split(|c| c != '`').map(str::len).max().unwrap_or_default();
        page += &format!("\n{0}diff\n{block}{0}\n", "`".repeat(longest_run.max(2) + 1));
    }
    match shown.iter().filter(|shown| !**shown).count() {
        0 => page,
        left_out => format!("{page}\n{left_out} more lines do not fit here. `moorline plan` prints them all.\n"),
    }
}

fn lines(Preview { target, items, .. }: &Preview) -> Vec<Line> {
    let mut lines = vec![Line { sign: '@', text: one_line(target.as_deref().unwrap_or("(no target)")) }];
    for item in items {
        let sign = match item.action {
            _ if item.destructive => '-',
            Verb::Grant | Verb::Create => '+',
            Verb::Update | Verb::Wait => '~',
            Verb::Refuse => '!',
            Verb::Unknown => '?',
            _ => '=',
        };
        lines.push(Line { sign, text: one_line(&headline(item, target.as_deref())) });
        for (difference, text) in item.differences.iter().zip(Difference::lines(&item.differences)) {
            let sign = if item.destructive && difference.desired.is_none() { '-' } else { ' ' };
            lines.push(Line { sign, text: format!("         {}", one_line(&text)) });
        }
    }
    lines
}

fn headline(item: &Item, target: Option<&str>) -> String {
    let verb = format!("{:?}", item.action);
    let verb = if item.destructive { verb.to_uppercase() } else { verb.to_lowercase() };
    let within = target.and_then(|target| item.subject.strip_prefix(target)?.strip_prefix('/'));
    let subject = match &item.field {
        Some(field) if Some(item.subject.as_str()) == target => field.clone(),
        Some(field) => format!("{}: {field}", within.unwrap_or(&item.subject)),
        None => within.unwrap_or(&item.subject).to_owned(),
    };
    let reason = item.reason.as_ref().map(|reason| format!("{reason}: ")).unwrap_or_default();
    // On the same line, so that a comment that is cut short cannot keep the line and lose its doubt.
    let unless =
        if item.unless.is_empty() { String::new() } else { format!("  (unless {})", item.unless.join(", or ")) };
    format!("{verb:<6} {reason}{subject}  [{}]{unless}", item.objects.join(", "))
}

fn counts(previews: &[Preview]) -> BTreeMap<Verb, usize> {
    let mut counts = BTreeMap::new();
    previews.iter().flat_map(|preview| &preview.items).for_each(|item| *counts.entry(item.action).or_default() += 1);
    counts
}

fn summary(previews: &[Preview], out_of_view: &[String]) -> String {
    let part = |(verb, count): (Verb, usize)| match verb {
        Verb::Keep | Verb::Leave | Verb::Note => None,
        Verb::Refuse => Some(format!("{count} refused")),
        Verb::Wait => Some(format!("{count} waiting")),
        Verb::Unknown => Some(format!("{count} that could not be read")),
        _ => Some(format!("{count} to {verb:?}").to_lowercase()),
    };
    let reserve = if out_of_view.is_empty() { "" } else { ", as far as this account can see" };
    match counts(previews).into_iter().filter_map(part).collect::<Vec<_>>().join(", ").as_str() {
        "" => format!("No changes{reserve}."),
        parts => format!("Plan: {parts}{reserve}."),
    }
}
