//! The line that says what is running on what, and what was passed over.

use vkhip::{Context, Link};

use super::{Machine, Runner, Sizing};

pub fn summary(runner: &Runner, context: &Context) -> String {
    let Sizing { size, precision, .. } = runner.sizing;
    let matmul = runner.matmul_name(context);
    let (hip, vulkan) = (context.hip().info(), context.vulkan().info());
    let drawn_by = if context.link() == Link::SameGpu { String::new() } else { format!(", drawn by {}", vulkan.name) };
    let name = runner.job.scene.name;
    let size = runner.job.scene.spell_size(size);
    let memory = runner.ring().memory();
    let sync = runner.ring().sync();
    let lowered = match runner.job.size {
        None if context.draws_on_cpu() => "; grid lowered for a software device",
        None if context.computes_on_cpu() => "; grid lowered for the CPU",
        _ => "",
    };
    let skipped = context.skipped().iter().chain(runner.ring().skipped()).chain(&runner.skipped);
    let remark = runner.work.simulation.remark().map_or(String::new(), |remark| format!("; {remark}"));
    format!(
        "{name} {size} in {precision} on {} ({}){drawn_by}: {matmul}, {memory} memory, {sync} sync{remark}{lowered}{}",
        hip.name,
        hip.backend,
        skipped_note(skipped.map(vkhip::Error::cause))
    )
}

/// Joins reasons of the form `what: why` into the end of a line, with neighbours that share a reason named together.
fn skipped_note<'a>(reasons: impl Iterator<Item = &'a str>) -> String {
    let mut groups: Vec<(String, &str)> = Vec::new();
    for reason in reasons {
        let (what, why) = reason.split_once(": ").unwrap_or(("", reason));
        match groups.last_mut() {
            Some((names, same)) if *same == why => *names += &format!(" and {what}"),
            _ => groups.push((what.to_owned(), why)),
        }
    }
    groups.iter().map(|(what, why)| format!("; skipped {what} ({why})")).collect()
}
