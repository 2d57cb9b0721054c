//! The HTML pages in a real browser: `cargo test --test pages`. They need `chromium` on `PATH`.

#[path = "../command/mod.rs"]
mod command;

mod report;
mod trace;

use std::os::unix::fs::MetadataExt;
use std::process::Command;

/// The document of `page` in `directory` once Chromium has run its scripts. `page` may end in a `#fragment`.
pub fn render_page(directory: &command::TestDirectory, page: &str) -> String {
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    chromium.arg("--window-size=1280,720");
    // Chromium's sandbox does not start for root, who would own the directory.
    if directory.path("").metadata().unwrap().uid() == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", directory.path("profile").display()));
    let output =
        chromium.arg(format!("file://{}", directory.path(page).display())).output().expect("chromium is not on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
