//! When each side waited and worked in a frame, and whether they were in one slot at once.

/// The two clocks may disagree by this many seconds, so a shorter overlap proves nothing.
const TOLERANCE: f64 = 200e-6;

/// One frame, in seconds.
#[derive(Clone)]
pub struct Timing {
    /// The stream's turn that made the frame. A sabotage may take more before Vulkan's.
    pub turns: Vec<Turn>,
    /// When Vulkan had drawn the frame before, started on this one, had its data, and had drawn it.
    pub vulkan: [f64; 4],
}

#[derive(Clone, Copy)]
pub struct Turn {
    pub slot: usize,
    /// When the stream had handed over the slot before, had this one, had computed, and had handed it over.
    pub times: [f64; 4],
}

impl Timing {
    pub fn own(&self) -> Turn {
        self.turns[0]
    }

    /// Whether Vulkan read the slot before the stream had filled it, or after the stream had begun to fill it again.
    pub fn is_a_race(&self) -> bool {
        let (own, [_, started, _, drawn]) = (self.own(), self.vulkan);
        let read_early = started + TOLERANCE < own.times[2];
        let overwritten =
            self.turns[1..].iter().any(|later| later.slot == own.slot && later.times[1] + TOLERANCE < drawn);
        read_early || overwritten
    }
}
