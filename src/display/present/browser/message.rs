//! The messages between a page and the program: a window's number, a verb, and its arguments. `page.js` has the other side.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use tungstenite::protocol::CloseFrame;
use tungstenite::{Bytes, Message};

use crate::Result;
use crate::display::{Button, Input, Key, Modifiers, Picture};

pub type WindowId = u64;

/// The most pixels that a window has on a side. Every Vulkan device allows this many, and the page keeps to it.
const LONGEST_SIDE: u32 = 4096;

/// A message from a page. No message can name a file.
#[derive(Debug, PartialEq)]
pub enum FromPage {
    /// The window's size on the page in pixels, and how many pixels there are to a point.
    Size([u32; 2], f32),
    /// The page has drawn its oldest unacknowledged frame.
    Shown,
    FullScreen(bool),
    /// The events from one message. A key gives up to two: a shortcut, and a typed character.
    Input(Vec<Input>),
}

pub enum ToPage {
    /// Sets a window's title, and opens the window if it is new to the page.
    Title(WindowId, String),
    Close(WindowId),
    FullScreen(WindowId, bool),
    /// A frame, with its JPEG quality, or `None` for a PNG.
    Frame(WindowId, Arc<Picture>, Option<u8>),
    /// A screenshot, and the name to offer it under.
    Download(WindowId, Picture, String),
    Ping,
    Pong(Bytes),
    /// The reply to the page's WebSocket close frame.
    Goodbye(Option<CloseFrame>),
}

impl FromPage {
    /// Parses a message. Returns `None` if it is malformed, or a value is out of range.
    pub fn parse(text: &str) -> Option<(WindowId, Self)> {
        let words: Vec<_> = text.splitn(5, ' ').collect();
        let (window, words) = words.split_first()?;
        let side = |word| within(word, 1..=LONGEST_SIDE);
        let said = match *words {
            ["size", width, height, scale] => Self::Size([side(width)?, side(height)?], within(scale, 0.25..=8.0)?),
            ["shown"] => Self::Shown,
            ["full", is_full] => Self::FullScreen(is_full.parse().ok()?),
            ["key", repeats, code, typed] => {
                let press = if repeats.parse().ok()? { Input::KeyRepeated } else { Input::Key };
                let character = typed.parse().ok().map(Input::Typed);
                Self::Input(key(code, typed).map(press).into_iter().chain(character).collect())
            }
            _ => Self::Input(vec![other_input(words)?]),
        };
        Some((window.parse().ok()?, said))
    }
}

fn other_input(words: &[&str]) -> Option<Input> {
    let place = |word| within(word, -1e5..=1e5);
    let button = |word: &str| [Button::Left, Button::Right, Button::Middle].get(word.parse::<usize>().ok()?).copied();
    Some(match *words {
        ["move", x, y] => Input::PointerMoved([place(x)?, place(y)?]),
        ["leave"] => Input::PointerLeft,
        ["press", number] => Input::Pressed(button(number)?),
        ["release", number] => Input::Released(button(number)?),
        ["wheel", notches] => Input::Wheel(within(notches, -100.0..=100.0)?),
        ["held", shift, control, alt] => Input::Modifiers(Modifiers {
            shift: shift.parse().ok()?,
            control: control.parse().ok()?,
            alt: alt.parse().ok()?,
        }),
        ["blur"] => Input::Unfocused,
        _ => return None,
    })
}

/// Translates a `KeyboardEvent`'s `code` and `key`.
fn key(code: &str, typed: &str) -> Option<Key> {
    Some(match typed {
        "Escape" => Key::Escape,
        "Enter" => Key::Enter,
        "ArrowLeft" => Key::Left,
        "ArrowRight" => Key::Right,
        "ArrowUp" => Key::Up,
        "ArrowDown" => Key::Down,
        _ => Key::of_character(typed.parse().ok()?, code)?,
    })
}

fn within<T: FromStr + PartialOrd>(word: &str, range: RangeInclusive<T>) -> Option<T> {
    word.parse().ok().filter(|value| range.contains(value))
}

impl ToPage {
    /// Encodes the message for the WebSocket. A picture is sent as a text header followed by a binary message.
    pub fn encode(self) -> Result<Vec<Message>> {
        Ok(match self {
            Self::Title(window, title) => vec![format!("{window} title {title}").into()],
            Self::Close(window) => vec![format!("{window} close").into()],
            Self::FullScreen(window, is_full) => vec![format!("{window} full {is_full}").into()],
            Self::Frame(window, picture, quality) => {
                let bytes = quality.map_or_else(|| picture.png(), |quality| picture.jpeg_at(quality))?;
                vec![format!("{window} frame").into(), bytes.into()]
            }
            Self::Download(window, picture, name) => {
                vec![format!("{window} download {name}").into(), picture.png()?.into()]
            }
            Self::Ping => vec![Message::Ping(Bytes::new())],
            Self::Pong(bytes) => vec![Message::Pong(bytes)],
            Self::Goodbye(reason) => vec![Message::Close(reason)],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_read_whole_and_within_its_limits_or_not_at_all() {
        let key = |key, typed| FromPage::Input(vec![Input::Key(Key::Character(key)), Input::Typed(typed)]);
        for (text, said) in [
            ("7 size 4096 1 1.5", FromPage::Size([4096, 1], 1.5)),
            ("7 key false Space  ", key(' ', ' ')),
            ("7 key false KeyR к", key('r', 'к')),
            ("7 key false Digit1 !", key('1', '!')),
            ("7 key false KeyQ Dead", FromPage::Input(Vec::new())),
            ("7 key false ShiftLeft Shift", FromPage::Input(Vec::new())),
        ] {
            assert_eq!(FromPage::parse(text), Some((7, said)));
        }
        let refused =
            ["", "7", "x shown", "7 shown twice", "7 size 4097 1 1", "7 size 0 1 1", "7 size 9 9 inf", "7 move NaN 0"];
        for text in refused.into_iter().chain(["7 press 3", "7 wheel 1e9", "7 drop /etc/passwd"]) {
            assert_eq!(FromPage::parse(text), None, "{text}");
        }
    }
}
