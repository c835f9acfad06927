//! `vkhip` with no command: a scene in a window, under an overlay of controls.

mod action;
mod demo;
mod input;
mod open;
mod overlay;
mod pace;

use demo::Demo;
pub use open::{WindowRequest, serve};
use vkhip::{ErrorKind, display};

use super::render;
use crate::engine::Hardware;
use crate::terminal::{Failure, print};

pub fn run(hardware: &Hardware, request: WindowRequest) -> Result<(), Failure> {
    match display::connect() {
        Err(error) if error.kind() == ErrorKind::NoDisplay => {
            render::run(hardware, request.run, render::DEFAULT_FILE.as_ref())?;
            return print(format_args!("{}, so that picture takes the window's place", error.cause()));
        }
        connected => connected?,
    }
    let mut demo = Demo::new(open::open(hardware, &request)?, &request);
    demo.run()?;
    demo.close(request.run.dump.as_deref())
}
