//! The files and commands on a guide's page.

use regex::Regex;

#[derive(Debug, PartialEq)]
pub enum Step {
    /// A `yaml` block, named by a comment on its first line.
    File { name: String, text: String },
    /// From an `sh` block, or from a `console` block with the output that is shown under it.
    Command { line: String, shown: String },
}

/// Fails on a block that no test could run.
pub fn steps(page: &str) -> Result<Vec<Step>, String> {
    let (mut steps, mut lines) = (Vec::new(), page.lines());
    while let Some(line) = lines.next() {
        let Some(language) = ["```", "~~~"].iter().find_map(|fence| line.trim_start().strip_prefix(fence)) else {
            continue;
        };
        let block: Vec<_> = lines.by_ref().take_while(|line| line.trim() != "```").collect();
        match language {
            "yaml" => steps.push(file(&block)?),
            "sh" => steps.extend(commands(&block, "")?),
            "console" => steps.extend(commands(&block, "$ ")?),
            _ => return Err(format!("no test can run a block of {language:?}; use yaml, sh or console")),
        }
    }
    Ok(steps)
}

fn file(block: &[&str]) -> Result<Step, String> {
    let name = block.first().and_then(|line| line.strip_prefix("# ")).filter(|name| name.ends_with(".yaml"));
    let name = name.ok_or_else(|| format!("begin this block with a line such as `# topic.yaml`: {block:?}"))?;
    Ok(Step::File { name: name.into(), text: block.join("\n") + "\n" })
}

fn commands(block: &[&str], prompt: &str) -> Result<Vec<Step>, String> {
    let mut commands = Vec::<(String, String)>::new();
    for text in block.iter().filter(|text| !text.trim().is_empty()) {
        match (commands.last_mut(), text.strip_prefix(prompt)) {
            (Some((line, _)), _) if line.ends_with('\\') => *line += &format!("\n{text}"),
            (_, Some(line)) => commands.push((line.into(), String::new())),
            (Some((_, shown)), None) => *shown += &format!("{text}\n"),
            (None, None) => return Err(format!("no command gives this output: {text}")),
        }
    }
    Ok(commands.into_iter().map(|(line, shown)| Step::Command { line, shown }).collect())
}

/// Spacing does not count. In `shown`, `...` stands for any text, and an age such as `6s` for any age.
pub fn shows(shown: &str, output: &str) -> bool {
    let is_age = |word: &str| word.strip_suffix('s').is_some_and(|number| number.parse::<u8>().is_ok());
    let pattern = |word: &str| if is_age(word) { r"\d+[ms](\d+s)?".into() } else { regex::escape(word) };
    let part = |text: &str| Vec::from_iter(text.split_whitespace().map(pattern)).join(" ");
    let whole = Vec::from_iter(shown.split("...").map(part)).join(".*");
    Regex::new(&format!("^{whole}$")).unwrap().is_match(&Vec::from_iter(output.split_whitespace()).join(" "))
}

#[test]
fn a_page_gives_its_files_and_commands_in_order() {
    let page = "Text.\n```yaml\n# a.yaml\nb: c\n```\n```console\n$ one \\\n  more\nsaid\n$ two\n```\n```sh\nthree\n```";
    let command = |line: &str, shown: &str| Step::Command { line: line.into(), shown: shown.into() };
    let file = Step::File { name: "a.yaml".into(), text: "# a.yaml\nb: c\n".into() };
    assert_eq!(
        steps(page).unwrap(),
        [file, command("one \\\n  more", "said\n"), command("two", ""), command("three", "")]
    );
}

#[test]
fn a_block_that_cannot_be_run_is_refused() {
    for page in ["```\nls\n```", "```json\n{}\n```", "```yaml\na: b\n```", "```console\nsaid\n```", "  ~~~\nls\n~~~"] {
        assert!(steps(page).is_err(), "{page}");
    }
}

#[test]
fn the_output_has_to_be_what_the_page_shows() {
    for (shown, output, is_same) in [
        ("a  b\n", "a b", true),
        ("a 6s", "a 1m12s", true),
        ("a\n...\nd", "a\nb\nc\nd", true),
        ("a ... b", "a b", true),
        ("a. ... c", "a. b c", true),
        ("until 20...Z", "until 2030-01-01T00:00:00Z", true),
        ("a", "a b", false),
        ("a.c", "abc", false),
        ("8h", "9h", false),
    ] {
        assert_eq!(shows(shown, output), is_same, "{shown:?} and {output:?}");
    }
}
