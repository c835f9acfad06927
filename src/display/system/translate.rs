//! Translates winit's events into our own.

use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key as Typed, NamedKey, PhysicalKey};

use crate::display::{Button, Input, Key, Modifiers};

/// How many pixels of a touchpad's scrolling count as one notch of a wheel.
const PIXELS_A_NOTCH: f32 = 40.0;

pub fn translate(event: WindowEvent) -> Vec<Input> {
    match event {
        // Ignore synthetic presses, which report keys that were already down when the window got the focus.
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
            let press = if event.repeat { Input::KeyRepeated } else { Input::Key };
            let typed = event.text.iter().flat_map(|text| text.chars()).filter(|typed| !typed.is_control());
            key_of(&event).map(press).into_iter().chain(typed.map(Input::Typed)).collect()
        }
        other => Vec::from_iter(other_input(other)),
    }
}

fn other_input(event: WindowEvent) -> Option<Input> {
    Some(match event {
        WindowEvent::CursorMoved { position, .. } => Input::PointerMoved([position.x as f32, position.y as f32]),
        WindowEvent::CursorLeft { .. } => Input::PointerLeft,
        WindowEvent::MouseInput { state, button, .. } => {
            let button = match button {
                MouseButton::Left => Button::Left,
                MouseButton::Middle => Button::Middle,
                MouseButton::Right => Button::Right,
                _ => return None,
            };
            if state.is_pressed() { Input::Pressed(button) } else { Input::Released(button) }
        }
        WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => Input::Wheel(lines),
        WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
            Input::Wheel(pixels.y as f32 / PIXELS_A_NOTCH)
        }
        WindowEvent::ModifiersChanged(modifiers) => {
            let held = modifiers.state();
            Input::Modifiers(Modifiers { shift: held.shift_key(), control: held.control_key(), alt: held.alt_key() })
        }
        WindowEvent::Resized(size) => Input::Resized(size.into()),
        WindowEvent::ScaleFactorChanged { scale_factor, .. } => Input::Scaled(scale_factor as f32),
        WindowEvent::DroppedFile(path) => Input::Dropped(path),
        WindowEvent::Focused(false) => Input::Unfocused,
        WindowEvent::RedrawRequested | WindowEvent::Focused(true) | WindowEvent::Occluded(false) => Input::Exposed,
        WindowEvent::CloseRequested | WindowEvent::Destroyed => Input::Closed,
        _ => return None,
    })
}

fn key_of(event: &KeyEvent) -> Option<Key> {
    let typed = match event.logical_key.as_ref() {
        Typed::Named(NamedKey::Escape) => return Some(Key::Escape),
        Typed::Named(NamedKey::Enter) => return Some(Key::Enter),
        Typed::Named(NamedKey::ArrowLeft) => return Some(Key::Left),
        Typed::Named(NamedKey::ArrowRight) => return Some(Key::Right),
        Typed::Named(NamedKey::ArrowUp) => return Some(Key::Up),
        Typed::Named(NamedKey::ArrowDown) => return Some(Key::Down),
        Typed::Named(NamedKey::F11) => return Some(Key::F11),
        Typed::Named(NamedKey::Space) => ' ',
        Typed::Character(text) => text.parse().ok()?,
        _ => return None,
    };
    // winit names its codes as the W3C does.
    let code = match event.physical_key {
        PhysicalKey::Code(code) => format!("{code:?}"),
        PhysicalKey::Unidentified(_) => String::new(),
    };
    Key::of_character(typed, &code)
}
