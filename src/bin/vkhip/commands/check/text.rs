//! The results as lines for a terminal.

use super::answers::{Answer, Answers};
use super::results::Results;
use super::row::{Row, plain};
use super::topic::Topic;

/// Formats an answer as one line, plus one for any advice. `said` collects the causes and advice so far, so that none is repeated.
pub fn answer(topic: Topic, Answer { answer, cause, help }: &Answer, said: &mut Vec<String>) -> String {
    let mut is_new = |words: &String| {
        said.push(words.clone());
        !said[..said.len() - 1].contains(words)
    };
    let mut lines =
        format!("   {topic:<11} {answer:<11} {}", if is_new(cause) { plain(cause) } else { "as above".into() });
    if let Some(help) = help.as_ref().filter(|help| is_new(help)) {
        lines += &format!("\n   {:<23} help: {}", "", plain(help));
    }
    lines
}

pub fn answers(topics: &[Topic], answers: &Answers) -> String {
    let mut said = Vec::new();
    Vec::from_iter(topics.iter().map(|topic| answer(*topic, &answers[topic], &mut said))).join("\n")
}

/// The failures, or if `verbose` every row.
pub fn rows<'a>(rows: impl IntoIterator<Item = &'a Row>, verbose: bool) -> Vec<String> {
    rows.into_iter().filter(|row| verbose || row.failed()).map(|row| format!("   {}", row.line())).collect()
}

/// What follows the last device.
pub fn ending(results: &Results, verbose: bool) -> String {
    let mut lines = Vec::new();
    for gpu in &results.unusable_gpus {
        lines.extend([plain(&format!("-  {}", gpu.name)), answers(&Topic::ALL, &gpu.answers)]);
    }
    // With nothing to test, the back ends' reasons are all that there is to say.
    let has_no_section = results.devices.is_empty() && results.unusable_gpus.is_empty();
    let of_the_machine = rows(results.cases.iter().filter(|row| row.device.is_none()), verbose || has_no_section);
    if !of_the_machine.is_empty() {
        lines.push("The machine".into());
        lines.extend(of_the_machine);
    }
    let complaints = &results.environment.loader;
    let shown = if verbose { complaints.len() } else { complaints.len().min(3) };
    lines.extend(complaints[..shown].iter().map(|complaint| format!("The Vulkan loader says: {}", plain(complaint))));
    let hint = if verbose { "" } else { "; --verbose lists them" };
    lines.extend([String::new(), format!("{}{hint}", results.summary), plain(&results.advice)]);
    lines.join("\n")
}
