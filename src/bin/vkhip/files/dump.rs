//! `--dump`: a scene's main field, as an .npy that `--load` takes back.

use std::io::IsTerminal;
use std::path::Path;

use vkhip::display::Format;

use super::{ArrayKind, Name, npy};
use crate::terminal::{Failure, keep_standard_output_for_data};

pub struct Dump {
    pub name: Name,
    written: usize,
}

impl Dump {
    /// Parses `--dump`. Touches no file.
    pub fn new(given: &Path) -> Result<Self, Failure> {
        let name = Name::new(given);
        if let Ok(Some(_)) = Format::of(name.path(0)) {
            let cause = format!("--dump writes an array, and {} is a name for pictures", given.display());
            return Err(Failure::usage(cause, "end it in .npy; `vkhip render --out` writes pictures"));
        }
        if let Name::StandardOutput = name {
            if std::io::stdout().is_terminal() {
                return Err(Failure::usage(
                    "--dump - writes an array, and this is a terminal",
                    "pipe it, or name a file",
                ));
            }
            keep_standard_output_for_data();
        }
        Ok(Self { name, written: 0 })
    }

    /// Writes a field, and refuses values that `--load` would not take. For a complex field, `values` has the real parts first.
    pub fn write(&mut self, values: &[f32], size: usize, kind: ArrayKind) -> Result<(), Failure> {
        let largest = kind.largest;
        if let Some(value) = values.iter().find(|value| value.is_nan() || f64::from(value.abs()) > largest) {
            let cause =
                format!("the field holds {value:e}, which is beyond this scene's ±{largest:e}, so it was not dumped");
            return Err(Failure::new(cause, "start from smaller values, or --set a smaller dt"));
        }
        self.name.write(self.written, |out| npy::write(out, values, &kind.shape(size)))?;
        self.written += 1;
        Ok(())
    }

    pub fn describe(&self) -> String {
        self.name.describe(self.written)
    }
}
