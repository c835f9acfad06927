//! What the window shows, in a sentence: who computes, with what, into whose memory, and who draws.

use egui::text::LayoutJob;
use egui::{FontId, Label, RichText, TextFormat, Ui};
use vkhip::hip::Backend;
use vkhip::{Context, Link, Memory};

use super::style::{FAINT, HANDOFF, STREAM, TEXT, VULKAN, said};
use crate::engine::{Machine, Runner, summary};
use crate::terminal::advice;

pub const HOW_TO_HIDE: &str = "H hides the panels";

pub fn show(ui: &mut Ui, runner: &Runner, context: &Context) {
    let width = ui.available_width();
    let laid_out = |memory| ui.painter().layout_job(sentence(runner, context, memory, width));
    let shown = laid_out(runner.ring().memory());
    // There is room for either wording, so that changing the memory moves no button.
    let most_height = Memory::ALL.iter().map(|&memory| laid_out(memory).size().y).fold(0.0, f32::max);
    let spare = most_height - shown.size().y;
    said(shown.text().into());
    ui.label(shown).on_hover_ui(|ui| _ = ui.label(summary(runner, context)));
    ui.add_space(spare);

    let detail = format!("{} · {}", runner.matmul_name(context), context.hip().info().name);
    ui.add(Label::new(RichText::new(detail).color(FAINT).size(11.0)).truncate());
    for note in gpus_passed_over(context) {
        ui.label(RichText::new(said(note)).color(HANDOFF).size(11.0));
    }
    if let Some(gain) = gain_from_a_library(runner, context) {
        ui.label(RichText::new(said(gain)).color(FAINT).size(11.0));
    }
}

fn sentence(runner: &Runner, context: &Context, memory: Memory, width: f32) -> LayoutJob {
    let computer = match context.hip().info().backend {
        Backend::Amd => "HIP",
        Backend::Nvidia => "CUDA, standing in for HIP,",
        _ => "The CPU, standing in for HIP,",
    };
    let multiplies = runner.work.simulation.multiplies();
    let (way, place) = match memory {
        Memory::Shared if !multiplies => (" fills ", "Vulkan's memory"),
        _ if !multiplies => (" fills its own memory, with ", "a copy through the host"),
        Memory::Shared if runner.job.scene.matmuls_fill_the_slot => (" runs matmuls straight into ", "Vulkan's memory"),
        Memory::Shared => (" runs matmuls, a kernel writes the result into ", "Vulkan's memory"),
        _ => (" runs matmuls, with ", "a copy through the host"),
    };
    let mut sentence = LayoutJob::default();
    for (words, colour) in
        [(computer, STREAM), (way, TEXT), (place, HANDOFF), (", and ", TEXT), ("Vulkan", VULKAN), (" draws it.", TEXT)]
    {
        sentence.append(words, 0.0, TextFormat::simple(FontId::proportional(12.5), colour));
    }
    sentence.wrap.max_width = width;
    sentence
}

/// What the test card is a test of, so that a photo of the screen is a report.
pub fn of_the_test_card(ui: &mut Ui, runner: &Runner, context: &Context) {
    let hip = context.hip().info();
    let vulkan = context.vulkan().info();
    let ring = runner.ring();
    let version = env!("CARGO_PKG_VERSION");
    for (words, colour) in [
        (format!("Written by {} on {} ({})", runner.matmul_name(context), hip.name, hip.runtime), STREAM),
        (format!("Read by Vulkan on {} ({})", vulkan.name, vulkan.driver), VULKAN),
        (format!("{} memory, {} sync, {} slots · vkhip {version}", ring.memory(), ring.sync(), ring.slots()), HANDOFF),
    ] {
        ui.label(RichText::new(said(words)).color(colour).size(13.5));
    }
}

/// Each GPU or back end that was passed over, with the reason and the cure.
fn gpus_passed_over(context: &Context) -> Vec<String> {
    let in_words = |error: &vkhip::Error| format!("Passed over {}. To use it, {}.", error.cause(), advice(error));
    let mut notes = Vec::from_iter(context.skipped().iter().map(in_words));
    // A back end does not know the name of a card that it cannot reach, but Vulkan may.
    if context.computes_on_cpu() && !context.draws_on_cpu() && context.link() != Link::SameGpu {
        let why = if notes.is_empty() { ": no back end that was asked for computes on it" } else { "" };
        notes.insert(0, format!("{} only draws{why}.", context.vulkan().info().name));
    }
    notes
}

/// What a matmul library would gain, if none is installed.
fn gain_from_a_library(runner: &Runner, context: &Context) -> Option<String> {
    let is_missing = |error: &vkhip::Error| error.kind() == vkhip::ErrorKind::MissingLibrary;
    let error = context.hip().matmul_library().err().filter(is_missing)?;
    let name = error.cause().split(" (").next().unwrap_or_default();
    let gain = "With it, a card that has matrix units multiplies several times as fast";
    runner.work.simulation.multiplies().then(|| format!("{name}. {gain}: {}.", advice(&error)))
}
