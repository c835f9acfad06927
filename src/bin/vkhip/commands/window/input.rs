//! What the mouse and the keys mean.

use glam::Vec2;
use vkhip::display::winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use vkhip::display::winit::keyboard::{Key, NamedKey};

use super::action::Action;
use crate::scenes::{self, Touch};

/// For the overlay to list.
pub const KEYS: &[(&str, &str)] = &[
    ("1 to 4", "scene"),
    ("Space", "pause"),
    (".", "single step"),
    ("R", "reset"),
    ("S", "screenshot"),
    ("F", "full screen"),
    ("V", "vsync"),
    ("H", "hide or show the panels"),
    ("Arrows, right drag", "orbit"),
    ("+, -, wheel", "zoom"),
    ("Esc", "leave full screen, or quit"),
];

#[derive(Default)]
pub struct Input {
    pointer: Vec2,
    drag: Drag,
    shift: bool,
}

#[derive(Default)]
enum Drag {
    #[default]
    None,
    Orbit,
    /// With the point last touched, unless the pointer has left the scene since.
    Scene(Option<Vec2>),
}

impl Input {
    /// In pixels.
    pub fn pointer(&self) -> Vec2 {
        self.pointer
    }

    /// `pick` gives the point of the scene that is under a pixel.
    pub fn read(&mut self, event: &WindowEvent, pick: impl Fn(Vec2) -> Option<Vec2>) -> Option<Action> {
        match event {
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                let point = pick(self.pointer).filter(|_| *button == MouseButton::Left);
                self.drag = point.map_or(Drag::Orbit, |point| Drag::Scene(Some(point)));
                point.map(|to| Action::Touch(Touch { from: None, to, shift: self.shift }))
            }
            WindowEvent::MouseInput { state: ElementState::Released, .. } | WindowEvent::Focused(false) => {
                self.drag = Drag::None;
                None
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.shift = modifiers.state().shift_key();
                None
            }
            WindowEvent::DroppedFile(path) => Some(Action::Load(path.clone())),
            WindowEvent::CursorMoved { position, .. } => {
                let before = std::mem::replace(&mut self.pointer, Vec2::new(position.x as f32, position.y as f32));
                match &mut self.drag {
                    Drag::None => None,
                    Drag::Orbit => Some(Action::Orbit((self.pointer - before) * 0.005)),
                    Drag::Scene(last) => {
                        let now = pick(self.pointer);
                        // A mouse may report a thousand times a second. Moves gather until they are worth a kernel.
                        if last.zip(now).is_some_and(|(last, now)| last.distance(now) < 0.008) {
                            return None;
                        }
                        let from = std::mem::replace(last, now)?;
                        now.map(|to| Action::Touch(Touch { from: Some(from), to, shift: self.shift }))
                    }
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => Some(Action::Zoom(*lines)),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                Some(Action::Zoom(pixels.y as f32 / 40.0))
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                match event.logical_key.as_ref() {
                    Key::Named(NamedKey::Escape) if !event.repeat => Some(Action::Escape),
                    Key::Named(NamedKey::Space) if !event.repeat => Some(Action::Pause),
                    Key::Named(NamedKey::ArrowLeft) => Some(Action::Orbit(Vec2::X * 0.05)),
                    Key::Named(NamedKey::ArrowRight) => Some(Action::Orbit(Vec2::X * -0.05)),
                    Key::Named(NamedKey::ArrowUp) => Some(Action::Orbit(Vec2::Y * 0.05)),
                    Key::Named(NamedKey::ArrowDown) => Some(Action::Orbit(Vec2::Y * -0.05)),
                    Key::Character("+" | "=") => Some(Action::Zoom(1.0)),
                    Key::Character("-") => Some(Action::Zoom(-1.0)),
                    Key::Character(".") => Some(Action::Step),
                    Key::Named(NamedKey::F11) if !event.repeat => Some(Action::FullScreen),
                    Key::Character(letter) if !event.repeat => match letter.to_lowercase().as_str() {
                        "r" => Some(Action::Reset),
                        "s" => Some(Action::Screenshot),
                        "f" => Some(Action::FullScreen),
                        "v" => Some(Action::Vsync),
                        "h" => Some(Action::Overlay),
                        digit => scenes::ALL
                            .get(digit.parse::<usize>().ok()?.checked_sub(1)?)
                            .map(|&scene| Action::Scene(scene)),
                    },
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
