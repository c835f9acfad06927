//! The report as one page, with the pictures in it.

use std::fmt::Write;

use super::anonymous::Anonymous;
use crate::commands::check::results::{Results, Section};

const STYLE: &str = "
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.05rem; margin-top: 2rem; }
table { border-collapse: collapse; width: 100%; }
td { padding: .25rem .6rem; border-top: 1px solid #8884; vertical-align: top; white-space: nowrap; }
td:last-child { white-space: normal; overflow-wrap: anywhere; width: 100%; }
figure { display: inline-block; margin: .4rem .4rem 0 0; color: #888; font-size: .85rem; }
img { width: 216px; display: block; }
th { text-align: left; font-weight: normal; color: #888; padding: .1rem .6rem; white-space: nowrap; vertical-align: top; }
th + td { border: 0; padding-block: .1rem; } table { margin-bottom: .8rem; }
.pass { color: #1a9850; } .FAIL { color: #e0342c; font-weight: bold; } .unsupported { color: #888; }";

pub fn page(results: &Results) -> String {
    let anonymous = Anonymous::new();
    let text = |text: &str| escape(&anonymous.hide(text));
    let facts_table = |facts: &[(String, String)]| {
        let rows: String =
            facts.iter().map(|(name, value)| format!("<tr><th>{}<td>{}\n", escape(name), text(value))).collect();
        format!("<table>\n{rows}</table>\n")
    };

    let verdict = if results.passed { "pass" } else { "FAIL" };
    let mut page = format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport content=\"width=device-width\">\n\
         <title>vkhip check: {verdict}</title>\n<style>{STYLE}</style>\n\
         <h1>vkhip check: <span class={verdict}>{verdict}</span></h1>\n<p>{}<br><b>{}</b>\n{}",
        results.summary,
        text(&results.advice),
        facts_table(&results.facts()),
    );
    for Section { heading, facts, rows } in &results.sections() {
        let _ = writeln!(page, "<h2>{}</h2>\n{}<table>", text(heading), facts_table(facts));
        for row in rows {
            let (word, case) = (row.outcome.status.word(), escape(&row.case));
            let _ = write!(page, "<tr><td class={word}>{word}<td>{case}<td><div>{}</div>", text(&row.outcome.detail));
            if let Some(command) = &row.repeat {
                let _ = write!(page, "<div>To repeat it: <code>{}</code></div>", text(command));
            }
            for (picture, caption) in row.pictures.iter().zip(["expected", "actual", "difference × 8"]) {
                let image = format!("<img alt=\"{caption}\" src=\"data:image/png;base64,{}\">", escape(picture));
                let _ = write!(page, "<figure>{image}<figcaption>{caption}</figcaption></figure>");
            }
            page += "\n";
        }
        page += "</table>\n";
    }
    page
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
