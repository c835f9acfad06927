//! Shows an array that is in a device's memory, while it is being computed. It needs the Cargo feature `viewer`.
//!
//! ```no_run
//! # use vkhip::{Context, ContextDesc, hip::{Buffer, Stream}};
//! use vkhip::viewer::{Array, Style, Viewer};
//!
//! # let context = Context::with(&ContextDesc::new().presenting())?;
//! # let (stream, heights) = (Stream::new(context.hip())?, Buffer::<f32>::new(context.hip(), 480 * 640)?);
//! let mut viewer = Viewer::open(&context, "heights")?;
//! viewer.show(&stream, Array::new(&heights, &[480, 640])?, &Style::new())?;
//! viewer.wait()?;
//! # Ok::<(), vkhip::Error>(())
//! ```
//!
//! [`Viewer::show`] queues one kernel on your stream, which copies the array, and returns. The viewer's own thread takes
//! the newest copy that has finished, colours it on a stream of its own, and hands the picture to Vulkan through a ring.
//! `docs/viewer.md` has the keys and the rules.

mod array;
mod bar;
mod census;
mod colormap;
mod compositor;
mod controls;
mod desc;
mod grid;
mod inbox;
mod number;
mod painter;
mod rank;
mod renderer;
mod screen;
mod still;
mod style;
mod view;
mod watcher;

/// The twins of the kernels in `viewer.hip`.
mod hip {
    include!(concat!(env!("OUT_DIR"), "/viewer.rs"));
}

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::JoinHandle;
use std::time::Duration;

pub use array::{Array, MOST_ELEMENTS};
pub use colormap::Colormap;
pub use desc::ViewerDesc;
use inbox::Inbox;
pub use number::{Element, Number};
use painter::Painter;
pub use renderer::Renderer;
use screen::Screen;
use still::Still;
pub use style::{Layout, Style};
use watcher::{Output, STOP, Shared, Watcher};

use crate::display::{Video, Window, WindowDesc};
use crate::hip::Stream;
use crate::util::poll;
use crate::{Context, Error, ErrorKind, Memory, Result};

/// A window that shows arrays, with a thread of its own. With no display, it keeps a PNG up to date instead.
///
/// Dropping it [closes](Self::close) it, and logs any error.
pub struct Viewer {
    shared: Arc<Shared>,
    /// `None` once it has been joined.
    thread: Option<JoinHandle<Result<Option<Video>>>>,
    /// The recording, while no thread has it.
    video: Option<Video>,
    desc: ViewerDesc,
    /// How many arrays it has been given.
    shown: u64,
    has_window: bool,
    notices: Vec<String>,
}

impl Viewer {
    /// Opens a viewer for arrays on `context`'s compute device. To present with a swapchain and not by copy, make the
    /// context with [`presenting`](crate::ContextDesc::presenting).
    pub fn open(context: &Context, desc: impl Into<ViewerDesc>) -> Result<Self> {
        let desc = desc.into();
        let mut video = desc.record.as_ref().map(Video::create).transpose()?;
        Self::start(context, desc, &mut video)
    }

    /// It takes `video` only if it succeeds.
    fn start(context: &Context, desc: ViewerDesc, video: &mut Option<Video>) -> Result<Self> {
        let (painter, mut notices) = (Painter::new(context.hip())?, Vec::new());
        let output = match Window::open(context.vulkan(), &WindowDesc::new(&desc.title).size(desc.size)) {
            Ok(window) => {
                if let Some(error) =
                    context.check_memory(Memory::Shared).err().filter(|_| context.hip().info().is_gpu())
                {
                    notices.push(format!("{}, so each picture is staged through the host", error.cause()));
                }
                let by_copy = window.fallback_reason();
                notices.extend(by_copy.map(|error| format!("{}, so the window presents by copy", error.cause())));
                Output::Screen(Box::new(Screen::new(context, window, &desc.title, &desc.stem())))
            }
            Err(error) if error.kind() == ErrorKind::NoDisplay => {
                let still = Still::new(&desc.stem()).map_err(|unwritable| unwritable.context(error.cause()))?;
                let (cause, title, path) = (error.cause(), &desc.title, still.path.display());
                notices.push(format!("{cause}, so {title:?} is kept up to date in {path}"));
                Output::Still(still)
            }
            Err(error) => return Err(error),
        };
        notices.iter().for_each(|notice| log::warn!("{notice}"));

        let shared = Arc::new(Shared {
            inbox: Inbox::new(&painter),
            flushes_asked: 0.into(),
            flushes_done: 0.into(),
            window_has_gone: false.into(),
        });
        let has_window = matches!(output, Output::Screen(_));
        let watcher = Watcher::new(shared.clone(), painter, output, video.take());
        let thread = std::thread::Builder::new().name("vkhip viewer".into()).spawn(move || watcher.run());
        let thread = Some(thread.map_err(Error::no_thread)?);
        Ok(Self { shared, thread, video: None, desc, shown: 0, has_window, notices })
    }

    /// Shows `array` as it is after the work now queued on `stream`. Later work on that stream may overwrite it.
    ///
    /// It waits for neither the device nor the window. Once the window has been closed it only records, if it does that.
    /// An error that the viewer's thread met comes back here.
    pub fn show(&mut self, stream: &Stream, array: Array, style: &Style) -> Result<()> {
        if !self.is_running() {
            return self.join();
        }
        self.shared.inbox.put(stream, array, style)?;
        self.shown += 1;
        Ok(())
    }

    /// False once its window has been closed, or its display has gone.
    pub fn is_open(&self) -> bool {
        self.is_running() && !self.shared.window_has_gone.load(SeqCst)
    }

    /// Whether the arrays that it is shown go to a video, as they do even after its window has gone.
    pub fn is_recording(&self) -> bool {
        self.is_running() && self.desc.record.is_some()
    }

    fn is_running(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }

    /// Whether it has a window, and not a file.
    pub fn has_window(&self) -> bool {
        self.has_window
    }

    /// Each fallback that it has taken, as a sentence for the user. They are logged as warnings too.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Waits until the last array has been drawn or saved, for at most `timeout`, and says whether it has.
    pub fn flush(&mut self, timeout: Duration) -> Result<bool> {
        self.shared.flushes_asked.fetch_max(self.shown, SeqCst);
        let is_done = poll(timeout, || Ok(!self.is_running() || self.shared.flushes_done.load(SeqCst) >= self.shown))?;
        if !self.is_running() {
            self.join()?;
        }
        Ok(is_done)
    }

    /// Waits until the user closes its window, and then [closes](Self::close) it. With no window it does not wait.
    pub fn wait(self) -> Result<()> {
        while self.has_window && self.is_open() {
            std::thread::sleep(Duration::from_millis(20));
        }
        self.close()
    }

    /// Reopens the viewer for another device's arrays. A recording continues in the same file.
    pub fn move_to(&mut self, context: &Context) -> Result<()> {
        self.stop()?;
        let moved = Self::start(context, self.desc.clone(), &mut self.video)?;
        *self = moved;
        Ok(())
    }

    /// Draws or saves the last array, closes the window, and finishes any video.
    pub fn close(mut self) -> Result<()> {
        self.stop()?;
        self.video.take().map_or(Ok(()), Video::finish)
    }

    fn stop(&mut self) -> Result<()> {
        self.shared.flushes_asked.store(STOP, SeqCst);
        self.join()
    }

    fn join(&mut self) -> Result<()> {
        let panicked =
            |_| Err(Error::new(ErrorKind::Panicked, "the viewer's thread panicked", "report it with its message"));
        if let Some(thread) = self.thread.take() {
            self.video = thread.join().unwrap_or_else(panicked)?;
        }
        Ok(())
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.stop().unwrap_or_else(|error| error.log_in_drop("a viewer"));
    }
}

impl std::fmt::Debug for Viewer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Viewer")
            .field("title", &self.desc.title)
            .field("is_open", &self.is_open())
            .finish_non_exhaustive()
    }
}
