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
mod colormap;
mod compositor;
mod controls;
mod desc;
mod grid;
mod measure;
mod number;
mod offscreen;
mod overrides;
mod painter;
mod percentiles;
mod reading;
mod reduction;
mod render_thread;
mod renderer;
mod scale;
mod screen;
mod shown;
mod sort_key;
mod style;
mod style_keys;
mod triple_buffer;
mod view;

/// The Rust argument structs that are generated for the kernels in this folder's `.hip` files.
mod hip {
    include!(concat!(env!("OUT_DIR"), "/viewer.rs"));
}

use std::path::PathBuf;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

pub use array::{Array, MOST_ELEMENTS};
pub use colormap::Colormap;
pub use desc::{Target, ViewerDesc};
pub use number::{Element, Number};
use offscreen::{File, Offscreen, Place};
use painter::Painter;
pub use reading::Pointer;
use render_thread::{Output, RenderThread, STOP, Shared};
pub use renderer::Renderer;
use screen::Screen;
pub use style::{Aspect, Layout, Norm, Origin, Style};
use triple_buffer::TripleBuffer;

use crate::display::{Key, Picture, Video, Window, WindowDesc};
use crate::hip::Stream;
use crate::util::{impl_debug, lock, poll, poll_gently};
use crate::{Context, Error, ErrorKind, Memory, Result};

/// A window that shows arrays, with a thread of its own. With no display, it keeps a PNG up to date instead.
///
/// Dropping a viewer [closes](Self::close) it, and logs any error.
pub struct Viewer {
    shared: Arc<Shared>,
    /// The render thread, or `None` once it has been joined.
    thread: Option<JoinHandle<Result<Option<Video>>>>,
    /// The recording, while no render thread owns it.
    video: Option<Video>,
    desc: ViewerDesc,
    /// How many calls to `show` have queued a copy.
    shown: u64,
    has_window: bool,
    notices: Vec<String>,
    picture: Arc<Mutex<Option<Picture>>>,
}

/// Opens the window, and adds a notice for each fallback taken.
fn open_screen(context: &Context, desc: &ViewerDesc, notices: &mut Vec<String>) -> Result<Output> {
    let window = Window::open(context.vulkan(), &WindowDesc::new(&desc.title).size(desc.size.unwrap_or([800, 650])))?;
    let staged = context.check_memory(Memory::Shared).err().filter(|_| context.hip().info().is_gpu());
    notices.extend(staged.map(|error| format!("{}, so each picture is staged through the host", error.cause())));
    notices.extend(window.fallback_reason().map(|error| format!("{}, so the window presents by copy", error.cause())));
    Ok(Output::Screen(Box::new(Screen::new(context, window, &desc.title, &desc.stem()))))
}

fn open_file(desc: &ViewerDesc, notices: &mut Vec<String>) -> Result<Output> {
    let why = crate::display::connect().err().map_or("there is no window".into(), |error| error.cause().to_owned());
    let file = File::new(&desc.stem()).map_err(|unwritable| unwritable.context(&why))?;
    notices.push(format!(
        "{why}, so {:?} is kept up to date in {}; to watch in a browser, also over SSH, first call \
         vkhip.serve(), or in Rust display::serve",
        desc.title,
        file.path.display()
    ));
    Ok(Output::Offscreen(Offscreen::new(Place::File(file), desc.size)))
}

impl Viewer {
    /// Opens a viewer for the arrays of one compute device, given a context or another [`Target`]. To present with a swapchain
    /// and not by copy, make the context with [`presenting`](crate::ContextDesc::presenting).
    pub fn open<'a>(target: impl Into<Target<'a>>, desc: impl Into<ViewerDesc>) -> Result<Self> {
        let desc = desc.into();
        let mut video = desc.record.as_ref().map(Video::create).transpose()?;
        Self::start(target.into(), desc, &mut video)
    }

    /// Starts the render thread, which takes over `video`. After an error, the caller keeps the video.
    fn start(target: Target, desc: ViewerDesc, video: &mut Option<Video>) -> Result<Self> {
        if let Some([width, height]) = desc.size.filter(|size| size.contains(&0)) {
            return Err(Error::invalid(format!("a viewer cannot be {width} × {height}"), "give it at least one pixel"));
        }
        let painter = Painter::new(match target {
            Target::Window(context) => context.hip(),
            Target::File(device) | Target::Memory(device) => device,
        })?;
        let (mut notices, picture) = (Vec::new(), Arc::<Mutex<_>>::default());
        let output = match target {
            Target::Window(context) => match open_screen(context, &desc, &mut notices) {
                Err(error) if error.kind() == ErrorKind::NoDisplay => open_file(&desc, &mut notices)?,
                opened => opened?,
            },
            Target::File(_) => open_file(&desc, &mut notices)?,
            Target::Memory(_) => Output::Offscreen(Offscreen::new(Place::Memory(picture.clone()), desc.size)),
        };
        notices.iter().for_each(|notice| log::warn!("{notice}"));

        let shared = Arc::new(Shared {
            triple_buffer: TripleBuffer::new(&painter.stream, &painter.kernels),
            flushes_asked: 0.into(),
            flushes_done: 0.into(),
            awaits_recording: false.into(),
            window_has_gone: false.into(),
            input_state: Mutex::default(),
        });
        let has_window = matches!(output, Output::Screen(_));
        // The video goes to the thread only once that exists, so a failure to spawn it loses no frames.
        let (video_sender, video_receiver) = mpsc::channel();
        let for_thread = shared.clone();
        let run = move || RenderThread::new(for_thread, painter, output, video_receiver.recv().ok()).run();
        let thread =
            Some(std::thread::Builder::new().name("vkhip viewer".into()).spawn(run).map_err(Error::no_thread)?);
        if let Some(video) = video.take() {
            // The thread waits on the receiver, so this cannot fail.
            let _ = video_sender.send(video);
        }
        Ok(Self { shared, thread, video: None, desc, shown: 0, has_window, notices, picture })
    }

    /// Shows an array as it is after the work now queued on `stream`. Later work on that stream may overwrite it. Up to eight
    /// arrays, as in `[guess, truth]`, stand side by side, with one zoom and one range.
    ///
    /// This call waits for neither the device nor the window. The exception is a viewer that records, which
    /// first waits until the previous array is in its video. Recording goes on after the window has been
    /// closed. Any error from the viewer's thread is returned here.
    pub fn show<'a>(&mut self, stream: &Stream, arrays: impl Into<Vec<Array<'a>>>, style: &Style) -> Result<()> {
        let timeout = stream.device().timeout();
        if !self.wait_for_recorder(timeout) {
            return Err(Error::timeout("the last array to be recorded", timeout));
        }
        if !self.is_running() {
            return self.join();
        }
        self.shared.triple_buffer.put(stream, arrays.into(), style)?;
        self.shared.awaits_recording.store(self.desc.record.is_some(), SeqCst);
        self.shown += 1;
        Ok(())
    }

    /// Waits at most `timeout` for the previous array to be recorded, as [`show`](Self::show) does first.
    /// Returns false on a timeout.
    pub fn wait_for_recorder(&self, timeout: Duration) -> bool {
        let is_ready = || Ok(!self.shared.awaits_recording.load(SeqCst) || !self.is_running());
        poll_gently(timeout, is_ready).unwrap_or(true)
    }

    /// Returns where the pointer is, if it is over an element. Never waits.
    ///
    /// Each button press is queued, with its element, until a call returns it. So no click is missed, up to 256. From the first
    /// call on, the left button belongs to the program, and only the middle one pans.
    pub fn pointer(&self) -> Option<Pointer> {
        let mut input_state = lock(&self.shared.input_state);
        input_state.is_wanted = true;
        input_state.presses.pop_front().or_else(|| input_state.pointer.clone().filter(|_| self.is_open()))
    }

    /// Returns the keys pressed since the last call, oldest first, and 256 at most. Never waits.
    ///
    /// A character is reported as typed, such as `H` or `!`. A key that is held repeats. The viewer's own shortcuts are reported
    /// too, and still take effect.
    pub fn keys(&self) -> Vec<Key> {
        lock(&self.shared.input_state).keys.drain(..).collect()
    }

    /// With [`Target::Memory`], takes the newest picture, unless it has been taken already. The viewer makes a few pictures a
    /// second, and one after a [`flush`](Self::flush).
    pub fn take_picture(&self) -> Option<Picture> {
        lock(&self.picture).take()
    }

    /// False once the viewer's window has been closed, or its display has gone.
    pub fn is_open(&self) -> bool {
        self.is_running() && !self.shared.window_has_gone.load(SeqCst)
    }

    /// Whether shown arrays are being recorded to a video. Recording goes on even after the window has gone.
    pub fn is_recording(&self) -> bool {
        self.is_running() && self.desc.record.is_some()
    }

    fn is_running(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }

    /// Whether the viewer has a window, on a desktop or in a browser.
    pub fn has_window(&self) -> bool {
        self.has_window
    }

    /// One sentence for the user about each fallback that the viewer has taken. Each is also logged as a warning.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Waits at most `timeout` until the last array has been drawn or saved. Returns false on a timeout.
    pub fn flush(&mut self, timeout: Duration) -> Result<bool> {
        self.shared.flushes_asked.fetch_max(self.shown, SeqCst);
        let is_done = poll(timeout, || Ok(!self.is_running() || self.shared.flushes_done.load(SeqCst) >= self.shown))?;
        if !self.is_running() {
            self.join()?;
        }
        Ok(is_done)
    }

    /// Waits until the user closes the window, and then [closes](Self::close) the viewer. With no window there is no wait.
    pub fn wait(self) -> Result<()> {
        while self.has_window && self.is_open() {
            std::thread::sleep(Duration::from_millis(20));
        }
        self.close()
    }

    /// Reopens the viewer for another device's arrays. A recording continues in the same file.
    pub fn move_to<'a>(&mut self, target: impl Into<Target<'a>>) -> Result<()> {
        self.stop()?;
        let moved = Self::start(target.into(), self.desc.clone(), &mut self.video)?;
        *self = moved;
        Ok(())
    }

    /// Draws or saves the last array, closes the window, and finishes any video.
    pub fn close(mut self) -> Result<()> {
        self.stop()?;
        match self.video.take() {
            Some(video) => video.finish(),
            None => Ok(()),
        }
    }

    /// Closes the viewer after a failure, without letting its video replace an older file. Returns the file
    /// with the frames so far.
    pub fn abandon(mut self) -> Result<Option<PathBuf>> {
        self.stop()?;
        Ok(self.video.take().and_then(Video::abandon))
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

impl_debug!(Viewer, |viewer| title = viewer.desc.title, is_open = viewer.is_open());
