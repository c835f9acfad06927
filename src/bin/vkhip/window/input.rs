//! What the mouse and the keys mean.

use glam::Vec2;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};

pub enum Action {
    Quit,
    Pause,
    /// In radians.
    Orbit(Vec2),
    /// In notches of a wheel.
    Zoom(f32),
    /// On the scene's unit square.
    Touch {
        from: Option<Vec2>,
        to: Vec2,
    },
}

#[derive(Default)]
pub struct Input {
    pointer: Vec2,
    drag: Drag,
}

#[derive(Default)]
enum Drag {
    #[default]
    None,
    Orbit,
    /// With the point last touched, unless the pointer has left the water since.
    Water(Option<Vec2>),
}

impl Input {
    /// `pick` gives the point of the scene that is under a pixel.
    pub fn read(&mut self, event: &WindowEvent, pick: impl Fn(Vec2) -> Option<Vec2>) -> Option<Action> {
        match event {
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                let point = pick(self.pointer).filter(|_| *button == MouseButton::Left);
                self.drag = point.map_or(Drag::Orbit, |point| Drag::Water(Some(point)));
                point.map(|to| Action::Touch { from: None, to })
            }
            WindowEvent::MouseInput { state: ElementState::Released, .. } | WindowEvent::Focused(false) => {
                self.drag = Drag::None;
                None
            }
            WindowEvent::CursorMoved { position, .. } => {
                let before = std::mem::replace(&mut self.pointer, Vec2::new(position.x as f32, position.y as f32));
                match &mut self.drag {
                    Drag::None => None,
                    Drag::Orbit => Some(Action::Orbit((self.pointer - before) * 0.005)),
                    Drag::Water(last) => {
                        let now = pick(self.pointer);
                        // A mouse may report a thousand times a second. Moves gather until they are worth a kernel.
                        if last.zip(now).is_some_and(|(last, now)| last.distance(now) < 0.008) {
                            return None;
                        }
                        let from = std::mem::replace(last, now)?;
                        now.map(|to| Action::Touch { from: Some(from), to })
                    }
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => Some(Action::Zoom(*lines)),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                Some(Action::Zoom(pixels.y as f32 / 40.0))
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                match event.logical_key.as_ref() {
                    Key::Named(NamedKey::Escape) => Some(Action::Quit),
                    Key::Named(NamedKey::Space) if !event.repeat => Some(Action::Pause),
                    Key::Named(NamedKey::ArrowLeft) => Some(Action::Orbit(Vec2::X * 0.05)),
                    Key::Named(NamedKey::ArrowRight) => Some(Action::Orbit(Vec2::X * -0.05)),
                    Key::Named(NamedKey::ArrowUp) => Some(Action::Orbit(Vec2::Y * 0.05)),
                    Key::Named(NamedKey::ArrowDown) => Some(Action::Orbit(Vec2::Y * -0.05)),
                    Key::Character("+" | "=") => Some(Action::Zoom(1.0)),
                    Key::Character("-") => Some(Action::Zoom(-1.0)),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
