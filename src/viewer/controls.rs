//! What the pointer and the keys do in a viewer's window.

use super::overrides::StyleOverrides;
use super::shown::Shown;
use super::view::View;
use crate::display::{Button, Input, Key};

/// The zoom factor for one notch of the wheel.
const NOTCH: f64 = 1.25;

#[derive(Default)]
pub(super) struct Controls {
    /// `None` while the picture fits the window.
    pub view: Option<View>,
    pub overrides: StyleOverrides,
    pub pointer: Option<[f64; 2]>,
    pub buttons: Vec<Button>,
    /// Whether the left button is left to the program and does not pan. Set once the program has asked about the pointer.
    pub leaves_the_left_button: bool,
    /// A message about the last action, shown until the pointer moves.
    pub message: Option<String>,
    pub is_paused: bool,
    pub wants_screenshot: bool,
    pub wants_to_close: bool,
}

impl Controls {
    /// Acts on one input event. `area` is the size of the part of the window that displays `shown`.
    pub fn handle(&mut self, input: &Input, shown: Option<&Shown>, area: [u32; 2]) {
        if let Some(shown) = shown {
            self.change_the_picture(input, shown, area);
        }
        match *input {
            Input::PointerMoved(to) => (self.pointer, self.message) = (Some(to.map(f64::from)), None),
            Input::PointerLeft if self.buttons.is_empty() => self.pointer = None,
            Input::Pressed(button) if !self.buttons.contains(&button) => self.buttons.push(button),
            Input::Released(button) => self.buttons.retain(|&held| held != button),
            Input::Unfocused => self.buttons.clear(),
            Input::Key(Key::Character(' ')) => self.is_paused = !self.is_paused,
            Input::Key(Key::Character('r')) => self.view = None,
            Input::Key(Key::Character('s')) => self.wants_screenshot = true,
            Input::Key(Key::Character('q') | Key::Escape) => self.wants_to_close = true,
            _ => {}
        }
    }

    fn change_the_picture(&mut self, input: &Input, shown: &Shown, area: [u32; 2]) {
        let fitting = shown.fitting(area);
        let view = self.view.unwrap_or(fitting);
        let pans =
            |&button: &Button| button == Button::Middle || button == Button::Left && !self.leaves_the_left_button;
        match (input, self.pointer) {
            (Input::PointerMoved(to), Some(from)) if self.buttons.iter().any(pans) => {
                self.view = Some(view.dragged(from, to.map(f64::from)));
            }
            (&Input::Wheel(notches), pointer) => {
                let (_, pixel) = shown.locate(pointer.unwrap_or_default(), area);
                let zoomed = view.zoomed(shown.largest().size(), pixel, NOTCH.powf(notches.into()));
                self.view = zoomed.is_closer_than(&fitting).then_some(zoomed);
            }
            (&(Input::Key(key) | Input::KeyRepeated(key @ (Key::Left | Key::Right))), _) => {
                self.message = self.overrides.press(key, shown);
            }
            _ => {}
        }
    }
}
