//! Reading the options' values.

use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use vkhip::display::Present;

use crate::draw::{DISTANCES, MAX_RESOLUTION, Pose};

/// A parser that accepts one of `choices`. Each choice is a name, an optional line of help, and the value that it stands for.
pub fn described<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (String, Option<&'static str>, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    let names: Vec<_> = choices.iter().map(|(name, help, _)| PossibleValue::new(name.clone()).help(*help)).collect();
    PossibleValuesParser::new(names).try_map(move |given| {
        let found = choices.iter().find(|(name, ..)| name.eq_ignore_ascii_case(&given));
        found.map(|&(.., value)| value).ok_or("it is not listed")
    })
}

pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (String, T)>,
) -> impl TypedValueParser<Value = T> {
    described(choices.into_iter().map(|(name, value)| (name, None, value)))
}

pub fn presents() -> impl TypedValueParser<Value = Option<Present>> {
    described([
        ("auto".into(), Some("A swapchain where the device can present, else a copy"), None),
        ("swapchain".into(), Some("Vulkan presents it"), Some(Present::Swapchain)),
        ("copy".into(), Some("It is read back and handed to the window system"), Some(Present::Copy)),
    ])
}

pub fn auto_or<T: Copy + ToString + Send + Sync>(all: &'static [T]) -> impl TypedValueParser<Value = Option<T>> {
    one_of([("auto".into(), None)].into_iter().chain(all.iter().map(|&value| (value.to_string(), Some(value)))))
}

pub fn whole(least: usize, most: usize) -> impl Fn(&str) -> Result<usize, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or(format!("use a whole number from {least} to {most}"))
    }
}

pub fn resolution(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_RESOLUTION).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or(format!("write it as 1920x1080, with each side from 1 to {MAX_RESOLUTION}"))
}

pub fn degrees(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|degrees: &f32| degrees.abs() <= 36_000.0).ok_or("use -36000 to 36000 degrees")
}

pub fn pose(text: &str) -> Result<Pose, String> {
    let numbers: Result<Vec<_>, _> = text.split(',').map(degrees).collect();
    match numbers.as_deref() {
        Ok(&[yaw, pitch, distance]) if pitch.abs() <= 90.0 && DISTANCES.contains(&distance) => {
            Ok(Pose { yaw, pitch, distance })
        }
        _ => Err(format!(
            "write it as -24,12,2.4: a yaw in degrees, a pitch from -90 to 90, and a distance from {} to {}",
            DISTANCES.start(),
            DISTANCES.end()
        )),
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("use 0.001 to 86400 seconds")
}
