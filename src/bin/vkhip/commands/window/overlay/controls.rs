//! The choices, the scene's sliders and the buttons.

use std::time::Duration;

use egui::{Button, Color32, Response, RichText, Ui};
use vkhip::display::Window;
use vkhip::{Memory, SyncMode};

use crate::commands::window::action::Action;
use crate::commands::window::input::KEYS;
use crate::engine::{Machine, Runner, Sizing};
use crate::scenes::{self, Parameter, Precision};

/// What the overlay shows, apart from the runner.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub machine: &'a Machine,
    pub window: &'a Window,
    pub paused: bool,
    /// Since the last picture, if the scene has been running all that while.
    pub elapsed: Option<Duration>,
}

/// It is made anew after every change.
#[derive(Default)]
pub struct Controls {
    /// How the last change went, and whether that is an error.
    notice: Option<(String, bool)>,
    /// Worked out once, since it asks the driver for its free memory.
    rows: Vec<(&'static str, Vec<Choice>)>,
}

struct Choice {
    name: String,
    action: Action,
    current: bool,
    /// Why this machine cannot do it.
    objection: Option<String>,
}

fn rows(runner: &Runner, Shown { machine, .. }: Shown) -> Vec<(&'static str, Vec<Choice>)> {
    let choice = |name: &dyn ToString, current: bool, action: Action| {
        let possible = match action {
            Action::Sync(sync) => machine.context.check_sync(sync).map_err(Into::into),
            Action::Memory(memory) if memory == Memory::Shared => {
                machine.context.check_memory(memory).map_err(Into::into)
            }
            _ => Sizing::new(&action.applied_to(&runner.job), machine).map(drop),
        };
        let objection = possible.err().filter(|_| !current).map(|error| error.parts().0.to_owned());
        Choice { name: name.to_string(), action, current, objection }
    };
    // The usual values, and whatever the command line gave.
    let with = |usual: &[usize], current: usize| std::collections::BTreeSet::from_iter([usual, &[current]].concat());
    let (Sizing { grid, precision, slots }, ring) = (runner.sizing, runner.ring());
    let sizes: &[_] = if machine.computes_on_cpu() { &[64, 128, 256, 512] } else { &[256, 512, 1024, 2048, 4096] };
    vec![
        ("", scenes::ALL.iter().map(|&x| choice(&x.name, x.name == runner.job.scene.name, Action::Scene(x))).collect()),
        ("size", with(sizes, grid.size).into_iter().map(|x| choice(&x, x == grid.size, Action::Size(x))).collect()),
        ("inputs", Precision::ALL.iter().map(|&x| choice(&x, x == precision, Action::Precision(x))).collect()),
        ("sync", SyncMode::ALL.iter().map(|&x| choice(&x, x == ring.sync(), Action::Sync(x))).collect()),
        ("memory", Memory::ALL.iter().map(|&x| choice(&x, x == ring.memory(), Action::Memory(x))).collect()),
        (
            "slots",
            with(&[1, 2, 3, 4, 8], slots).into_iter().map(|x| choice(&x, x == slots, Action::Slots(x))).collect(),
        ),
    ]
}

impl Controls {
    pub fn with_notice(notice: Option<(String, bool)>) -> Self {
        Self { notice, rows: Vec::new() }
    }

    pub fn show(&mut self, ui: &mut Ui, runner: &Runner, shown: Shown, actions: &mut Vec<Action>) {
        if self.rows.is_empty() {
            self.rows = rows(runner, shown);
        }
        let mut button = |ui: &mut Ui, name: &str, on: bool, objection: Option<&str>, action: &Action| {
            let response = ui.add_enabled(objection.is_none(), Button::selectable(on, name).frame_when_inactive(true));
            if placed(name, response.on_disabled_hover_text(objection.unwrap_or_default())).clicked() {
                actions.push(action.clone());
            }
        };
        ui.label(RichText::new(&shown.machine.context.hip().info().name).strong());
        for (label, choices) in &self.rows {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                if !label.is_empty() {
                    ui.label(RichText::new(*label).small().weak());
                }
                for Choice { name, action, current, objection } in choices {
                    button(ui, name, *current, objection.as_deref(), action);
                }
            });
        }
        if let Some((text, is_error)) = &self.notice {
            ui.colored_label(if *is_error { Color32::LIGHT_RED } else { Color32::LIGHT_GREEN }, text);
        }

        ui.separator();
        ui.horizontal_wrapped(|ui| {
            button(ui, "pause", shown.paused, None, &Action::Pause);
            for (name, action) in [
                ("step", Action::Step),
                ("reset", Action::Reset),
                ("screenshot", Action::Screenshot),
                ("full screen", Action::FullScreen),
            ] {
                button(ui, name, false, None, &action);
            }
            let objection = (!shown.window.can_skip_vsync()).then_some("this display always waits for the screen");
            button(ui, "vsync", shown.window.vsync(), objection, &Action::Vsync);
        });

        ui.separator();
        ui.label(runner.job.scene.hint);
        for parameter in runner.job.scene.parameters {
            let value = ui.horizontal(|ui| control(ui, parameter, runner.job.settings.get(parameter))).inner;
            actions.extend(value.map(|value| Action::Set(parameter, value)));
        }

        placed(
            "keys",
            ui.collapsing("Keys", |ui| {
                egui::Grid::new("keys").show(ui, |ui| {
                    for (key, meaning) in KEYS {
                        ui.strong(*key);
                        ui.label(*meaning);
                        ui.end_row();
                    }
                })
            })
            .header_response,
        );
    }
}

/// A slider, or a row of words. It gives the new value if that was changed.
fn control(ui: &mut Ui, parameter: &Parameter, before: f64) -> Option<f64> {
    let (Parameter { key, about, slider, whole, words, .. }, mut value) = (parameter, before);
    for (index, word) in words.iter().enumerate() {
        placed(word, ui.selectable_value(&mut value, index as f64, *word));
    }
    if words.is_empty() {
        let slider = egui::Slider::new(&mut value, slider.clone())
            .logarithmic(!whole && *slider.start() > 0.0)
            .step_by(if *whole { 1.0 } else { 0.0 })
            .clamping(egui::SliderClamping::Never)
            .show_value(false);
        placed(key, ui.add(slider));
        let plain = value == 0.0 || (0.01..1e4).contains(&value.abs());
        let number = if plain { format!("{}", (value * 100.0).round() / 100.0) } else { format!("{value:.1e}") };
        ui.label(format!("{key} {number}")).on_hover_text(*about);
    } else {
        ui.label(*key).on_hover_text(*about);
    }
    (value != before).then(|| value.clamp(*parameter.range.start(), *parameter.range.end()))
}

/// Logs where a control is, in pixels, for whoever drives the window from outside.
fn placed(name: &str, response: Response) -> Response {
    let centre = response.rect.center() * response.ctx.pixels_per_point();
    log::trace!(target: "vkhip::window::overlay", "control {name:?} is at {:.0} {:.0}", centre.x, centre.y);
    response
}
