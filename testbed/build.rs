//! Lets the replay of recordings run by itself where its data is at hand, and be reported as ignored elsewhere.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(google_data)");
    println!("cargo::rerun-if-env-changed=MOORLINE_GOOGLE_DATA");
    if std::env::var_os("MOORLINE_GOOGLE_DATA").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=google_data");
    }
}
