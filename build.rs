//! Lists the descriptors, and lets the contract tests run by themselves where their data is at hand.

use std::{env, fs, io, path::Path};

const DESCRIPTORS: &str = "catalogue/descriptors";

fn main() -> io::Result<()> {
    println!("cargo::rustc-check-cfg=cfg(google_data)");
    println!("cargo::rerun-if-env-changed=MOORLINE_GOOGLE_DATA");
    if env::var_os("MOORLINE_GOOGLE_DATA").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=google_data");
    }

    println!("cargo::rerun-if-changed={DESCRIPTORS}");
    let mut files = fs::read_dir(DESCRIPTORS)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    let included = files.iter().map(|file| {
        format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{DESCRIPTORS}/{}\")),", file.display())
    });
    let folder = env::var_os("OUT_DIR").unwrap_or_default();
    fs::write(Path::new(&folder).join("descriptors.rs"), format!("[{}]", included.collect::<String>()))
}
