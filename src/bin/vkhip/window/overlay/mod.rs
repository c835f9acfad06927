//! The overlay: `controls` on the left, and on the right `timeline`, which shows what interop is doing.

mod controls;
mod timeline;

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Align2, Color32, Rect};
use glam::Vec2;
use winit::event::{ElementState, WindowEvent};
use winit::window::Window;

use super::action::Action;
use crate::Result;
use crate::draw::{Canvas, Gpu};
use crate::engine::Engine;
use crate::machine::Machine;
use controls::Controls;

/// In points.
const WIDTH: f32 = 212.0;
/// How many pictures' times are plotted.
const HISTORY: usize = 120;

pub struct Overlay {
    egui: egui_winit::State,
    /// Made when the overlay is first shown.
    canvas: Option<Canvas>,
    visible: bool,
    controls: Controls,
    /// Where the panels are, in pixels.
    panels: Vec<Rect>,
    intervals: VecDeque<f32>,
    /// Input that is kept for the next picture.
    later: Vec<egui::Event>,
    repaint: bool,
}

/// What the overlay shows, apart from the engine.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub machine: &'a Machine,
    pub gpu: &'a Gpu,
    pub paused: bool,
    pub vsync: bool,
    pub can_skip_vsync: bool,
    /// Since the last picture, if the scene has been running all that while.
    pub elapsed: Option<Duration>,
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
            window,
            Some(window.scale_factor() as f32),
            None,
            Some(4096),
        );
        Self {
            egui,
            canvas: None,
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

    pub fn canvas(&mut self) -> Option<&mut Canvas> {
        self.canvas.as_mut().filter(|_| self.visible)
    }

    pub fn wants_repainting(&self) -> bool {
        self.visible && (self.repaint || !self.later.is_empty())
    }

    /// Shows how a change or a screenshot went, and prints it too.
    pub fn announce(&mut self, result: Result<Option<String>>) {
        let notice = result.map_or_else(|error| Some((format!("error: {error}"), true)), |text| Some((text?, false)));
        notice.iter().for_each(|(text, _)| crate::tell(text));
        (self.controls, self.repaint) = (Controls::with_notice(notice), true);
    }

    /// Hears an event, and says whether it was for the overlay alone. The keys are all the viewer's.
    pub fn take(&mut self, window: &Window, event: &WindowEvent, pointer: Vec2) -> bool {
        let is_key = matches!(event, WindowEvent::KeyboardInput { .. } | WindowEvent::Ime(_));
        // A hidden overlay would save clicks up, but it must still learn of a change of screen.
        if is_key || !self.visible && !matches!(event, WindowEvent::ScaleFactorChanged { .. }) {
            return false;
        }
        self.repaint |= self.egui.on_window_event(window, event).repaint;
        let is_press = matches!(
            event,
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } | WindowEvent::MouseWheel { .. }
        );
        is_press && self.panels.iter().any(|panel| panel.contains(pointer.to_array().into()))
    }

    /// The input up to the next press or release. egui sees one state of the pointer in each picture, so on a slow
    /// device it would miss a quick tap on a slider, or take it for one wherever the pointer went next.
    fn input(&mut self, window: &Window) -> egui::RawInput {
        let mut input = self.egui.take_egui_input(window);
        self.later.append(&mut input.events);
        let button = self.later.iter().position(|event| matches!(event, egui::Event::PointerButton { .. }));
        input.events.extend(self.later.drain(..button.map_or(self.later.len(), |button| button + 1)));
        input
    }

    /// Lays the overlay out for the next picture, and gives what was clicked.
    pub fn run(&mut self, window: &Window, engine: &mut Engine, shown: Shown) -> Result<Vec<Action>> {
        if !self.visible {
            engine.meter = None;
            return Ok(Vec::new());
        }
        self.intervals.extend(shown.elapsed.map(|elapsed| elapsed.as_secs_f32()));
        self.intervals.drain(..self.intervals.len().saturating_sub(HISTORY));
        let timings = engine.meter.get_or_insert_default().timings();

        let (context, mut actions) = (self.egui.egui_ctx().clone(), Vec::new());
        let mut output = context.run_ui(self.input(window), |ui| {
            let left = panel(ui, Align2::LEFT_TOP, |ui| self.controls.show(ui, engine, shown, &mut actions));
            let right =
                panel(ui, Align2::RIGHT_TOP, |ui| timeline::show(ui, &self.intervals, &timings, engine.plan.slots));
            self.panels = vec![left * ui.pixels_per_point(), right * ui.pixels_per_point()];
        });
        self.egui.handle_platform_output(window, std::mem::take(&mut output.platform_output));
        self.repaint = output.viewport_output.values().any(|viewport| viewport.repaint_delay < Duration::from_secs(1));
        let canvas = self.canvas.take().map_or_else(|| Canvas::new(shown.gpu), Ok)?;
        self.canvas.insert(canvas).prepare(&context, output, window.inner_size().into())?;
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
