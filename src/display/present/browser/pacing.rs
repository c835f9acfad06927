//! How far one page has got with one window, and so what it is sent next.
//!
//! A page answers each frame once it has drawn it, and is never more than two behind. So on a slow link frames are skipped,
//! and none waits in a queue.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::display::Picture;

/// One frame travels while the next is drawn and encoded.
const MOST_UNANSWERED: usize = 2;

/// A picture that has stood for this long is sent again, without loss.
pub const AT_REST: Duration = Duration::from_millis(300);

/// JPEG's quality falls while answers take longer than this, and rises while they do not.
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
    /// The last frame that was sent, and whether that was without loss.
    sent: Option<(u64, bool)>,
    /// When each was sent, unless it is a PNG, whose time says nothing of JPEG's.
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

    /// If `latest` is to be sent now, it gives the quality of its JPEG, or `None` for a PNG.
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
