//! The habits that [`Machine::prepare`](crate::Machine::prepare) lists.

use std::ffi::{CStr, c_char};
use std::sync::{LazyLock, RwLock};
use std::time::Duration;

static HABITS: LazyLock<RwLock<&str>> =
    LazyLock::new(|| RwLock::new(std::env::var("STAND_IN").unwrap_or_default().leak()));

/// A habit's value. A bare word's is empty.
pub fn habit(name: &str) -> Option<&'static str> {
    let habits = *HABITS.read().unwrap();
    let mut pairs = habits.split(' ').map(|word| word.split_once('=').unwrap_or((word, "")));
    pairs.find_map(|(key, value)| (key == name).then_some(value))
}

/// The habits that any call may have.
pub fn before_call(name: &str) {
    if habit("trace").is_some() {
        eprintln!("stand-in: call {name}");
    }
    if habit("slow") == Some(name) {
        std::thread::sleep(Duration::from_millis(habit("slow-by").map_or(50, |time| time.parse().unwrap())));
    }
}

/// What [`change_habits`](crate::change_habits) calls.
#[unsafe(no_mangle)]
unsafe extern "C" fn stand_in_habits(habits: *const c_char) {
    // SAFETY: it is given a C string.
    *HABITS.write().unwrap() = unsafe { CStr::from_ptr(habits) }.to_str().unwrap().to_owned().leak();
}
