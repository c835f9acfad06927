//! The state shared by the windows and the pages that watch them. Its lock is never held while drawing, encoding or sending.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::message::{FromPage, ToPage, WindowId};
use super::pacing::{AT_REST, Latest, Pacing};
use crate::display::Input;
use crate::display::input::Backlog;
use crate::util::lock;

const MOST_PAGES: usize = 16;
/// The most pings, pongs and screenshots that may queue up for a page that has stopped reading.
const MOST_POSTED: usize = 4;

pub type PageId = u64;

#[derive(Default)]
pub struct Hub {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub struct State {
    pub windows: BTreeMap<WindowId, WindowState>,
    pages: BTreeMap<PageId, Page>,
    last_id: u64,
}

#[derive(Default)]
pub struct WindowState {
    pub title: String,
    /// The size and the scale are those most recently reported by any page.
    pub size: [u32; 2],
    pub scale: f32,
    pub is_full_screen: bool,
    pub inputs: Backlog,
    pub latest: Option<Latest>,
    /// The page that last sent input to this window.
    pub user: PageId,
}

#[derive(Default)]
struct Page {
    windows: BTreeMap<WindowId, ClientState>,
    posted: VecDeque<ToPage>,
    /// The window that was last sent to this page. Windows take turns, starting after this one.
    last_served: WindowId,
}

/// What one page knows of one window. The page is sent only what differs, so nothing piles up if it stalls.
#[derive(Default)]
struct ClientState {
    title: Option<String>,
    is_full_screen: bool,
    /// `None` until the page has reported the window's size. From then on, the page is sent frames.
    pacing: Option<Pacing>,
}

impl State {
    pub fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn has_page(&self, page: PageId) -> bool {
        self.pages.contains_key(&page)
    }

    pub fn watchers(&self, window: WindowId) -> impl Iterator<Item = &Pacing> {
        self.pages.values().filter_map(move |page| page.windows.get(&window)?.pacing.as_ref())
    }
}

impl Hub {
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state());
        self.changed.notify_all();
        result
    }

    /// Sleeps until `answer` returns `Some`, for at most `timeout`.
    pub fn wait_for<T>(&self, timeout: Duration, mut answer: impl FnMut(&mut State) -> Option<T>) -> Option<T> {
        let mut found = None;
        let waited = self.changed.wait_timeout_while(self.state(), timeout, |state| {
            found = answer(state);
            found.is_none()
        });
        drop(waited.unwrap_or_else(PoisonError::into_inner));
        found
    }

    pub fn join(&self) -> Result<PageId, String> {
        self.update(|state| {
            if state.pages.len() == MOST_PAGES {
                return Err(format!("{MOST_PAGES} pages are open already."));
            }
            let id = state.new_id();
            state.pages.insert(id, Page::default());
            Ok(id)
        })
    }

    pub fn leave(&self, page: PageId) {
        self.update(|state| {
            if state.pages.remove(&page).is_none() {
                return;
            }
            // The page may have left with a button held down.
            for window in state.windows.values_mut().filter(|window| window.user == page) {
                window.is_full_screen = false;
                window.inputs.push(Input::Unfocused);
                window.inputs.push(Input::PointerLeft);
            }
        });
    }

    /// Queues a message for a page. Returns false if the page has left, or its queue is full.
    pub fn post(&self, page: PageId, message: ToPage) -> bool {
        self.update(|state| {
            let page = state.pages.get_mut(&page).filter(|page| page.posted.len() < MOST_POSTED);
            page.map(|page| page.posted.push_back(message)).is_some()
        })
    }

    pub fn handle_message(&self, page: PageId, id: WindowId, said: FromPage) {
        self.update(|State { windows, pages, .. }| {
            // The window may have closed meanwhile.
            let client = pages.get_mut(&page).and_then(|page| page.windows.get_mut(&id));
            let Some((client, window)) = client.zip(windows.get_mut(&id)) else { return };
            match said {
                FromPage::Size(size, scale) => {
                    client.pacing.get_or_insert_with(Pacing::new);
                    window.resize(size, scale);
                }
                FromPage::Shown => client.pacing.iter_mut().for_each(|pacing| pacing.answer(Instant::now())),
                FromPage::FullScreen(is_full) => (client.is_full_screen, window.is_full_screen) = (is_full, is_full),
                FromPage::Input(input) => {
                    window.user = page;
                    input.into_iter().for_each(|input| window.inputs.push(input));
                }
            }
        });
    }

    /// Waits for the next message to send to a page. Returns `None` once the page has left.
    pub fn next_for(&self, id: PageId) -> Option<ToPage> {
        let look = |State { windows, pages, .. }: &mut State| match pages.get_mut(&id) {
            Some(page) => page.next(id, windows).map(Some),
            None => Some(None),
        };
        // Poll, since nothing signals the moment when a picture has been unchanged for `AT_REST`.
        std::iter::repeat_with(|| self.wait_for(AT_REST / 3, look)).flatten().next()?
    }
}

impl WindowState {
    fn resize(&mut self, size: [u32; 2], scale: f32) {
        if std::mem::replace(&mut self.scale, scale) != scale {
            self.inputs.push(Input::Scaled(scale));
        }
        let is_same = std::mem::replace(&mut self.size, size) == size;
        self.inputs.push(if is_same { Input::Exposed } else { Input::Resized(size) });
    }
}

impl Page {
    fn next(&mut self, page: PageId, windows: &BTreeMap<WindowId, WindowState>) -> Option<ToPage> {
        if let Some(message) = self.posted.pop_front() {
            return Some(message);
        }
        if let Some(&closed) = self.windows.keys().find(|id| !windows.contains_key(id)) {
            self.windows.remove(&closed);
            return Some(ToPage::Close(closed));
        }
        let mut in_turn = windows.range(self.last_served + 1..).chain(windows.range(..=self.last_served));
        in_turn.find_map(|(&id, window)| {
            self.windows.entry(id).or_default().next(page, id, window).inspect(|_| self.last_served = id)
        })
    }
}

impl ClientState {
    fn next(&mut self, page: PageId, id: WindowId, window: &WindowState) -> Option<ToPage> {
        if self.title.as_ref() != Some(&window.title) {
            return Some(ToPage::Title(id, self.title.insert(window.title.clone()).clone()));
        }
        if window.user == page && self.is_full_screen != window.is_full_screen {
            self.is_full_screen = window.is_full_screen;
            return Some(ToPage::FullScreen(id, self.is_full_screen));
        }
        let latest = window.latest.as_ref()?;
        let quality = self.pacing.as_mut()?.send(latest, Instant::now())?;
        Some(ToPage::Frame(id, latest.picture.clone(), quality))
    }
}
