//! Keeping the simulation to the clock, whatever the rate of pictures.

use std::time::Duration;

/// Frames of the simulation in a second, as `render` counts them.
pub const RATE: f64 = 60.0;
/// A picture that is later than this many seconds slows the simulation down, since catching up would make it later still.
const LATEST: f64 = 0.1;

pub struct Pace {
    rate: f64,
    owed: f64,
}

impl Pace {
    /// A screen faster than [`RATE`] gets one simulation frame for each picture, with a time step that is shorter in proportion.
    pub fn for_screen(refresh_rate: f64) -> Self {
        Self { rate: if refresh_rate > 1.02 * RATE { refresh_rate } else { RATE }, owed: 0.0 }
    }

    /// What a step's time is multiplied by.
    pub fn time_scale(&self) -> f64 {
        RATE / self.rate
    }

    /// How many frames to simulate for a picture that comes `elapsed` after the last.
    pub fn frames(&mut self, elapsed: Duration) -> usize {
        self.owed = (self.owed + elapsed.as_secs_f64() * self.rate).min(LATEST * self.rate);
        // Prefer one frame, so that jitter on a 60 Hz screen does not give none and then two.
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
            let mut pace = Pace::for_screen(60.0);
            let frames: usize = (0..10 * rate).map(|_| pace.frames(Duration::from_secs(1) / rate)).sum();
            assert!(frames.abs_diff(600) <= 1, "{frames} at {rate}");
        }
    }

    #[test]
    fn a_fast_screen_gets_a_new_frame_in_every_picture_at_the_same_speed() {
        let mut pace = Pace::for_screen(144.0);
        assert!((0..1440).all(|_| pace.frames(Duration::from_secs(1) / 144) == 1));
        assert!((1440.0 * pace.time_scale() - 600.0).abs() < 1e-9);
    }

    #[test]
    fn jitter_gives_one_frame_each_and_a_long_stall_is_forgiven() {
        let mut pace = Pace::for_screen(60.0);
        assert!([25_000, 8_334].repeat(50).into_iter().all(|micros| pace.frames(Duration::from_micros(micros)) == 1));
        assert_eq!([60_000, 17].map(|millis| pace.frames(Duration::from_millis(millis))), [6, 1]);
    }
}
