//! Tells the application which commit it is built from, for `check`'s report.

use std::path::Path;
use std::process::Command;

/// A packager may set `VKHIP_COMMIT`. So may a developer, since otherwise each commit makes the crate build again.
pub fn announce() {
    println!("cargo::rerun-if-env-changed=VKHIP_COMMIT");
    let commit = std::env::var("VKHIP_COMMIT").ok().or_else(of_package).or_else(of_checkout);
    println!("cargo::rustc-env=VKHIP_COMMIT={}", commit.as_deref().unwrap_or("unknown"));
}

/// `cargo package` leaves a note of it.
fn of_package() -> Option<String> {
    let note = std::fs::read_to_string(".cargo_vcs_info.json").ok()?;
    Some(note.split_once("\"sha1\"")?.1.split('"').nth(1)?.to_owned())
}

fn of_checkout() -> Option<String> {
    // Without this, git would answer for whatever repository a copy of the source lies in.
    Path::new(".git").exists().then_some(())?;
    let ask = |arguments: &[&str]| {
        let output = Command::new("git").arg("rev-parse").args(arguments).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    // This log grows whenever HEAD moves.
    if let Some(log) = ask(&["--git-path", "logs/HEAD"]).filter(|log| Path::new(log).exists()) {
        println!("cargo::rerun-if-changed={log}");
    }
    ask(&["HEAD"])
}
