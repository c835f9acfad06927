//! Showing the panels, and passing them their input.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use egui::{Align2, Color32, Rect};
use glam::Vec2;
use vkhip::display::{Button, Frame, Input, Window};

use super::choices::{self, ChoiceRow};
use super::controls::{self, Shown};
use super::layout::{Places, Tab};
use super::painter::Painter;
use super::scenes::Gallery;
use super::speed::{self, HISTORY};
use super::style::{self, CARD_MARGIN, HeldHeight, placed, said};
use super::{banner, chart, timeline};
use crate::commands::window::action::Action;
use crate::commands::window::compare::Way;
use crate::commands::window::scene_state::SceneState;
use crate::draw::Camera;
use crate::engine::{Meter, Runner, Timing};
use crate::scenes::Field;
use crate::terminal::{Failure, tell};

/// How long good news stays up. An error stays until the next change.
const NOTICE_LIFE: Duration = Duration::from_secs(6);

pub struct Overlay {
    egui: egui::Context,
    /// The painter is made when the overlay is first shown.
    painter: Option<Painter>,
    visible: bool,
    gallery: Gallery,
    shows_plumbing: bool,
    /// The held heights of everything above the plumbing section, and of that section's rows.
    heights: [HeldHeight; 2],
    /// What the button "compare" found, until the next change.
    pub comparison: Vec<Way>,
    /// The plumbing's rows, which are rebuilt after every change.
    rows: Vec<ChoiceRow>,
    notice: Option<Notice>,
    /// The tab that is open, in a small window.
    open_tab: Option<Tab>,
    started: Instant,
    /// Where the panels are, in pixels.
    panels: Vec<Rect>,
    intervals: VecDeque<f32>,
    /// Input that is kept for the next picture.
    later: Vec<egui::Event>,
    repaint: bool,
}

/// How the last change went.
struct Notice {
    text: String,
    is_error: bool,
    made: Instant,
}

impl Overlay {
    pub fn new(visible: bool) -> Self {
        let egui = egui::Context::default();
        style::apply(&egui);
        Self {
            gallery: Gallery::new(&egui),
            shows_plumbing: false,
            heights: Default::default(),
            comparison: Vec::new(),
            egui,
            painter: None,
            visible,
            rows: Vec::new(),
            notice: None,
            open_tab: None,
            started: Instant::now(),
            panels: Vec::new(),
            intervals: VecDeque::new(),
            later: Vec::new(),
            repaint: false,
        }
    }

    pub fn toggle(&mut self) {
        self.visible = !self.visible;
    }

    /// Lets the panel shrink, once the user has picked another scene.
    pub fn forget_heights(&mut self) {
        self.heights = Default::default();
    }

    /// Paints what [`run`](Self::run) laid out over what the frame has so far.
    ///
    /// # Safety
    /// As for [`Painter::paint`].
    pub unsafe fn paint(&mut self, frame: &mut Frame) -> vkhip::Result<()> {
        match &mut self.painter {
            // SAFETY: the caller's promise.
            Some(painter) if self.visible => unsafe { painter.paint(frame) },
            _ => Ok(()),
        }
    }

    pub fn wants_repainting(&self) -> bool {
        self.visible && (self.repaint || !self.later.is_empty())
    }

    /// Shows how a change or a screenshot went, and prints it too.
    pub fn announce(&mut self, result: Result<Option<String>, Failure>) {
        let notice = result.map_or_else(|error| Some((format!("error: {error}"), true)), |text| Some((text?, false)));
        notice.iter().for_each(|(text, _)| tell(text));
        self.notice = notice.map(|(text, is_error)| Notice { text, is_error, made: Instant::now() });
        self.rows.clear();
        self.repaint = true;
    }

    /// Queues an input for egui, and returns whether it was for the overlay alone. Keys always go to the demo.
    pub fn take(&mut self, input: &Input, pointer: Vec2, scale: f32) -> bool {
        let modifiers = egui::Modifiers::NONE;
        let in_points = |[x, y]: [f32; 2]| egui::pos2(x / scale, y / scale);
        let button = |pressed| egui::Event::PointerButton {
            pos: in_points(pointer.into()),
            button: egui::PointerButton::Primary,
            pressed,
            modifiers,
        };
        // A hidden overlay would pile clicks up, and act on them when shown.
        if !self.visible {
            return false;
        }
        self.later.extend(match *input {
            Input::PointerMoved(to) => Some(egui::Event::PointerMoved(in_points(to))),
            Input::PointerLeft => Some(egui::Event::PointerGone),
            Input::Pressed(Button::Left) => Some(button(true)),
            Input::Released(Button::Left) => Some(button(false)),
            Input::Wheel(notches) => {
                let (unit, phase) = (egui::MouseWheelUnit::Line, egui::TouchPhase::Move);
                Some(egui::Event::MouseWheel { unit, delta: egui::vec2(0.0, notches), phase, modifiers })
            }
            _ => None,
        });
        let is_on_a_panel = self.panels.iter().any(|panel| panel.contains(pointer.to_array().into()));
        is_on_a_panel && matches!(input, Input::Pressed(_) | Input::Wheel(_))
    }

    /// Returns the queued input up to the next press or release. egui sees one state of the pointer in each picture. Given all the
    /// input on a slow device, it would miss a quick tap on a slider, or place the tap wherever the pointer went next.
    fn input(&mut self, window: &Window) -> egui::RawInput {
        let mut input = egui::RawInput { max_texture_side: Some(4096), ..Default::default() };
        let (scale, [width, height]) = (window.scale(), window.size());
        input.screen_rect =
            Some(Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(width as f32, height as f32) / scale));
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
        input.time = Some(self.started.elapsed().as_secs_f64());
        let button = self.later.iter().position(|event| matches!(event, egui::Event::PointerButton { .. }));
        input.events.extend(self.later.drain(..button.map_or(self.later.len(), |button| button + 1)));
        input
    }

    /// Lays the overlay out for the next picture, and returns the actions that were clicked.
    pub fn run(&mut self, state: &mut SceneState, shown: Shown) -> vkhip::Result<Vec<Action>> {
        let work = &mut state.runner.work;
        if !self.visible {
            (work.meter, work.camera.stage) = (None, Camera::WHOLE_PICTURE);
            return Ok(Vec::new());
        }
        work.meter = Some(work.meter.take().map_or_else(|| Meter::new(shown.context), Ok)?);
        self.intervals.extend(shown.elapsed.map(|elapsed| elapsed.as_secs_f32()));
        self.intervals.drain(..self.intervals.len().saturating_sub(HISTORY));
        self.notice.take_if(|notice| !notice.is_error && notice.made.elapsed() > NOTICE_LIFE);
        if self.rows.is_empty() {
            self.rows = choices::rows(state, shown.context);
        }

        let (context, mut actions) = (self.egui.clone(), Vec::new());
        let output = context.run_ui(self.input(shown.window), |ui| self.show(ui, state, shown, &mut actions));
        self.repaint = output.viewport_output.values().any(|viewport| viewport.repaint_delay < Duration::from_secs(1));
        let painter = self.painter.take().map_or_else(|| Painter::new(shown.context.vulkan()), Ok)?;
        self.painter.insert(painter).prepare(&context, output)?;
        Ok(actions)
    }

    fn show(&mut self, ui: &egui::Ui, state: &mut SceneState, shown: Shown, actions: &mut Vec<Action>) {
        let (window, runner) = (ui.content_rect(), &mut state.runner);
        let layout = Places::new(window, self.open_tab, self.shows_plumbing);
        let share = |corner: egui::Pos2| Vec2::new(corner.x / window.width(), corner.y / window.height());
        runner.work.camera.stage = [share(layout.stage.min), share(layout.stage.max)];

        let (runner, meter) = (&*runner, runner.work.meter.as_ref());
        let timings = meter.map_or(Vec::new(), Meter::timings);
        let panels = [
            layout.tabs.map(|place| card(ui, "tabs", place, |ui| tabs(ui, &mut self.open_tab))),
            layout.controls.map(|place| {
                let contents = |ui: &mut egui::Ui| self.side_panel(ui, runner, &timings, shown, actions);
                card(ui, "controls", place, |ui| _ = egui::ScrollArea::vertical().show(ui, contents))
            }),
            layout.timeline.zip(meter).map(|(place, meter)| {
                card(ui, "timeline", place, |ui| {
                    timeline::show(ui, &timings, runner.sizing.slots, meter.is_calibrated())
                })
            }),
            layout
                .above_the_scene()
                .filter(|_| runner.job.scene.field == Field::Stamp)
                .map(|place| card(ui, "test card", place, |ui| banner::of_the_test_card(ui, runner, shown.context))),
            layout.chart().zip(runner.work.simulation.chart()).map(|(place, chart)| {
                card(ui, "chart", place, |ui| chart::show(ui, chart, &runner.job.settings, runner.sizing.size, actions))
            }),
        ];
        self.panels = panels.into_iter().flatten().map(|panel| panel * ui.pixels_per_point()).collect();
        if let Some(notice) = &self.notice {
            toast(ui, &notice.text, notice.is_error, layout.stage);
        } else if let Some(sabotage) = runner.job.sabotage {
            toast(ui, &said(format!("Broken on purpose. {}.", sabotage.about())), true, layout.stage);
        }
    }

    fn side_panel(
        &mut self,
        ui: &mut egui::Ui,
        runner: &Runner,
        timings: &[Timing],
        shown: Shown,
        actions: &mut Vec<Action>,
    ) {
        let [above_the_plumbing, of_the_rows] = &mut self.heights;
        above_the_plumbing.show(ui, |ui| {
            self.gallery.show(ui, runner.job.scene, actions);
            controls::of_the_scene(ui, runner, shown, actions);
            ui.separator();
            banner::show(ui, runner, shown.context);
            speed::figures(ui, &self.intervals, timings);
            speed::comparison(ui, &self.comparison, shown, actions);
        });
        ui.separator();
        let shows_plumbing = controls::plumbing(ui, &self.rows, of_the_rows, actions);
        if std::mem::replace(&mut self.shows_plumbing, shows_plumbing) != shows_plumbing {
            ui.ctx().request_repaint();
        }
        controls::keys(ui);
    }
}

/// Shows a card that is as wide as `place`, and no taller. Returns the room that it took.
fn card(ui: &egui::Ui, name: &str, place: Rect, contents: impl FnOnce(&mut egui::Ui)) -> Rect {
    let inside = (place.size() - egui::Vec2::splat(2.0 * CARD_MARGIN)).max(egui::Vec2::splat(1.0));
    let area = egui::Area::new(egui::Id::new(name)).fixed_pos(place.min).default_size(place.size()).constrain(false);
    let sized = |ui: &mut egui::Ui| {
        ui.set_width(inside.x);
        ui.set_max_height(inside.y);
        contents(ui);
    };
    area.show(ui, |ui| style::card().show(ui, sized)).response.rect
}

/// What a small window has in place of the panels.
fn tabs(ui: &mut egui::Ui, open: &mut Option<Tab>) {
    ui.horizontal(|ui| {
        for (tab, name) in [(Tab::Controls, "controls"), (Tab::Timeline, "times")] {
            let button = egui::Button::selectable(*open == Some(tab), name).frame_when_inactive(true);
            if placed(name, ui.add(button).on_hover_text("Open or close this panel.")).clicked() {
                *open = Some(tab).filter(|&tab| *open != Some(tab));
                ui.ctx().request_repaint();
            }
        }
        ui.add(egui::Label::new(egui::RichText::new(banner::HOW_TO_HIDE).size(11.0)).truncate());
    });
}

/// A notice floats over the scene, so that it moves no button, and lets clicks through.
fn toast(ui: &egui::Ui, text: &str, is_error: bool, stage: Rect) {
    let place = stage.center_bottom() - egui::vec2(0.0, CARD_MARGIN);
    let area = egui::Area::new(egui::Id::new(text)).pivot(Align2::CENTER_BOTTOM).fixed_pos(place);
    let colour = if is_error { Color32::LIGHT_RED } else { Color32::LIGHT_GREEN };
    area.interactable(false).order(egui::Order::Foreground).show(ui, |ui| {
        ui.set_max_width((stage.width() - 4.0 * CARD_MARGIN).max(1.0));
        style::card().show(ui, |ui| ui.colored_label(colour, text));
    });
}
