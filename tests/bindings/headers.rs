//! What AMD's headers say, by compiling a program that prints it in the words of `facts`.

use std::path::Path;
use std::process::Command;

use crate::facts::Facts;

/// The expression that prints a fact like `ours`, unless the thing is an opaque struct, or a nameless one. That is checked as a
/// field of the one around it.
fn question(key: &str, ours: &str) -> Option<String> {
    if key.contains("__bindgen") || ours.contains("(0, ") {
        return None;
    }
    Some(match key.split_once('.') {
        // bindgen adds the underscore to a Rust keyword.
        Some((record, field)) => format!("FIELD({record}, {})", field.trim_end_matches('_')),
        None if ours.starts_with("size") => format!("RECORD({key})"),
        None if ours.starts_with('(') => format!("SIGNATURE({key})"),
        None => format!("std::to_string({key})"),
    })
}

/// The headers' word on each of `ours`.
pub fn facts(include: &Path, ours: &Facts) -> Facts {
    let line = |(key, fact): (&String, &String)| Some(format!("say(\"{key}\", {});\n", question(key, fact)?));
    let questions: String = ours.iter().filter_map(line).collect();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("questions.inc"), questions).unwrap();
    let program = folder.path().join("program");
    let mut compiler = Command::new("g++");
    compiler.args(["-std=c++17", "-D__HIP_PLATFORM_AMD__", "tests/bindings/headers.cpp", "-I"]).arg(include);
    let compiled = compiler.arg("-I").arg(folder.path()).arg("-o").arg(&program).output().unwrap();
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
    let printed = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    printed.lines().filter_map(|line| line.split_once('\t')).map(|(key, fact)| (key.into(), fact.into())).collect()
}
