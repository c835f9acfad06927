//! A scene's parameters, and `--set`.

use std::ops::RangeInclusive;

use crate::terminal::Failure;

/// Declared once, it gives a `--set` key, a line of the help and a control in the overlay.
pub struct Parameter {
    pub key: &'static str,
    pub about: &'static str,
    pub default: f64,
    pub range: RangeInclusive<f64>,
    /// The part of the range that is pleasant to watch.
    pub slider: RangeInclusive<f64>,
    pub whole: bool,
    /// If there are any, a value is an index into these.
    pub words: &'static [&'static str],
}

impl Parameter {
    pub const STEPS: Self = Self::new("steps", 1.0, 1.0..=100_000.0, "Steps a frame").whole().slider(1.0, 8.0);

    pub const fn new(key: &'static str, default: f64, range: RangeInclusive<f64>, about: &'static str) -> Self {
        Self { key, about, default, slider: *range.start()..=*range.end(), range, whole: false, words: &[] }
    }

    /// One of `words`, by default the first.
    pub const fn choice(key: &'static str, words: &'static [&'static str], about: &'static str) -> Self {
        Self { words, ..Self::new(key, 0.0, 0.0..=words.len() as f64 - 1.0, about).whole() }
    }

    /// Allows whole numbers only.
    pub const fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    pub const fn slider(self, least: f64, most: f64) -> Self {
        Self { slider: least..=most, ..self }
    }

    pub fn limits(&self) -> String {
        let (least, most) = (self.range.start(), self.range.end());
        match self.words {
            [] if self.whole => format!("a whole number from {least} to {most}"),
            [] => format!("a number from {least} to {most}"),
            words => words.join(" or "),
        }
    }

    /// A value as `--set` takes it.
    pub fn spell(&self, value: f64) -> String {
        self.words.get(value as usize).map_or_else(|| (value as f32).to_string(), ToString::to_string)
    }

    fn read(&self, text: &str) -> Option<f64> {
        match self.words {
            [] => number(text).filter(|value| self.range.contains(value) && (!self.whole || value.fract() == 0.0)),
            words => words.iter().position(|word| word.eq_ignore_ascii_case(text.trim())).map(|index| index as f64),
        }
    }
}

/// The values of a scene's parameters that were set.
#[derive(Clone, Debug, Default)]
pub struct Settings(Vec<(&'static str, f64)>);

impl Settings {
    /// Reads `KEY=VALUE` pairs. Keys are in any letter case, a value may be a fraction, and the last of a key wins.
    pub fn parse(parameters: &[Parameter], pairs: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Failure> {
        let parse = |pair: &str| {
            let Some((key, text)) = pair.split_once('=') else {
                return Err(Failure::usage(format!("--set {pair:?} has no value"), "write --set KEY=VALUE"));
            };
            let Some(parameter) = parameters.iter().find(|parameter| parameter.key.eq_ignore_ascii_case(key.trim()))
            else {
                let keys: Vec<_> = parameters.iter().map(|parameter| parameter.key).collect();
                return Err(Failure::usage(
                    format!("--set has no key {key:?}"),
                    format!("this scene's keys are {}", keys.join(", ")),
                ));
            };
            match parameter.read(text) {
                Some(value) => Ok((parameter.key, value)),
                None => Err(Failure::usage(
                    format!("{} cannot be {text:?}", parameter.key),
                    format!("use {}", parameter.limits()),
                )),
            }
        };
        pairs.into_iter().map(|pair| parse(pair.as_ref())).collect::<Result<_, _>>().map(Self)
    }

    pub fn set(&mut self, parameter: &Parameter, value: f64) {
        self.0.retain(|(key, _)| *key != parameter.key);
        self.0.push((parameter.key, value));
    }

    pub fn get(&self, parameter: &Parameter) -> f64 {
        self.0.iter().rfind(|(key, _)| *key == parameter.key).map_or(parameter.default, |&(_, value)| value)
    }
}

fn number(text: &str) -> Option<f64> {
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    Some(top.trim().parse::<f64>().ok()? / bottom.trim().parse::<f64>().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARAMETERS: [Parameter; 2] =
        [Parameter::new("dt", 0.5, 0.0..=1.0, ""), Parameter::new("steps", 1.0, 1.0..=9.0, "").whole()];

    fn dt(pairs: &[&str]) -> Result<f64, Failure> {
        Settings::parse(&PARAMETERS, pairs).map(|settings| settings.get(&PARAMETERS[0]))
    }

    #[test]
    fn ordinary_spellings_give_one_value() {
        for pair in ["dt=0.001", "dt=1e-3", "DT=1/1000", " dt = .001 ", "dt=+1E-3"] {
            assert_eq!(dt(&[pair]).unwrap(), 0.001, "{pair}");
        }
        assert_eq!(dt(&[]).unwrap(), 0.5);
        assert_eq!(dt(&["dt=1", "dt=0"]).unwrap(), 0.0);
    }

    #[test]
    fn a_bad_value_is_told_the_range() {
        for pair in ["dt=2", "dt=-1", "dt=nan", "dt=1/0", "dt=0/0", "dt=", "dt=0,5"] {
            assert!(dt(&[pair]).unwrap_err().to_string().ends_with("use a number from 0 to 1"), "{pair}");
        }
        assert!(dt(&["steps=1.5"]).unwrap_err().to_string().ends_with("a whole number from 1 to 9"));
    }
}
