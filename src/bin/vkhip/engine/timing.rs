//! When each side waited and worked in a frame, and whether they were in one slot at once.

/// One frame, in seconds.
#[derive(Clone)]
pub struct Timing {
    /// The stream's turn that made the frame. A sabotage may take more before Vulkan's.
    pub turns: Vec<Turn>,
    /// When Vulkan had drawn the frame before, started on this one, had its data, and had drawn it.
    pub vulkan: [f64; 4],
    /// The multiplications and additions of a turn's matmuls.
    pub operations: f64,
    /// Whether Vulkan read another turn's data. The times cannot say, since two clocks may disagree.
    pub is_a_race: bool,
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
}
