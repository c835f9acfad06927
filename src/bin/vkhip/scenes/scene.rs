//! What a scene is.

use glam::{Vec2, Vec3};
use vkhip::Result;
use vkhip::hip::Slice;

use super::settings::{Parameter, Settings};
use super::{Precision, Setup};
use crate::draw::{Camera, Drawing, Grid, Ray};
use crate::files::{ArrayKind, SIZES, Start};

/// The [`Scene::largest`] of a scene that is stable at any size.
pub(super) const ANY_SIZE: [usize; 4] = [usize::MAX; 4];

pub struct Scene {
    pub name: &'static str,
    /// What the scene simulates, in a sentence.
    pub about: &'static str,
    /// What the pointer does, or else what there is to see.
    pub hint: &'static str,
    pub parameters: &'static [Parameter],
    pub sizes: Sizes,
    /// What the scene puts in a slot, at a size and in a precision.
    pub grid: fn(usize, Precision) -> Grid,
    pub field: Field,
    /// Whether the last matmul writes into the slot. If not, a kernel does.
    pub matmuls_fill_the_slot: bool,
    pub gesture: Gesture,
    /// The largest size at which the scene is stable in each precision, in the order of `Precision::ALL`.
    pub largest: [usize; 4],
    /// Whether these settings, at this size, need more digits than a short precision has.
    pub needs_f32: fn(&Settings, usize) -> bool,
    pub drawing: Drawing,
    pub second_view: Option<SecondView>,
    pub camera: Camera,
    /// The frame that `render` saves, unless told otherwise.
    pub portrait_frame: usize,
    pub reference: Reference,
    /// A small square PNG, for the overlay.
    pub thumbnail: &'static [u8],
    pub oracle: Option<Oracle>,
    /// The most device memory that the scene takes apart from the ring, given the grid's side, the bytes in a matmul's input
    /// element, and whether a file was loaded.
    pub bytes: fn(usize, usize, bool) -> usize,
    pub start: fn(&Setup) -> Result<Box<dyn Simulation>>,
}

/// Another way to draw a scene, for which the slot holds something else.
pub struct SecondView {
    pub grid: fn(usize, Precision) -> Grid,
    pub drawing: Drawing,
}

/// How many cells a scene's simulation may have along a side.
#[derive(PartialEq)]
pub struct Sizes {
    pub most: usize,
    /// The defaults.
    pub on_gpu: usize,
    pub on_cpu: usize,
    /// The overlay's choices.
    pub offered_on_gpu: &'static [usize],
    pub offered_on_cpu: &'static [usize],
    /// Whether the scene uses a frame's whole time budget. A window on a GPU then chooses the size by timing it, and a window that
    /// falls behind does not try to catch up.
    pub fills_the_frame: bool,
}

impl Sizes {
    pub const FLAT: Self = Self {
        most: *SIZES.end(),
        on_gpu: 1024,
        on_cpu: 256,
        offered_on_gpu: &[256, 512, 1024, 2048, 4096],
        offered_on_cpu: &[64, 128, 256, 512],
        fills_the_frame: false,
    };
}

/// What `--dump` and `--load` hold. The number is the largest that a value may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    /// A slot's first plane.
    Real(f64),
    /// A slot's first two planes: the real and imaginary parts.
    Complex(f64),
    /// Three components in a cube, which come from [`Simulation::field`].
    Velocity(f64),
    /// The frame's number. Nothing can be loaded, and the shader counts bad frames.
    Stamp,
}

impl Scene {
    /// Returns each way to draw the scene, with what a slot then holds.
    pub fn views(&self, size: usize, precision: Precision) -> Vec<(&Drawing, Grid)> {
        let second = self.second_view.iter().map(|view| (&view.drawing, (view.grid)(size, precision)));
        [(&self.drawing, (self.grid)(size, precision))].into_iter().chain(second).collect()
    }

    /// The words that a slot needs to hold any of the views.
    pub fn slot_len(&self, size: usize, precision: Precision) -> usize {
        self.views(size, precision).iter().map(|(_, grid)| grid.len()).max().unwrap_or(0)
    }

    /// The parameter that is the time step, if the scene has one.
    pub fn dt(&self) -> Option<&'static Parameter> {
        self.parameters.iter().find(|parameter| parameter.key == "dt")
    }

    pub fn array_kind(&self) -> ArrayKind {
        let (is_complex, is_cube, largest) = match self.field {
            Field::Real(largest) => (false, false, largest),
            Field::Complex(largest) => (true, false, largest),
            Field::Velocity(largest) => (false, true, largest),
            Field::Stamp => (false, false, f64::INFINITY),
        };
        ArrayKind { is_complex, is_cube, largest, most_cells: self.sizes.most }
    }

    /// Formats a size, as in "64 × 64".
    pub fn spell_size(&self, size: usize) -> String {
        vec![size.to_string(); if self.array_kind().is_cube { 3 } else { 2 }].join(" × ")
    }
}

/// What the left button does.
#[derive(Clone, Copy, PartialEq)]
pub enum Gesture {
    /// A press on the unit square is a [`Touch`]. Elsewhere, a drag orbits the camera.
    Brush,
    /// A click shoots along the pointer's ray. A drag stirs in the unit cube, and elsewhere it orbits.
    Shot,
}

/// A picture that is known to be right, drawn as `check::picture` says.
pub struct Reference {
    pub png: &'static [u8],
    pub size: usize,
    /// How many frames are run. They are few, since a stirred fluid is chaotic, and drivers drift apart.
    pub frames: usize,
}

/// A quantity against time, as this run has measured it and as it was published.
pub struct Chart {
    pub title: &'static str,
    pub published: Vec<[f64; 2]>,
    /// The settings under which the two curves should agree.
    pub published_for: &'static [(&'static Parameter, f64)],
    /// The least size at which the two curves agree.
    pub least_size: usize,
    pub measured: Vec<[f64; 2]>,
}

impl Chart {
    /// The last time that was published.
    pub fn end(&self) -> f64 {
        self.published.last().map_or(0.0, |&[time, _]| time)
    }
}

/// A run whose result is known.
pub struct Oracle {
    pub against: &'static str,
    pub size: usize,
    /// `--set` pairs, separated by spaces, with which one frame does the whole run.
    pub set: &'static str,
    pub start: Option<fn(usize) -> Start>,
    /// Returns the error, given the main field (planes one after another) and its side.
    pub error: fn(&[f32], usize) -> f64,
    /// The most that the error may be, in the order of `Precision::ALL`.
    pub limits: [f64; 4],
}

/// The pointer, pressed on the unit square.
#[derive(Clone, Copy)]
pub struct Touch {
    /// The pointer's previous position, if it is being dragged.
    pub from: Option<Vec2>,
    pub to: Vec2,
    pub shift: bool,
}

pub trait Simulation {
    /// Queues `frames` frames, and the work that fills `slot` with the last. With 0 frames, it fills `slot` with the current state.
    fn compute(&mut self, slot: Slice<f32>, frames: usize) -> Result<()>;
    /// Takes up new values of its parameters, and goes on from where it is.
    fn tune(&mut self, settings: &Settings) -> Result<()>;
    fn touch(&mut self, _: Touch) -> Result<()> {
        Ok(())
    }
    fn shoot(&mut self, _: Ray) -> Result<()> {
        Ok(())
    }
    /// The pointer has been dragged between two points of the unit cube.
    fn stir(&mut self, _from: Vec3, _to: Vec3, _is_first: bool) -> Result<()> {
        Ok(())
    }
    /// Goes back to the initial condition that its settings name.
    fn replay(&mut self) -> Result<()> {
        Ok(())
    }
    /// False for a test card that is written by fills.
    fn multiplies(&self) -> bool {
        true
    }
    /// A consequence of its settings that the user should know, for the start-up line and the overlay.
    fn remark(&self) -> Option<&'static str> {
        None
    }
    /// Returns the main field, if the slot does not hold it. Waits for the stream.
    fn field(&self) -> Result<Option<Vec<f32>>> {
        Ok(None)
    }
    fn chart(&self) -> Option<&Chart> {
        None
    }
    /// Lets go of the slots that it has been given, since their ring has gone.
    fn forget_slots(&mut self) {}
    /// Fails if the simulation has diverged. It may wait for the stream.
    fn verify(&self) -> Result<()> {
        Ok(())
    }
    /// Which of the scene's views the last slot was filled for.
    fn view(&self) -> usize {
        0
    }
    /// The shader's `view.parameter`.
    fn view_parameter(&self) -> f32;
}

/// A [`Scene::start`] for a simulation that is generic over its matmuls' input, and has a `new`.
macro_rules! in_any_precision {
    ($simulation:ident) => {
        |setup| {
            use $crate::scenes::Precision::*;
            Ok(match setup.matmuls.precision {
                F32 | Tf32 => Box::new($simulation::<f32>::new(setup)?),
                F16 => Box::new($simulation::<vkhip::half::f16>::new(setup)?),
                Bf16 => Box::new($simulation::<vkhip::half::bf16>::new(setup)?),
            })
        }
    };
}
pub(super) use in_any_precision;
