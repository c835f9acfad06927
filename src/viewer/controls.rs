//! What the pointer and the keys do in a viewer's window.

use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};

use super::view::View;

/// A notch of the wheel zooms by this much, until an element is this many pixels wide.
const NOTCH: f64 = 1.25;
const LARGEST_ELEMENT: f64 = 256.0;

#[derive(Default)]
pub(super) struct Controls {
    /// `None` while the picture fits the window.
    pub view: Option<View>,
    pub pointer: Option<[f64; 2]>,
    is_dragging: bool,
    pub is_paused: bool,
    pub wants_screenshot: bool,
    pub wants_to_close: bool,
}

impl Controls {
    /// `grid` is shown in `area`.
    pub fn handle(&mut self, event: WindowEvent, grid: [u32; 2], area: [u32; 2]) {
        let fitting = View::fitting(grid, area);
        let view = self.view.unwrap_or(fitting);
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                let to = [position.x, position.y];
                if let Some(from) = self.pointer.replace(to).filter(|_| self.is_dragging) {
                    self.view = Some(view.dragged(from, to));
                }
            }
            WindowEvent::CursorLeft { .. } if !self.is_dragging => self.pointer = None,
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } => self.is_dragging = state.is_pressed(),
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(lines),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
                };
                let step = (view.step() / NOTCH.powf(notches)).max(1.0 / LARGEST_ELEMENT);
                self.view = (step < fitting.step()).then(|| view.zoomed(grid, self.pointer.unwrap_or_default(), step));
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state == ElementState::Pressed && !event.repeat =>
            {
                match event.logical_key.as_ref() {
                    Key::Named(NamedKey::Space) => self.is_paused = !self.is_paused,
                    Key::Character("r" | "R") => self.view = None,
                    Key::Character("s" | "S") => self.wants_screenshot = true,
                    Key::Named(NamedKey::Escape) | Key::Character("q" | "Q") => self.wants_to_close = true,
                    _ => {}
                }
            }
            _ => {}
        }
    }
}
