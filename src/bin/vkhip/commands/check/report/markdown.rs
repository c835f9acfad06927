//! The report as text to paste into an issue.
//!
//! All that a driver or the user wrote is inside one block of code, on lines that start with our own text. So none of it can
//! end the block, or become a link or a mention.

use super::anonymous::Anonymous;
use crate::commands::check::results::{Results, Section};
use crate::commands::check::row::plain;

pub fn text(results: &Results) -> String {
    let fact = |(name, value): &(String, String)| format!("{name:<20} {value}");
    let mut lines = vec![format!("{:<20} {}", "verdict", results.advice)];
    lines.extend(results.facts().iter().map(fact));
    for Section { heading, facts, rows } in &results.sections() {
        lines.extend([String::new(), heading.clone()]);
        lines.extend(facts.iter().map(|line| format!("   {}", fact(line))));
        for row in rows {
            lines.push(format!("   {}", row.line()));
            lines.extend(row.repeat.iter().map(|command| format!("   {:<12} {command}", "  to repeat:")));
        }
    }
    let anonymous = Anonymous::new();
    let block: String = lines.iter().map(|line| plain(&anonymous.hide(line)) + "\n").collect();
    let verdict = if results.passed { "pass" } else { "FAIL" };
    format!("**vkhip check: {verdict}.** {}\n\n```text\n{block}```\n", results.summary)
}
