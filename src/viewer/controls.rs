//! What the pointer and the keys do in a viewer's window.

use super::view::View;
use crate::display::{Button, Input, Key};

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
    pub fn handle(&mut self, input: Input, grid: [u32; 2], area: [u32; 2]) {
        let fitting = View::fitting(grid, area);
        let view = self.view.unwrap_or(fitting);
        match input {
            Input::PointerMoved(to) => {
                let to = to.map(f64::from);
                if let Some(from) = self.pointer.replace(to).filter(|_| self.is_dragging) {
                    self.view = Some(view.dragged(from, to));
                }
            }
            Input::PointerLeft if !self.is_dragging => self.pointer = None,
            Input::Pressed(Button::Left) => self.is_dragging = true,
            Input::Released(Button::Left) | Input::Unfocused => self.is_dragging = false,
            Input::Wheel(notches) => {
                let step = (view.step() / NOTCH.powf(notches.into())).max(1.0 / LARGEST_ELEMENT);
                self.view = (step < fitting.step()).then(|| view.zoomed(grid, self.pointer.unwrap_or_default(), step));
            }
            Input::Key(Key::Character(' ')) => self.is_paused = !self.is_paused,
            Input::Key(Key::Character('r')) => self.view = None,
            Input::Key(Key::Character('s')) => self.wants_screenshot = true,
            Input::Key(Key::Character('q') | Key::Escape) => self.wants_to_close = true,
            _ => {}
        }
    }
}
