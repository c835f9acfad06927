//! The test card in a real window, through a resize.

use std::time::{Duration, Instant};

use vkhip::application::frames_shown;
use vkhip::display::{Present, Window, WindowDesc};
use vkhip::{Context, ErrorKind, application};

use super::outcome::Outcome;
use super::request::CheckRequest;
use crate::draw::Quality;
use crate::engine::{Job, Runner};
use crate::scenes::{Precision, TEST_CARD};
use crate::terminal::Failure;

const SIZES: [[u32; 2]; 2] = [[320, 200], [400, 280]];
/// How many frames are shown at each size.
const FRAMES: u64 = 12;
/// How long those frames may take to be shown, and how long a window manager may take to resize.
const TIMEOUT: Duration = Duration::from_secs(10);
const TO_RESIZE: Duration = Duration::from_secs(2);

pub fn check(request: &CheckRequest, context: &Context, present: Present) -> Result<Outcome, Failure> {
    let system = match application::system() {
        Err(error) if error.kind() == ErrorKind::NoDisplay => return Ok(Outcome::unsupported(error.cause())),
        system => system?,
    };
    let desc = WindowDesc::new("vkhip check").size_in_pixels(SIZES[0]).present(present);
    let mut window = Window::open(context.vulkan(), &desc)?;
    let job = request.job.with_scene(TEST_CARD);
    // The handoffs have cases of their own.
    let job = Job { size: Some(64), precision: Some(Precision::F32), sabotage: None, sync: None, memory: None, ..job };
    let mut runner = Runner::new(job, context, Quality::new(true))?;

    let (mut sizes, mut drawn) = (Vec::new(), 0);
    for size in SIZES {
        window.set_size(size);
        let (start, mut shown_before) = (Instant::now(), frames_shown(&window));
        while frames_shown(&window) < shown_before + FRAMES && start.elapsed() < TIMEOUT && window.is_open() {
            if window.size() != size && start.elapsed() < TO_RESIZE {
                shown_before = frames_shown(&window) + 1;
            }
            drawn += u64::from(window.draw(|frame| runner.frame(1, frame))?);
            application::answer("");
        }
        if frames_shown(&window) < shown_before + FRAMES {
            let detail = format!("{} of {drawn} frames reached the window, on {system}", frames_shown(&window));
            // A window that was closed, or that nobody can see, says nothing of the driver.
            let is_unseen = !window.is_open() || drawn < frames_shown(&window) + FRAMES;
            return Ok(if is_unseen {
                Outcome::unsupported(detail + "; it was hidden or closed")
            } else {
                Outcome::judge(false, detail)
            });
        }
        sizes.push(window.size());
    }

    runner.finish()?;
    let (right, all) = runner.work.renderer.right_frames()?;
    let resize = if sizes[0] == sizes[1] { "the window manager refused a resize" } else { "through a resize" };
    let (shown, rate) = (frames_shown(&window), window.refresh_rate());
    let detail = format!("{right} of {all} frames right, and {shown} shown, on {system} at {rate:.0} Hz; {resize}");
    Ok(Outcome::judge(right == all, detail))
}
