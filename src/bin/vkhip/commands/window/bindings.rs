//! What the mouse and the keys mean.

use glam::{Vec2, Vec3};
use vkhip::display::{Button, Input, Key};

use super::action::Action;
use crate::draw::Ray;
use crate::scenes::{self, Gesture, Touch};

/// A press that moves more pixels than this is a drag, and no click.
const SLACK: f32 = 4.0;

/// Each key and its meaning, for the overlay to list.
pub const KEYS: &[(&str, &str)] = &[
    ("1 to 5", "scene"),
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
pub struct InputReader {
    pointer: Vec2,
    drag: Drag,
    shift: bool,
}

#[derive(Default)]
enum Drag {
    #[default]
    None,
    Orbit,
    /// A press at this pixel, which has not yet moved far enough to be a drag.
    Click(Vec2),
    /// A drag on the unit square. Holds the point last touched, unless the pointer has since left the scene.
    Scene(Option<Vec2>),
    /// A drag in the unit cube. Holds the point last stirred, unless the pointer has since left the cube.
    Stir(Option<Vec3>),
}

impl InputReader {
    /// The pointer's position, in pixels.
    pub fn pointer(&self) -> Vec2 {
        self.pointer
    }

    /// Returns the action that an input asks for, if any. `ray_through` gives the camera's ray through a pixel.
    pub fn read(&mut self, input: &Input, gesture: Gesture, ray_through: impl Fn(Vec2) -> Ray) -> Option<Action> {
        let pick = |pixel| ray_through(pixel).on_square();
        match *input {
            Input::Pressed(Button::Left) if gesture == Gesture::Shot => self.drag = Drag::Click(self.pointer),
            Input::Pressed(button) => {
                let point = pick(self.pointer).filter(|_| button == Button::Left);
                self.drag = if point.is_some() { Drag::Scene(point) } else { Drag::Orbit };
                return point.map(|to| Action::Touch(Touch { from: None, to, shift: self.shift }));
            }
            Input::Released(_) => {
                if let Drag::Click(pixel) = std::mem::take(&mut self.drag) {
                    return Some(Action::Shoot(ray_through(pixel)));
                }
            }
            Input::Unfocused => self.drag = Drag::None,
            Input::Modifiers(modifiers) => self.shift = modifiers.shift,
            Input::Dropped(ref path) => return Some(Action::Load(path.clone())),
            Input::PointerMoved(to) => return self.move_to(to.into(), ray_through),
            Input::Wheel(notches) => return Some(Action::Zoom(notches)),
            Input::Key(key) => return repeating(key).or_else(|| once(key)),
            Input::KeyRepeated(key) => return repeating(key),
            _ => {}
        }
        None
    }

    fn move_to(&mut self, pointer: Vec2, ray_through: impl Fn(Vec2) -> Ray) -> Option<Action> {
        let before = std::mem::replace(&mut self.pointer, pointer);
        match &mut self.drag {
            Drag::None => None,
            Drag::Click(pressed) if pressed.distance(pointer) <= SLACK => None,
            &mut Drag::Click(pressed) => {
                let Some(from) = ray_through(pressed).in_cube() else {
                    self.drag = Drag::Orbit;
                    return Some(Action::Orbit((pointer - pressed) * 0.005));
                };
                let to = ray_through(pointer).in_cube();
                self.drag = Drag::Stir(to);
                Some(Action::Stir { from, to: to?, is_first: true })
            }
            Drag::Stir(last) => {
                let to = ray_through(pointer).in_cube();
                Some(Action::Stir { from: std::mem::replace(last, to)?, to: to?, is_first: false })
            }
            Drag::Orbit => Some(Action::Orbit((pointer - before) * 0.005)),
            Drag::Scene(last) => {
                let now = ray_through(pointer).on_square();
                // A mouse may report a thousand times a second. Small moves accumulate until they are worth a kernel launch.
                if last.zip(now).is_some_and(|(last, now)| last.distance(now) < 0.008) {
                    return None;
                }
                let from = std::mem::replace(last, now)?;
                Some(Action::Touch(Touch { from: Some(from), to: now?, shift: self.shift }))
            }
        }
    }
}

/// The keys that go on acting while they are held.
fn repeating(key: Key) -> Option<Action> {
    Some(match key {
        Key::Left => Action::Orbit(Vec2::X * 0.05),
        Key::Right => Action::Orbit(Vec2::X * -0.05),
        Key::Up => Action::Orbit(Vec2::Y * 0.05),
        Key::Down => Action::Orbit(Vec2::Y * -0.05),
        Key::Character('+' | '=') => Action::Zoom(1.0),
        Key::Character('-') => Action::Zoom(-1.0),
        Key::Character('.') => Action::Step,
        _ => return None,
    })
}

fn once(key: Key) -> Option<Action> {
    Some(match key {
        Key::Escape => Action::Escape,
        Key::Character(' ') => Action::Pause,
        Key::Character('r') => Action::Reset,
        Key::Character('s') => Action::Screenshot,
        Key::Character('f') | Key::F11 => Action::FullScreen,
        Key::Character('v') => Action::Vsync,
        Key::Character('h') => Action::Overlay,
        Key::Character(digit @ '1'..='9') => Action::Scene(scenes::ALL.get(digit as usize - '1' as usize)?),
        _ => return None,
    })
}
