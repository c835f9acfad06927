//! How fast the scene runs, and what sharing memory is worth to it.

use std::collections::VecDeque;

use egui::{Align2, FontId, Label, RichText, Sense, Ui, vec2};
use vkhip::Memory;

use super::choices::Choice;
use super::controls::{Shown, buttons};
use super::style::{HANDOFF, STREAM, TEXT, TRACK, said};
use crate::commands::window::action::Action;
use crate::commands::window::compare::{Way, spell_rate, verdict};
use crate::engine::Timing;

/// How many pictures the frame rate is averaged over.
pub const HISTORY: usize = 30;
const ABOUT: &str = "The matmuls' multiplications and additions, over all the time that the stream works. That includes the \
    kernels between them.";

/// Shows the frame rate and the matmuls' speed. `intervals` are the seconds between the latest pictures.
pub fn figures(ui: &mut Ui, intervals: &VecDeque<f32>, timings: &[Timing]) {
    let rate = intervals.len() as f32 / intervals.iter().sum::<f32>().max(1e-9);
    // An empty `sum` is −0, which would show.
    let operations = timings.iter().fold(0.0, |sum, frame| sum + frame.operations);
    let seconds: f64 = timings.iter().map(|frame| frame.own().times[2] - frame.own().times[1]).sum();
    let speed = match operations / seconds.max(1e-9) {
        speed if speed >= 1e12 => format!("{:.1} TFLOP/s", speed / 1e12),
        speed => format!("{:.1} GFLOP/s", speed / 1e9),
    };
    log::trace!(target: "vkhip::window::overlay", "the matmuls run at {speed}");
    let of_matmuls = if operations > 0.0 { format!(" · matmuls at {speed}") } else { String::new() };
    let figures = RichText::new(spell_rate(rate.into()) + &of_matmuls).size(11.5);
    ui.add(Label::new(figures).truncate()).on_hover_text(ABOUT);
}

/// Shows the "compare" button, and a bar for each memory path that it has timed.
pub fn comparison(ui: &mut Ui, ways: &[Way], shown: Shown, actions: &mut Vec<Action>) {
    let objection = match shown.context.check_memory(Memory::Shared) {
        Err(error) => Some(format!("Not here: {}.", error.cause())),
        Ok(()) => shown.counts_frames.then(|| "Not while --frames is counting.".into()),
    };
    let about =
        "Run this scene flat out for a moment in shared memory, and then with each frame copied through the host.";
    let button =
        Choice { name: "compare".into(), about: about.into(), action: Action::Compare, current: false, objection };
    ui.horizontal(|ui| {
        buttons(ui, &[button], actions);
        let words = match (shown.percent_compared, ways) {
            (Some(percent), _) => format!("timing both ways: {percent}%"),
            (None, [shared, staged]) => verdict(shared, staged),
            _ => "shared memory with copying".into(),
        };
        ui.add(Label::new(RichText::new(said(words)).size(11.5)).truncate());
    });

    let fastest = ways.iter().map(|way| way.frames_a_second).fold(0.0, f64::max);
    for way in ways {
        let (track, _) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::hover());
        let bar = track.with_max_x(track.left() + track.width() * (way.frames_a_second / fastest) as f32);
        let colour = if way.memory == Memory::Shared { STREAM } else { HANDOFF };
        ui.painter().rect_filled(track, 3, TRACK);
        ui.painter().rect_filled(bar, 3, colour.gamma_multiply(0.5));
        ui.painter().text(
            track.left_center() + vec2(4.0, 0.0),
            Align2::LEFT_CENTER,
            way,
            FontId::proportional(11.0),
            TEXT,
        );
    }
}
