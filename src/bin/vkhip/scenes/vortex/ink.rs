//! The ink in the box: what each flow begins with, what the sources and the pointer add, and how it ages.

use glam::DVec3;
use vkhip::Result;
use vkhip::hip::Slice;
use vkhip::hip::blas::Element;

use super::line::Line;
use super::pours::{self, LIFE};
use super::shadow::Shadow;
use super::tracers::{self, Owner, Pour, Tracers};
use super::transform::Resolution;
use crate::kernels::Kernels;
use crate::scenes::Setup;

/// How many colours `ink.wgsl` has.
const COLOURS: u8 = 8;
/// The area that all of a flow's tracers would cover if none hid another, with the box's side as 1.
const AREA_OF_PLUMES: f64 = 2.3;
const AREA_OF_LINES: f64 = 0.4;

pub struct Ink<T> {
    pub tracers: Tracers,
    shadow: Shadow<T>,
    /// The colour that the pointer used last, and how long its ink has left.
    pointers_colour: u8,
    pointers_time_left: f64,
}

impl<T: Element> Ink<T> {
    pub fn new(setup: &Setup, resolution: Resolution) -> Result<Self> {
        let kernels = Kernels::load(setup.stream, &super::ink_kernels::SOURCE)?;
        Ok(Self {
            shadow: Shadow::new(setup, &kernels)?,
            tracers: Tracers::new(setup, &kernels, resolution, tracers::count_for(resolution.cells))?,
            pointers_colour: 5,
            pointers_time_left: 0.0,
        })
    }

    /// Only the plumes have sources, and only their ink has weight.
    pub fn has_sources(&self) -> bool {
        self.tracers.has_weight()
    }

    pub fn clear(&mut self) -> Result<()> {
        self.tracers.unit_of_weight = 0.0;
        self.tracers.empty(Owner::Flow, false)?;
        self.tracers.empty(Owner::Pointer, true)
    }

    /// Gives each line a colour of its own. A line that is alone gets four.
    pub fn begin_around(&mut self, lines: &[Line]) -> Result<()> {
        for (colour, line) in (0..).zip(lines) {
            let colours: &[u8] = if lines.len() == 1 { &[0, 2, 3, 1] } else { &[colour] };
            self.pour(Owner::Flow, pours::sleeve(line, 1.0 / lines.len() as f64, colours))?;
        }
        Ok(())
    }

    pub fn begin_plumes(&mut self, puffs: Vec<Pour>) -> Result<()> {
        self.tracers.empty(Owner::Flow, true)?;
        self.tracers.unit_of_weight = pours::unit_of_weight(self.tracers.pool(Owner::Flow).tracers.len());
        self.pour(Owner::Flow, puffs)
    }

    fn pour(&mut self, owner: Owner, pours: impl IntoIterator<Item = Pour>) -> Result<()> {
        pours.into_iter().try_for_each(|pour| self.tracers.pour(owner, pour))
    }

    /// Advances the ink by the interval `elapsed`, which ends at `time`.
    pub fn age(&mut self, time: f64, elapsed: f64) -> Result<()> {
        if self.has_sources() {
            self.pour(Owner::Flow, pours::from_the_sources(time, elapsed))?;
        }
        self.pointers_time_left -= elapsed;
        if self.pointers_time_left <= 0.0 {
            return self.tracers.empty(Owner::Pointer, true);
        }
        // Pouring invisible tracers moves the pointer's ink towards the old end of its pool, where it fades.
        self.tracers.pour(Owner::Pointer, Pour { share: elapsed / LIFE, ..Pour::default() })
    }

    pub fn take_the_next_colour(&mut self) {
        self.pointers_colour = (self.pointers_colour + 1) % COLOURS;
    }

    pub fn pour_around(&mut self, ring: &Line) -> Result<()> {
        self.pointers_time_left = LIFE;
        self.pour(Owner::Pointer, pours::sleeve(ring, 0.25, &[self.pointers_colour]))
    }

    pub fn pour_along(&mut self, from: DVec3, to: DVec3) -> Result<()> {
        self.pointers_time_left = LIFE;
        let share = from.distance(to) / 10.0;
        self.tracers.pour(
            Owner::Pointer,
            Pour { from, to, radius: 0.11, share, colour: self.pointers_colour, opacity: 1.0, weight: 0 },
        )
    }

    /// The area that a tracer covers.
    pub fn area_of_a_tracer(&self) -> f64 {
        let area = if self.has_sources() { AREA_OF_PLUMES } else { AREA_OF_LINES };
        area / self.tracers.pool(Owner::Flow).tracers.len() as f64
    }

    pub fn write(&self, slot: Slice<f32>) -> Result<()> {
        self.shadow.write(&self.tracers, slot)
    }
}
