//! A scene's parameters, and `--set`.

use std::ops::RangeInclusive;

use crate::terminal::Failure;

/// A scene's parameter. One declaration gives a `--set` key, a line of the help and a control in the overlay.
#[derive(Clone)]
pub struct Parameter {
    pub key: &'static str,
    pub about: &'static str,
    pub default: f64,
    pub range: RangeInclusive<f64>,
    /// The part of the range that is pleasant to watch.
    pub slider: RangeInclusive<f64>,
    pub whole: bool,
    /// The names of the choices, if the parameter is a choice. Its value is then an index into them.
    pub words: &'static [&'static str],
    pub role: Role,
    /// Adjusts the parameter's limits to the other settings and the grid's size.
    narrow: fn(Self, &Settings, usize) -> Self,
    /// What has narrowed its range, apart from the size, as in " under a moving lid".
    narrowed_by: &'static str,
}

/// When a parameter takes effect.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// At the next step.
    Live,
    /// At the start: the parameter chooses what the scene starts from, as `--load` does.
    InitialCondition,
    /// While a file is being loaded. The overlay has no control for such a parameter.
    Loading,
}

impl Parameter {
    pub const STEPS: Self = Self::new("steps", 1.0, 1.0..=100_000.0, "Steps a frame").whole().slider(1.0, 8.0);

    pub const fn new(key: &'static str, default: f64, range: RangeInclusive<f64>, about: &'static str) -> Self {
        let slider = *range.start()..=*range.end();
        let narrow = |parameter, _: &_, _| parameter;
        Self { key, about, default, slider, range, whole: false, words: &[], role: Role::Live, narrow, narrowed_by: "" }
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

    pub const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Makes its limits depend on the other settings, and on the grid's size.
    pub const fn narrowing(self, narrow: fn(Self, &Settings, usize) -> Self) -> Self {
        Self { narrow, ..self }
    }

    /// Returns the parameter with the default, range and slider that it has under these settings, on a grid of this size.
    pub fn on_grid(&self, settings: &Settings, size: usize) -> Self {
        (self.narrow)(self.clone(), settings, size)
    }

    /// Caps the default, the range and the slider at `most`.
    pub fn at_most(self, most: f64) -> Self {
        let range = *self.range.start()..=self.range.end().min(most);
        // Lower the slider's start too, or a low cap would leave nothing of it.
        let slider_start = self.slider.start().min(most / 4.0).max(*range.start());
        Self { default: self.default.min(most), range, slider: slider_start..=self.slider.end().min(most), ..self }
    }

    /// Starts the range at `least`, and the default and the slider at `usual_least`.
    pub fn at_least(self, least: f64, usual_least: f64, narrowed_by: &'static str) -> Self {
        let range = self.range.start().max(least)..=*self.range.end();
        let slider = self.slider.start().max(usual_least)..=self.slider.end().max(4.0 * usual_least);
        Self { default: self.default.max(usual_least), range, slider, narrowed_by, ..self }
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

    /// Refuses a value that a grid of this size cannot carry.
    pub fn check_on_grid(&self, parameters: &[Parameter], size: usize) -> Result<(), Failure> {
        for parameter in parameters.iter().map(|parameter| parameter.on_grid(self, size)) {
            let Parameter { key, narrowed_by, .. } = &parameter;
            let value = self.get(&parameter);
            if !parameter.range.contains(&value) {
                let cause = format!("a grid of size {size} cannot carry a {key} of {value}{narrowed_by}");
                return Err(Failure::usage(cause, format!("use {}, or a larger --size", parameter.limits())));
            }
        }
        Ok(())
    }

    /// Moves each value that a grid of this size cannot carry to the nearer end of its slider.
    pub fn fit_to_grid(&mut self, parameters: &[Parameter], size: usize) {
        for parameter in parameters {
            let here = parameter.on_grid(self, size);
            let value = self.get(&here);
            if !here.range.contains(&value) {
                self.set(parameter, value.clamp(*here.slider.start(), *here.slider.end()));
            }
        }
    }

    pub fn has(&self, parameter: &Parameter) -> bool {
        self.0.iter().any(|(key, _)| *key == parameter.key)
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
