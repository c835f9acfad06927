//! What a user does in a window. The events are the same on a desktop and in a browser.

use std::collections::VecDeque;
use std::path::PathBuf;

/// One event in a window. Positions and sizes are in pixels, from the top left corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// The pointer has moved here. While a button is held, that may be outside the window.
    PointerMoved([f32; 2]),
    /// The pointer has left the window.
    PointerLeft,
    /// A button has gone down.
    Pressed(Button),
    /// A button has come up.
    Released(Button),
    /// The wheel has turned by this many notches, away from the user if positive.
    Wheel(f32),
    /// A key has gone down.
    Key(Key),
    /// A key that is being held has repeated.
    KeyRepeated(Key),
    /// A key has typed this character, such as `H` or `!`. If it is a shortcut too, its [`Key`](Self::Key) came just before.
    Typed(char),
    /// The modifier keys that are now held.
    Modifiers(Modifiers),
    /// The window has this size now.
    Resized([u32; 2]),
    /// The window's screen now has this many pixels to a point.
    Scaled(f32),
    /// A file has been dropped on the window.
    Dropped(PathBuf),
    /// The window has lost the keyboard focus, and will not be told when held buttons are released.
    Unfocused,
    /// The window has been uncovered, and needs drawing.
    Exposed,
    /// The user has asked to close the window, or it has gone.
    Closed,
}

/// A button of the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Button {
    Left,
    Middle,
    Right,
}

/// A key, as used for shortcuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs)]
pub enum Key {
    /// A letter in lower case, a digit, a sign or a space. Where the layout has no Latin letter or no digit, it is what a US
    /// keyboard has in that place.
    Character(char),
    Escape,
    Enter,
    Left,
    Right,
    Up,
    Down,
    F11,
}

/// Which modifier keys are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct Modifiers {
    pub shift: bool,
    pub control: bool,
    pub alt: bool,
}

/// The queue of unread input. When it is full, the oldest event is dropped.
#[derive(Default)]
pub(super) struct Backlog(VecDeque<Input>);

impl Backlog {
    const MOST: usize = 4096;

    pub fn push(&mut self, input: Input) {
        if self.0.len() == Self::MOST {
            self.0.pop_front();
        }
        self.0.push_back(input);
    }

    pub fn pop(&mut self) -> Option<Input> {
        self.0.pop_front()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Key {
    /// The shortcut for a key that types `typed`. `code` is the W3C's name for the physical key, such as `KeyR` or `Digit1`.
    pub(super) fn of_character(typed: char, code: &str) -> Option<Self> {
        const LAST_LATIN_LETTER: char = '\u{24f}';
        let on_us_layout = match code {
            "Period" => Some('.'),
            "Comma" => Some(','),
            "Minus" => Some('-'),
            "Equal" => Some('='),
            _ => code.strip_prefix("Key").or(code.strip_prefix("Digit")).and_then(|name| name.parse().ok()),
        };
        let character = match typed {
            _ if typed.is_ascii_alphanumeric() || "+-=. ".contains(typed) => typed,
            // A French keyboard has signs where the digits are.
            _ if typed.is_ascii_graphic() && !code.starts_with("Digit") => typed,
            // A sign or an accented letter that is typed in Q's place, as with Option or AltGr, is not Q.
            _ if code.starts_with("Key") && (typed <= LAST_LATIN_LETTER || !typed.is_alphabetic()) => return None,
            _ => on_us_layout?,
        };
        Some(Key::Character(character.to_ascii_lowercase()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_latin_letter_is_itself_and_any_other_goes_by_its_place() {
        for (layout, typed, code, meant) in [
            ("US", 'R', "KeyR", 'r'),
            ("US", '+', "Equal", '+'),
            ("Dvorak", 'r', "KeyO", 'r'),
            ("Russian", 'к', "KeyR", 'r'),
            ("Russian", 'ю', "Period", '.'),
            ("French", 'q', "KeyA", 'q'),
            ("French", '&', "Digit1", '1'),
            ("French", 'é', "Digit2", '2'),
            ("French", '-', "Digit6", '-'),
        ] {
            assert_eq!(Key::of_character(typed, code), Some(Key::Character(meant)), "{layout} {typed}");
        }
        assert_eq!(['œ', '«', '∑'].map(|typed| Key::of_character(typed, "KeyQ")), [None; 3]);
    }
}
