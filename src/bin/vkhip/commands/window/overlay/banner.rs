//! What the window shows, in a sentence: who computes, with what, into whose memory, and who draws.

use egui::text::LayoutJob;
use egui::{FontId, Label, RichText, TextFormat, Ui};
use vkhip::hip::Backend;
use vkhip::{Context, Memory};

use super::style::{FAINT, HANDOFF, STREAM, TEXT, VULKAN, WRONG};
use crate::engine::{Runner, summary};

pub const HOW_TO_HIDE: &str = "H hides the panels";

pub fn show(ui: &mut Ui, runner: &Runner, context: &Context) {
    let hip = context.hip().info();
    let computer = match hip.backend {
        Backend::Amd => "HIP",
        Backend::Nvidia => "CUDA, standing in for HIP,",
        _ => "The CPU, standing in for HIP,",
    };
    let (way, place) = match runner.ring().memory() {
        Memory::Shared => (" runs matmuls straight into ", "Vulkan's memory"),
        _ => (" runs matmuls, with ", "a copy through the host"),
    };
    let mut sentence = LayoutJob::default();
    for (words, colour) in
        [(computer, STREAM), (way, TEXT), (place, HANDOFF), (", and ", TEXT), ("Vulkan", VULKAN), (" draws it.", TEXT)]
    {
        sentence.append(words, 0.0, TextFormat::simple(FontId::proportional(12.5), colour));
    }
    ui.add(Label::new(sentence).wrap()).on_hover_ui(|ui| _ = ui.label(summary(runner, context)));

    let detail = match runner.job.sabotage {
        Some(sabotage) => RichText::new(format!("Broken on purpose. {}.", sabotage.about())).color(WRONG),
        None => RichText::new(format!("{} · {}", runner.matmul_name(context), hip.name)).color(FAINT),
    };
    ui.add(Label::new(detail.size(11.0)).truncate());
}
