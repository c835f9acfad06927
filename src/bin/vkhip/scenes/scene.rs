//! What a scene is.

use glam::Vec2;
use vkhip::Result;
use vkhip::hip::Slice;

use super::Setup;
use super::settings::{Parameter, Settings};
use crate::draw::{Camera, Drawing};
use crate::files::Start;

/// For a scene that no size upsets.
pub(super) const ANY_SIZE: [usize; 4] = [usize::MAX; 4];

pub struct Scene {
    pub name: &'static str,
    /// What it simulates, in a sentence.
    pub about: &'static str,
    /// What the pointer does, or else what there is to see.
    pub hint: &'static str,
    pub parameters: &'static [Parameter],
    /// How many planes of f32 it puts in a slot, up to four.
    pub planes: usize,
    pub field: Field,
    /// The largest size at which it is stable in each precision, in the order of `Precision::ALL`.
    pub largest: [usize; 4],
    /// Whether these settings, at this size, need more digits than a short precision has.
    pub needs_f32: fn(&Settings, usize) -> bool,
    pub drawing: Drawing,
    pub camera: Camera,
    /// The frame that `render` saves, unless told otherwise.
    pub portrait_frame: usize,
    /// That frame as a PNG, drawn as `check::picture` says.
    pub reference: &'static [u8],
    pub oracle: Option<Oracle>,
    /// The most device memory that it takes apart from the ring, given the grid's side, the size of a matmul's input,
    /// and whether a file was loaded.
    pub bytes: fn(usize, usize, bool) -> usize,
    pub start: fn(&Setup) -> Result<Box<dyn Simulation>>,
}

/// What `--dump` and `--load` hold: the first plane of a slot, or the first two.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    /// The number is the largest that a loaded value may be.
    Real(f64),
    Complex(f64),
    /// The frame's number. Nothing can be loaded, and the shader counts bad frames.
    Stamp,
}

/// A run whose result is known.
pub struct Oracle {
    pub against: &'static str,
    pub size: usize,
    /// `--set` pairs for one frame that does it all, split at spaces.
    pub set: &'static str,
    pub start: Option<fn(usize) -> Start>,
    /// Given the main field, planes one after another, and its side.
    pub error: fn(&[f32], usize) -> f64,
    /// The most that the error may be, in the order of `Precision::ALL`.
    pub limits: [f64; 4],
}

/// The pointer, pressed on the unit square.
#[derive(Clone, Copy)]
pub struct Touch {
    /// Where it was last, if it is being dragged.
    pub from: Option<Vec2>,
    pub to: Vec2,
    pub shift: bool,
}

pub trait Simulation {
    /// Queues `frames` frames, and the work that fills `slot` with the last. With none, it is the same moment again.
    fn compute(&mut self, slot: Slice<f32>, frames: usize) -> Result<()>;
    /// Takes up new values of its parameters, and goes on from where it is.
    fn tune(&mut self, settings: &Settings) -> Result<()>;
    fn touch(&mut self, touch: Touch) -> Result<()>;
    /// Lets go of the slots that it has been given, since their ring has gone.
    fn forget_slots(&mut self) {}
    /// Fails if the simulation has diverged. It may wait for the stream.
    fn verify(&self) -> Result<()> {
        Ok(())
    }
    /// The shader's `view.parameter`.
    fn view_parameter(&self) -> f32;
}

/// A [`Scene::start`] for a simulation that is generic over its matmuls' input, and has a `new`.
macro_rules! in_any_precision {
    ($simulation:ident) => {
        |setup| {
            use $crate::scenes::Precision::*;
            Ok(match setup.precision {
                F32 | Tf32 => Box::new($simulation::<f32>::new(setup)?),
                F16 => Box::new($simulation::<vkhip::half::f16>::new(setup)?),
                Bf16 => Box::new($simulation::<vkhip::half::bf16>::new(setup)?),
            })
        }
    };
}
pub(super) use in_any_precision;
