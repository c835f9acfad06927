//! Laying the two panels out, and passing them their input.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Align2, Color32, Rect};
use glam::Vec2;
use vkhip::display::winit::event::{ElementState, WindowEvent};
use vkhip::display::{Frame, Window};

use super::controls::{Controls, Shown};
use super::painter::Painter;
use super::timeline::{self, HISTORY};
use crate::commands::window::action::Action;
use crate::engine::{Meter, Runner};
use crate::terminal::{Failure, tell};

/// In points.
const WIDTH: f32 = 212.0;

pub struct Overlay {
    egui: egui_winit::State,
    /// Made when the overlay is first shown.
    painter: Option<Painter>,
    visible: bool,
    controls: Controls,
    /// Where the panels are, in pixels.
    panels: Vec<Rect>,
    intervals: VecDeque<f32>,
    /// Input that is kept for the next picture.
    later: Vec<egui::Event>,
    repaint: bool,
}

impl Overlay {
    pub fn new(window: &Window, visible: bool) -> Self {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.global_style_mut(|style| {
            (style.spacing.item_spacing, style.spacing.button_padding) = ([5.0, 3.0].into(), [4.0, 1.0].into());
            (style.spacing.slider_width, style.interaction.selectable_labels) = (84.0, false);
            (style.animation_time, style.interaction.tooltip_delay) = (0.0, 0.1);
            style.visuals.selection.bg_fill = Color32::from_rgb(16, 92, 122);
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
        });
        let egui = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            window.winit(),
            Some(window.winit().scale_factor() as f32),
            None,
            Some(4096),
        );
        Self {
            egui,
            painter: None,
            visible,
            controls: Controls::default(),
            panels: Vec::new(),
            intervals: VecDeque::new(),
            later: Vec::new(),
            repaint: false,
        }
    }

    pub fn toggle(&mut self) {
        self.visible = !self.visible;
    }

    /// Paints what [`run`](Self::run) laid out over what the frame has so far.
    ///
    /// # Safety
    /// As for [`Painter::paint`].
    pub unsafe fn paint(&mut self, frame: &mut Frame) -> vkhip::Result<()> {
        // SAFETY: the caller's promise.
        self.painter.as_mut().filter(|_| self.visible).map_or(Ok(()), |painter| unsafe { painter.paint(frame) })
    }

    pub fn wants_repainting(&self) -> bool {
        self.visible && (self.repaint || !self.later.is_empty())
    }

    /// Shows how a change or a screenshot went, and prints it too.
    pub fn announce(&mut self, result: Result<Option<String>, Failure>) {
        let notice = result.map_or_else(|error| Some((format!("error: {error}"), true)), |text| Some((text?, false)));
        notice.iter().for_each(|(text, _)| tell(text));
        self.controls = Controls::with_notice(notice);
        self.repaint = true;
    }

    /// Hears an event, and says whether it was for the overlay alone. The keys are all the demo's.
    pub fn take(&mut self, window: &Window, event: &WindowEvent, pointer: Vec2) -> bool {
        let is_key = matches!(event, WindowEvent::KeyboardInput { .. } | WindowEvent::Ime(_));
        // A hidden overlay would save clicks up, but it must still learn of a change of screen.
        if is_key || !self.visible && !matches!(event, WindowEvent::ScaleFactorChanged { .. }) {
            return false;
        }
        self.repaint |= self.egui.on_window_event(window.winit(), event).repaint;
        let is_press = matches!(
            event,
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } | WindowEvent::MouseWheel { .. }
        );
        is_press && self.panels.iter().any(|panel| panel.contains(pointer.to_array().into()))
    }

    /// The input up to the next press or release. egui sees one state of the pointer in each picture, so on a slow
    /// device it would miss a quick tap on a slider, or take it for one wherever the pointer went next.
    fn input(&mut self, window: &Window) -> egui::RawInput {
        let mut input = self.egui.take_egui_input(window.winit());
        self.later.append(&mut input.events);
        let button = self.later.iter().position(|event| matches!(event, egui::Event::PointerButton { .. }));
        input.events.extend(self.later.drain(..button.map_or(self.later.len(), |button| button + 1)));
        input
    }

    /// Lays the overlay out for the next picture, and gives what was clicked.
    pub fn run(&mut self, runner: &mut Runner, shown: Shown) -> vkhip::Result<Vec<Action>> {
        let (window, device) = (shown.window, shown.machine.context.vulkan());
        if !self.visible {
            runner.work.meter = None;
            return Ok(Vec::new());
        }
        self.intervals.extend(shown.elapsed.map(|elapsed| elapsed.as_secs_f32()));
        self.intervals.drain(..self.intervals.len().saturating_sub(HISTORY));
        let meter = runner.work.meter.take().map_or_else(|| Meter::new(device), Ok)?;
        let timings = runner.work.meter.insert(meter).timings();

        let (context, mut actions) = (self.egui.egui_ctx().clone(), Vec::new());
        let mut output = context.run_ui(self.input(window), |ui| {
            let left = panel(ui, Align2::LEFT_TOP, |ui| self.controls.show(ui, runner, shown, &mut actions));
            let right =
                panel(ui, Align2::RIGHT_TOP, |ui| timeline::show(ui, &self.intervals, &timings, runner.sizing.slots));
            self.panels = vec![left * ui.pixels_per_point(), right * ui.pixels_per_point()];
        });
        self.egui.handle_platform_output(window.winit(), std::mem::take(&mut output.platform_output));
        self.repaint = output.viewport_output.values().any(|viewport| viewport.repaint_delay < Duration::from_secs(1));
        let painter = self.painter.take().map_or_else(|| Painter::new(device), Ok)?;
        self.painter.insert(painter).prepare(&context, output)?;
        Ok(actions)
    }
}

/// A dark card in a corner, which scrolls if the window is too low for it.
fn panel(ui: &egui::Ui, corner: Align2, contents: impl FnOnce(&mut egui::Ui)) -> Rect {
    let frame =
        egui::Frame::new().fill(Color32::from_rgba_unmultiplied(12, 15, 22, 232)).corner_radius(6).inner_margin(8);
    let height = (ui.content_rect().height() - 32.0).max(20.0);
    let area =
        egui::Area::new(egui::Id::new(corner)).anchor(corner, corner.to_sign() * -8.0).default_size([WIDTH, height]);
    let card = |ui: &mut egui::Ui| {
        ui.set_width(WIDTH);
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, contents);
    };
    area.show(ui, |ui| frame.show(ui, card)).response.rect
}
