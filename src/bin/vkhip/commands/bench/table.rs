//! The results.

use serde_json::Value;
use vkhip::ErrorKind;

use crate::terminal::{Failure, print};

/// A row's figures, each as a key and a value.
pub type Figures = Vec<(&'static str, Value)>;

/// Collects rows, and prints each as it comes unless the output is JSON.
pub struct Table {
    pub rows: Vec<Value>,
    pub json: bool,
}

impl Table {
    /// Adds a row with its figures. A measurement that this machine cannot make is an "unsupported" row, or an error if `insisted`.
    pub fn add(
        &mut self,
        name: String,
        mut row: Value,
        insisted: bool,
        figures: Result<Figures, Failure>,
    ) -> Result<(), Failure> {
        let figures = match figures {
            Err(failure)
                if !insisted && matches!(failure.kind(), Some(ErrorKind::Unsupported | ErrorKind::MissingLibrary)) =>
            {
                vec![("unsupported", failure.parts().0.into())]
            }
            figures => figures?,
        };
        let mut line = format!("{name:<38}");
        for (key, value) in figures.into_iter().filter(|(_, value)| !value.is_null()) {
            let spread = ["median", "least", "most"].map(|part| value[part].as_f64().unwrap_or_default());
            line += &match &value {
                Value::Object(_) => {
                    format!("  {} {:.1} ({:.1}–{:.1})", key.trim_end_matches("_us"), spread[0], spread[1], spread[2])
                }
                Value::String(text) => format!("  {key}: {text}"),
                number => format!("  {key} {number}"),
            };
            row[key] = value;
        }
        self.rows.push(row);
        if self.json { Ok(()) } else { print(line) }
    }
}
