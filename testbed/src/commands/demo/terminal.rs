//! The shell that the demo types into.

use std::process::Command;

use anyhow::Result;
use testbed::{process::output, repository};

pub fn heading(text: &str) {
    println!("\n== {text}");
}

pub fn shell(command: &str) -> Result<String> {
    output(Command::new("sh").args(["-c", &format!(". target/testbed/env && {command}")]).current_dir(repository()), "")
}

pub fn show(command: &str) -> Result<()> {
    println!("$ {command}");
    shell(command).map(|said| print!("{said}"))
}
