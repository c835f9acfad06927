//! The scene's sliders, the buttons, and what is folded away below them.

use std::time::Duration;

use egui::{Align, Align2, FontId, RichText, Sense, Ui, vec2};
use vkhip::Context;
use vkhip::display::Window;

use super::banner::HOW_TO_HIDE;
use super::choices::{Choice, ChoiceRow};
use super::style::{FAINT, HeldHeight, placed, said};
use crate::commands::window::action::Action;
use crate::commands::window::bindings::KEYS;
use crate::engine::Runner;
use crate::scenes::{Parameter, Role};

/// The widths of the columns of labels, in points.
const LABELS: f32 = 44.0;
const PARAMETER_LABELS: f32 = 68.0;

/// What the overlay shows, apart from the runner.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub context: &'a Context,
    pub window: &'a Window,
    pub paused: bool,
    /// Whether the run ends after `--frames`.
    pub counts_frames: bool,
    /// How far "compare" has got, while it runs.
    pub percent_compared: Option<usize>,
    /// The time since the last picture, if the scene has been running all that while.
    pub elapsed: Option<Duration>,
}

pub fn of_the_scene(ui: &mut Ui, runner: &Runner, shown: Shown, actions: &mut Vec<Action>) {
    let job = &runner.job;
    ui.label(RichText::new(job.scene.hint).size(11.5));
    for parameter in job.scene.parameters.iter().filter(|parameter| parameter.role != Role::Loading) {
        let here = parameter.on_grid(&job.settings, runner.sizing.size);
        let before = job.settings.get(&here);
        let contents = |ui: &mut Ui| control(ui, &here, before);
        // A row of word buttons may wrap onto several lines.
        let row = if here.words.is_empty() { ui.horizontal(contents) } else { ui.horizontal_top(contents) };
        match row.inner {
            Some(value) if value != before => actions.push(Action::Set(parameter, value)),
            Some(_) if parameter.role == Role::InitialCondition => actions.push(Action::Replay),
            _ => {}
        }
    }
    if let Some(remark) = runner.work.simulation.remark() {
        ui.label(RichText::new(said(format!("With these settings, {remark}."))).size(11.0).color(FAINT));
    }
    ui.horizontal_wrapped(|ui| buttons(ui, &commands(shown), actions));
}

/// Shows the folding "Plumbing" section, and returns whether it is unfolded.
pub fn plumbing(ui: &mut Ui, rows: &[ChoiceRow], height: &mut HeldHeight, actions: &mut Vec<Action>) -> bool {
    let all_rows = |ui: &mut Ui| {
        for ChoiceRow { label: text, choices } in rows {
            ui.horizontal_top(|ui| {
                label(ui, text, LABELS);
                ui.horizontal_wrapped(|ui| buttons(ui, choices, actions));
            });
        }
    };
    let fold = ui.collapsing("Plumbing", |ui| height.show(ui, all_rows));
    if placed("plumbing", fold.header_response).clicked() {
        ui.scroll_to_cursor(None);
    }
    fold.body_returned.is_some()
}

pub fn keys(ui: &mut Ui) {
    let keys = ui.collapsing(format!("Keys ({HOW_TO_HIDE})"), |ui| {
        egui::Grid::new("keys").show(ui, |ui| {
            for (key, meaning) in KEYS {
                ui.label(RichText::new(*key).size(11.0));
                ui.label(RichText::new(*meaning).size(11.0).color(FAINT));
                ui.end_row();
            }
        })
    });
    placed("keys", keys.header_response);
}

fn commands(Shown { window, paused, .. }: Shown) -> [Choice; 6] {
    let command = |name: &str, action, current, about: &str| Choice {
        name: name.into(),
        about: about.into(),
        action,
        current,
        objection: None,
    };
    let objection = (!window.can_skip_vsync()).then(|| "This display always waits for the screen.".into());
    [
        command("pause", Action::Pause, paused, "Stop the simulation, or let it go on (Space)."),
        command("step", Action::Step, false, "Pause, and simulate one frame (.)."),
        command("reset", Action::Reset, false, "Start again, with the sliders and the camera as they opened (R)."),
        command("screenshot", Action::Screenshot, false, "Save the scene, without the panels, in this folder (S)."),
        command("full screen", Action::FullScreen, false, "Fill the screen, or leave it (F)."),
        Choice {
            objection,
            ..command("vsync", Action::Vsync, window.vsync(), "Keep to the screen's rate, or draw flat out (V).")
        },
    ]
}

/// Faint text in a column of its own, so that it is not taken for a choice.
fn label(ui: &mut Ui, text: &str, width: f32) -> egui::Response {
    let (room, response) = ui.allocate_exact_size(vec2(width, ui.spacing().interact_size.y), Sense::hover());
    ui.painter().text(room.left_center(), Align2::LEFT_CENTER, text, FontId::proportional(11.0), FAINT);
    response
}

fn button(name: &str, is_on: bool) -> egui::Button<'_> {
    egui::Button::selectable(is_on, RichText::new(name).size(11.5))
        .frame_when_inactive(true)
        .wrap_mode(egui::TextWrapMode::Extend)
}

pub fn buttons(ui: &mut Ui, choices: &[Choice], actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
    for Choice { name, about, action, current, objection } in choices {
        let response = ui.add_enabled(objection.is_none(), button(name, *current)).on_hover_text(about);
        let response = response.on_disabled_hover_text(objection.as_deref().unwrap_or_default());
        if placed(name, response).clicked() {
            actions.push(action.clone());
        }
    }
}

/// Shows a slider, a checkbox or a row of words. Returns the value if it was changed, or if its word was clicked.
fn control(ui: &mut Ui, parameter: &Parameter, before: f64) -> Option<f64> {
    let Parameter { key, about, slider, whole, words, range, .. } = parameter;
    let mut value = before;
    let mut is_clicked = false;
    label(ui, key, PARAMETER_LABELS).on_hover_text(*about);
    if !words.is_empty() {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
            for (index, word) in words.iter().enumerate() {
                if placed(word, ui.add(button(word, value == index as f64)).on_hover_text(*about)).clicked() {
                    value = index as f64;
                    is_clicked = true;
                }
            }
        });
    } else if *whole && *range == (0.0..=1.0) {
        let mut is_on = value > 0.0;
        placed(key, ui.checkbox(&mut is_on, "").on_hover_text(*about));
        value = is_on.into();
    } else {
        let slider = egui::Slider::new(&mut value, slider.clone())
            .logarithmic(!whole && *slider.start() > 0.0)
            .step_by(if *whole { 1.0 } else { 0.0 })
            .clamping(egui::SliderClamping::Never)
            .show_value(false);
        placed(key, ui.add(slider).on_hover_text(*about));
        let plain = value == 0.0 || (0.01..1e4).contains(&value.abs());
        let scale = if value.abs() < 0.1 { 1000.0 } else { 100.0 };
        let number = if plain { format!("{}", (value * scale).round() / scale) } else { format!("{value:.1e}") };
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| ui.label(RichText::new(number).size(11.5)));
    }
    (is_clicked || value != before).then(|| value.clamp(*range.start(), *range.end()))
}
