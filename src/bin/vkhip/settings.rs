//! A scene's parameters, and `--set`.

use std::ops::RangeInclusive;

use crate::{Error, Result};

/// Declared once, it gives a `--set` key and a line of the help.
pub struct Parameter {
    pub key: &'static str,
    pub about: &'static str,
    pub default: f64,
    pub range: RangeInclusive<f64>,
    pub whole: bool,
}

impl Parameter {
    pub const fn new(key: &'static str, default: f64, range: RangeInclusive<f64>, about: &'static str) -> Self {
        Self { key, about, default, range, whole: false }
    }

    /// Allows whole numbers only.
    pub const fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    pub fn limits(&self) -> String {
        format!(
            "{} from {} to {}",
            if self.whole { "a whole number" } else { "a number" },
            self.range.start(),
            self.range.end()
        )
    }
}

/// The values of a scene's parameters that were set.
#[derive(Debug, Default)]
pub struct Settings(Vec<(&'static str, f64)>);

impl Settings {
    /// Reads `KEY=VALUE` pairs. Keys are in any letter case, a value may be a fraction, and the last of a key wins.
    pub fn parse(parameters: &[Parameter], pairs: &[String]) -> Result<Self> {
        let parse = |pair: &String| {
            let Some((key, text)) = pair.split_once('=') else {
                return Err(Error::usage(format!("--set {pair:?} has no value"), "write --set KEY=VALUE"));
            };
            let Some(parameter) = parameters.iter().find(|parameter| parameter.key.eq_ignore_ascii_case(key.trim()))
            else {
                let keys: Vec<_> = parameters.iter().map(|parameter| parameter.key).collect();
                return Err(Error::usage(
                    format!("--set has no key {key:?}"),
                    format!("this scene's keys are {}", keys.join(", ")),
                ));
            };
            match number(text)
                .filter(|value| parameter.range.contains(value) && (!parameter.whole || value.fract() == 0.0))
            {
                Some(value) => Ok((parameter.key, value)),
                None => Err(Error::usage(
                    format!("{} cannot be {text:?}", parameter.key),
                    format!("use {}", parameter.limits()),
                )),
            }
        };
        pairs.iter().map(parse).collect::<Result<_>>().map(Self)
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

    fn dt(pairs: &[&str]) -> Result<f64> {
        let pairs: Vec<_> = pairs.iter().map(ToString::to_string).collect();
        Settings::parse(&PARAMETERS, &pairs).map(|settings| settings.get(&PARAMETERS[0]))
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
