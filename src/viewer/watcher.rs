//! A viewer's thread: it takes the newest snapshot, and shows it in the window or else saves it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::colormap::BACKGROUND;
use super::inbox::Inbox;
use super::painter::{Painter, Ranged};
use super::screen::Screen;
use super::view::View;
use crate::Result;
use crate::display::{Picture, Video};
use crate::util::lock;

/// How often it looks for a snapshot while it has nothing to draw.
const LOOK_AGAIN: Duration = Duration::from_millis(8);
/// The least time between two writes of the file.
const BETWEEN_SAVES: Duration = Duration::from_millis(250);

/// What the viewer and its thread share.
pub(super) struct Shared {
    pub inbox: Inbox,
    /// Up to which array, counted from 1, the viewer is waiting for the output, and up to which that has been answered.
    pub flushes_asked: AtomicU64,
    pub flushes_done: AtomicU64,
    pub video: Mutex<Option<Video>>,
}

/// Asks for a last flush, after which the thread ends.
pub(super) const STOP: u64 = u64::MAX;

pub(super) enum Output {
    Screen(Box<Screen>),
    /// With when it may next be written, and whether it lacks the last snapshot.
    File(PathBuf, Instant, bool),
}

pub(super) fn watch(shared: Arc<Shared>, mut painter: Painter, mut output: Output) -> Result<()> {
    painter.stream.device().ignore_other_captures()?;
    let (mut shown, mut stopping_since) = (None::<Ranged>, None);
    loop {
        let asked = shared.flushes_asked.load(SeqCst);
        let is_flushing = asked > shared.flushes_done.load(SeqCst) && shared.inbox.is_settled()?;
        let is_recording = lock(&shared.video).is_some();
        let is_paused = matches!(&output, Output::Screen(screen) if screen.controls.is_paused);
        let is_due =
            !matches!(output, Output::File(_, next, _) if Instant::now() < next) || is_flushing || is_recording;
        // Even while it takes none, it lets go of the arrays that have been copied.
        let snapshot =
            if is_paused || !is_due { shared.inbox.is_settled().map(|_| None) } else { shared.inbox.take() }?;
        let is_new = snapshot.is_some();
        if let Some(snapshot) = snapshot {
            shown = Some(painter.find_range(snapshot)?);
        }

        let picture = match &mut output {
            Output::Screen(screen) => {
                screen.is_stale |= is_new;
                let picture = shown
                    .as_ref()
                    .filter(|_| screen.is_stale)
                    .map(|shown| screen.draw(&mut painter, shown, is_recording));
                let picture = picture.transpose()?.flatten();
                let next_frame = screen.window.next_frame_at();
                screen.listen(
                    shown.as_ref(),
                    if next_frame > Instant::now() { next_frame } else { Instant::now() + LOOK_AGAIN },
                );
                if !screen.window.is_open() || screen.controls.wants_to_close {
                    return record(&shared, picture);
                }
                picture
            }
            Output::File(path, next, is_stale) => {
                let start = Instant::now();
                *is_stale |= is_new;
                let must_save = *is_stale && (is_flushing || start >= *next);
                let picture = shown
                    .as_ref()
                    .filter(|_| must_save || is_new && is_recording)
                    .map(|shown| painter.picture(shown))
                    .transpose()?;
                if let Some(picture) = picture.as_ref().filter(|_| must_save) {
                    picture.save(&path)?;
                    // A large picture is saved less often, so that this thread is mostly idle.
                    (*next, *is_stale) = (Instant::now() + BETWEEN_SAVES.max(4 * start.elapsed()), false);
                }
                std::thread::sleep(2 * LOOK_AGAIN);
                picture.filter(|_| is_new)
            }
        };
        record(&shared, picture)?;

        if is_flushing {
            shared.flushes_done.store(asked, SeqCst);
        }
        // A copy that never finishes must not keep the thread.
        let has_waited = |since: &mut Instant| since.elapsed() > painter.stream.device().timeout();
        if asked == STOP && is_flushing {
            return Ok(());
        }
        if asked == STOP && has_waited(stopping_since.get_or_insert_with(Instant::now)) {
            let cause = "the viewer closed without its last array, which the device had yet to copy";
            return Err(crate::Error::new(
                crate::ErrorKind::Timeout,
                cause,
                "call `flush` first, with a longer timeout",
            ));
        }
    }
}

fn record(shared: &Shared, picture: Option<Picture>) -> Result<()> {
    let mut video = lock(&shared.video);
    let (Some(video), Some(picture)) = (video.as_mut(), picture) else { return Ok(()) };
    match video.size().filter(|&size| size != picture.size()) {
        Some(size) => video.write(&fitted(&picture, size)?),
        None => video.write(&picture),
    }
}

/// A video keeps the size of its first frame.
fn fitted(picture: &Picture, size @ [width, height]: [u32; 2]) -> Result<Picture> {
    let (view, [old_width, old_height]) = (View::fitting(picture.size(), size), picture.size().map(f64::from));
    let pixel = |x: u32, y: u32| {
        let [x, y] = view.place_of([x, y].map(|at| f64::from(at) + 0.5));
        let is_inside = (0.0..old_width).contains(&x) && (0.0..old_height).contains(&y);
        if is_inside { picture.pixels()[y as usize * old_width as usize + x as usize] } else { BACKGROUND }
    };
    Picture::new(size, (0..height).flat_map(|y| (0..width).map(move |x| pixel(x, y))).collect())
}
