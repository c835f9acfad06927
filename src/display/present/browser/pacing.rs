//! Flow control for one window on one page: which frame to send next, and at what quality.
//!
//! A page acknowledges each frame once it has drawn it, and is never more than two behind. So on a slow link frames are skipped,
//! and none waits in a queue.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::display::Picture;

/// The most frames that may be unacknowledged. With two, one frame travels while the next is drawn and encoded.
const MOST_UNANSWERED: usize = 2;

/// A picture that has not changed for this long is sent again, losslessly.
pub const AT_REST: Duration = Duration::from_millis(300);

/// The JPEG quality falls while acknowledgements take longer than this, and otherwise rises.
const PROMPT: Duration = Duration::from_millis(100);
const WORST: u8 = 40;
const BEST: u8 = 85;

/// A window's latest frame.
pub struct Latest {
    pub picture: Arc<Picture>,
    pub number: u64,
    pub since: Instant,
}

pub struct Pacing {
    /// The number of the last frame sent, and whether it was lossless.
    sent: Option<(u64, bool)>,
    /// When each unacknowledged frame was sent. A PNG has `None`, since its delay says nothing about a JPEG's.
    unanswered: VecDeque<Option<Instant>>,
    quality: u8,
}

impl Pacing {
    pub fn new() -> Self {
        Self { sent: None, unanswered: VecDeque::new(), quality: BEST }
    }

    /// Whether a new frame would be sent at once.
    pub fn wants_a_frame(&self, latest: Option<&Latest>) -> bool {
        self.unanswered.len() + usize::from(latest.is_some_and(|latest| self.lacks(latest))) < MOST_UNANSWERED
    }

    fn lacks(&self, latest: &Latest) -> bool {
        self.sent.is_none_or(|(number, _)| number != latest.number)
    }

    /// Decides whether to send `latest` now. Returns `Some(Some(quality))` for a JPEG, `Some(None)` for a PNG,
    /// and `None` to wait.
    pub fn send(&mut self, latest: &Latest, now: Instant) -> Option<Option<u8>> {
        let is_lossy = self.sent == Some((latest.number, false));
        let quality = if self.lacks(latest) && self.unanswered.len() < MOST_UNANSWERED {
            Some(self.quality)
        } else if is_lossy && self.unanswered.is_empty() && now >= latest.since + AT_REST {
            None
        } else {
            return None;
        };
        self.sent = Some((latest.number, quality.is_none()));
        self.unanswered.push_back(quality.map(|_| now));
        Some(quality)
    }

    pub fn answer(&mut self, now: Instant) {
        if let Some(Some(sent)) = self.unanswered.pop_front() {
            self.quality = if now - sent > PROMPT { self.quality - 5 } else { self.quality + 1 }.clamp(WORST, BEST);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_two_frames_behind_at_most_and_ends_on_a_lossless_one() {
        let (mut pacing, start) = (Pacing::new(), Instant::now());
        let picture = Arc::new(Picture::new([1, 1], vec![[0; 4]]).unwrap());
        let frame = |number| Latest { picture: picture.clone(), number, since: start };
        assert_eq!(
            [1, 2, 3].map(|number| pacing.send(&frame(number), start)),
            [Some(Some(BEST)), Some(Some(BEST)), None]
        );
        assert!(!pacing.wants_a_frame(Some(&frame(3))));

        pacing.answer(start + 2 * PROMPT);
        assert_eq!(pacing.send(&frame(9), start), Some(Some(BEST - 5)));
        (0..2).for_each(|_| pacing.answer(start));
        assert!(pacing.wants_a_frame(Some(&frame(9))));
        assert_eq!([start, start + AT_REST].map(|now| pacing.send(&frame(9), now)), [None, Some(None)]);
        pacing.answer(start + AT_REST);
        assert_eq!(pacing.send(&frame(9), start + 9 * AT_REST), None);
    }
}
