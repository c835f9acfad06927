//! A window that is shown on browser pages.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::hub::{Hub, State, WindowState};
use super::message::ToPage;
use super::message::WindowId;
use super::pacing::Latest;
use crate::display::backend::WindowBackend;
use crate::display::{Canvas, Input, Picture, Present, WindowDesc};
use crate::{Error, ErrorKind, Result};

pub struct Remote {
    hub: Arc<Hub>,
    id: WindowId,
}

impl Remote {
    /// Opens a window, or returns `None` if `serve` has not been called.
    pub fn open(desc: &WindowDesc) -> Option<Self> {
        let hub = super::hub()?;
        let window = WindowState { title: desc.title.clone(), size: desc.size, scale: 1.0, ..WindowState::default() };
        let id = hub.update(|state| {
            let id = state.new_id();
            state.windows.insert(id, window);
            id
        });
        Some(Self { hub, id })
    }

    fn within<'a>(&self, state: &'a mut State) -> &'a mut WindowState {
        state.windows.get_mut(&self.id).expect("only `Drop` removes it")
    }

    fn read<T>(&self, look: impl FnOnce(&WindowState) -> T) -> T {
        look(self.within(&mut self.hub.state()))
    }

    fn change(&self, change: impl FnOnce(&mut WindowState)) {
        self.hub.update(|state| change(self.within(state)));
    }
}

fn until(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now())
}

impl WindowBackend for Remote {
    fn next_input(&mut self, deadline: Option<Instant>) -> Option<Input> {
        self.hub.wait_for(deadline.map_or(Duration::MAX, until), |state| self.within(state).inputs.pop())
    }

    /// Always true, since closing a page only hides the window.
    fn stays_open_until(&self, deadline: Instant) -> bool {
        std::thread::sleep(until(deadline));
        true
    }

    fn wants_a_frame_by(&self, deadline: Instant) -> bool {
        let is_wanted = |state: &mut State| {
            let latest = state.windows[&self.id].latest.as_ref();
            let is_hidden = state.watchers(self.id).next().is_none();
            (is_hidden || state.watchers(self.id).any(|page| page.wants_a_frame(latest))).then_some(())
        };
        self.hub.wait_for(until(deadline), is_wanted).is_some()
    }

    fn show(&mut self, canvas: &mut Canvas, _: bool) -> Result<bool> {
        let (size, number) = (canvas.size(), canvas.frames.number());
        let pixels = canvas.submit_and_read()?;
        let last = self.read(|window| window.latest.as_ref().map(|latest| latest.picture.clone()));
        // An unchanged picture is not a new frame, so that it comes to rest and is resent losslessly.
        if last.is_none_or(|last| last.size() != size || last.pixels() != pixels) {
            let picture = Arc::new(Picture::copied(size, pixels)?);
            self.change(|window| window.latest = Some(Latest { picture, number, since: Instant::now() }));
        }
        Ok(true)
    }

    fn save_screenshot(&mut self, picture: Picture, stem: &str) -> Result<Option<PathBuf>> {
        if self.hub.post(self.read(|window| window.user), ToPage::Download(self.id, picture, format!("{stem}.png"))) {
            return Ok(None);
        }
        Err(Error::new(
            ErrorKind::Io,
            "the page cannot take a screenshot: it has closed, or has stopped reading",
            "try again",
        ))
    }

    fn keeps_time(&self) -> bool {
        false
    }

    fn size(&self) -> [u32; 2] {
        self.read(|window| window.size)
    }

    fn scale(&self) -> f32 {
        self.read(|window| window.scale)
    }

    fn refresh_rate(&self) -> f64 {
        60.0
    }

    fn is_hidden(&self) -> bool {
        self.hub.state().watchers(self.id).next().is_none()
    }

    fn present(&self) -> (Present, Option<&Error>) {
        (Present::Browser, None)
    }

    /// Always true. Without vsync, frames come as fast as a page takes them.
    fn can_skip_vsync(&self) -> bool {
        true
    }

    fn is_full_screen(&self) -> bool {
        self.read(|window| window.is_full_screen)
    }

    fn set_vsync(&mut self, _: bool) {}

    /// Does nothing, since the page decides the size.
    fn set_size(&mut self, _: [u32; 2]) {}

    fn set_title(&mut self, title: &str) {
        self.change(|window| window.title = title.into());
    }

    fn set_full_screen(&mut self, full_screen: bool) {
        self.change(|window| window.is_full_screen = full_screen);
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.hub.update(|state| state.windows.remove(&self.id));
    }
}
