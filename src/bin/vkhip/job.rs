//! What the user asked to simulate, checked and loaded before any driver is.

use crate::files::{self, Start};
use crate::options::Options;
use crate::settings::Settings;
use crate::{Error, Result};

pub struct Job<'a> {
    pub options: &'a Options,
    pub settings: Settings,
    pub start: Option<Start>,
}

impl<'a> Job<'a> {
    pub fn new(options: &'a Options) -> Result<Self> {
        let settings = Settings::parse(options.scene.parameters, &options.set)?;
        options.dump.as_deref().map_or(Ok(()), files::check_writable)?;
        let start = options.load.as_deref().map(Start::load).transpose()?;
        if let (Some(asked), Some(loaded)) = (options.size, start.as_ref().and_then(Start::size))
            && asked != loaded
        {
            let cause = format!("--size is {asked}, but the loaded field is {loaded} × {loaded}");
            return Err(Error::usage(cause, "leave --size out; the file's shape sets it"));
        }
        Ok(Self { options, settings, start })
    }

    /// The size that was asked for, by option or by file.
    pub fn size(&self) -> Option<usize> {
        self.start.as_ref().and_then(Start::size).or(self.options.size)
    }
}
