//! `vkhip` with no command: a scene in a window, under an overlay of controls.

mod action;
mod bindings;
mod compare;
mod demo;
mod open;
mod overlay;
mod pace;
mod scene_state;

use demo::Demo;
pub use open::{WindowRequest, serve};
use vkhip::{ErrorKind, display};

use super::render;
use crate::engine::Hardware;
use crate::terminal::{Failure, leave_the_ending_to_the_main_thread, print};

pub fn run(hardware: &Hardware, request: WindowRequest) -> Result<(), Failure> {
    if request.run.dump.as_ref().is_some_and(|dump| dump.name.is_numbered()) {
        return Err(Failure::usage("a window skips frames, so it cannot dump each one", "use `vkhip render`"));
    }
    let address = request.port.map(display::serve).transpose()?;
    match display::connect() {
        Err(error) if error.kind() == ErrorKind::NoDisplay => {
            render::run(hardware, request.run, render::DEFAULT_FILE.as_ref(), None)?;
            print(format_args!("{}, so that picture takes the window's place", error.cause()))?;
            return print("`vkhip --serve 8765` shows the window in a browser, also over SSH");
        }
        connected => connected?,
    }
    request.run.check_names(None)?;
    let mut demo = Demo::new(open::open(hardware, &request)?, &request);
    if request.run.dump.is_some() {
        leave_the_ending_to_the_main_thread();
    }
    address.map(print).transpose()?;
    // Whatever went wrong with the window, the field may still be there to dump.
    let shown = demo.run();
    let closed = demo.close(request.run.dump);
    shown.and(closed)
}

/// Opens a window, runs the frames that were asked for, and returns the mean time between its pictures.
pub fn seconds_a_picture(hardware: &Hardware, request: &WindowRequest) -> Result<f64, Failure> {
    display::connect()?;
    let mut demo = Demo::new(open::open(hardware, request)?, request);
    demo.run()?;
    let rate = demo.finish()?.filter(|_| demo.has_shown_its_last_frame());
    let too_few = || Failure::new("the window showed too few pictures to time", "leave it open and in sight");
    Ok(1.0 / rate.ok_or_else(too_few)?)
}
