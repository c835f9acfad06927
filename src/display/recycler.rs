//! Using things again once the frame that used them has finished.

use std::collections::VecDeque;

pub(super) struct Recycler<T> {
    /// Each with how many frames must have finished before it is free, the oldest first.
    used: VecDeque<(u64, T)>,
}

impl<T> Default for Recycler<T> {
    fn default() -> Self {
        Self { used: VecDeque::new() }
    }
}

impl<T> Recycler<T> {
    pub fn take(&mut self, finished: u64) -> Option<T> {
        self.used.pop_front_if(|(free_at, _)| *free_at <= finished).map(|(_, thing)| thing)
    }

    /// `frame` is numbered from 0.
    pub fn put(&mut self, frame: u64, thing: T) {
        self.used.push_back((frame + 1, thing));
    }
}
