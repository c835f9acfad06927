//! Keeping the simulation to the clock, whatever the rate of pictures.

use std::time::Duration;

/// Frames of the simulation in a second.
const RATE: f64 = 60.0;
/// Beyond this many frames to a picture the simulation slows down, since catching up would only make it later still.
const MOST: f64 = 6.0;

#[derive(Default)]
pub struct Pace {
    owed: f64,
}

impl Pace {
    /// How many frames to simulate for a picture that comes `elapsed` after the last.
    pub fn frames(&mut self, elapsed: Duration) -> usize {
        self.owed = (self.owed + elapsed.as_secs_f64() * RATE).min(MOST);
        // One is preferred, so that jitter on a 60 Hz screen does not give none and then two.
        let frames = if (0.25..1.75).contains(&self.owed) { 1.0 } else { self.owed.round().max(0.0) };
        self.owed -= frames;
        frames as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_seconds_are_600_frames_at_any_rate_of_pictures() {
        for rate in [12, 25, 60, 75, 144, 2000] {
            let mut pace = Pace::default();
            let frames: usize = (0..10 * rate).map(|_| pace.frames(Duration::from_secs(1) / rate)).sum();
            assert!(frames.abs_diff(600) <= 1, "{frames} at {rate}");
        }
    }

    #[test]
    fn jitter_gives_one_frame_each_and_a_long_stall_is_forgiven() {
        let mut pace = Pace::default();
        assert!([25_000, 8_334].repeat(50).into_iter().all(|micros| pace.frames(Duration::from_micros(micros)) == 1));
        assert_eq!([60_000, 17].map(|millis| pace.frames(Duration::from_millis(millis))), [6, 1]);
    }
}
