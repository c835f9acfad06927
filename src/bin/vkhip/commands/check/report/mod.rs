//! `--report`: all that a driver's maker needs, and nothing that says who ran it.

mod anonymous;
mod html;
mod markdown;

use std::path::Path;

use super::results::Results;

/// Writes the report: Markdown if the file's extension says so, and otherwise HTML.
pub fn write(path: &Path, results: &Results) -> vkhip::Result<()> {
    let is_markdown = path
        .extension()
        .is_some_and(|ending| ["md", "markdown"].iter().any(|known| ending.eq_ignore_ascii_case(known)));
    let report = if is_markdown { markdown::text(results) } else { html::page(results) };
    vkhip::application::write_file(path, |out| out.write_all(report.as_bytes()))
}
