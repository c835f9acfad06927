//! The fluid's parameters, and what follows from them on a grid: the kind of wall, and the length of a substep.

use crate::scenes::{Parameter, Settings};

pub const VISCOSITY: Parameter =
    Parameter::new("viscosity", 2e-5, 0.0..=1.0, "Kinematic viscosity; it decides whether the walls stick or slip")
        .slider(1e-6, 0.01)
        .narrowing(thick_enough_for_the_lid);
pub const DRAG: Parameter = Parameter::new("drag", 0.1, 0.0..=100.0, "Friction with the floor").slider(0.0, 3.0);
pub const LID: Parameter = Parameter::new("lid", 0.0, -10.0..=10.0, "The speed of the top wall").slider(-2.0, 2.0);
pub const DT: Parameter = Parameter::new("dt", 1.0 / 120.0, 0.0..=1.0, "The time step, in seconds").slider(5e-4, 0.03);
pub const CLAMP: Parameter =
    Parameter::new("clamp", 1.0, 0.0..=1.0, "1 stops new peaks of vorticity; 0 is more exact").whole();
pub const STIR: Parameter =
    Parameter::new("stir", 1.0, 0.0..=10.0, "The pace of the automatic brush; 0 stops it").slider(0.0, 3.0);
pub const FADE: Parameter = Parameter::new("fade", 0.22, 0.0..=100.0, "How fast the dye fades").slider(0.0, 1.0);

/// A grid of size N carries the boundary layer of a wall that sticks up to a Reynolds number of N times this.
const REYNOLDS_FOR_EACH_CELL: f64 = 20.0;
/// The default `dt` is short enough for a wall that sticks, up to this Reynolds number.
const REYNOLDS_OF_THE_DEFAULT_DT: f64 = 5000.0;

/// The speed in the Reynolds number.
fn speed(settings: &Settings) -> f64 {
    settings.get(&LID).abs().max(1.0)
}

fn least_viscosity_to_stick(settings: &Settings, size: usize) -> f64 {
    speed(settings) / (REYNOLDS_FOR_EACH_CELL * size as f64)
}

/// Raises the least viscosity when the lid moves, since a lid drives the flow only if the walls stick.
fn thick_enough_for_the_lid(viscosity: Parameter, settings: &Settings, size: usize) -> Parameter {
    if settings.get(&LID) == 0.0 {
        return viscosity;
    }
    let least = least_viscosity_to_stick(settings, size);
    viscosity.at_least(least, least.max(speed(settings) / REYNOLDS_OF_THE_DEFAULT_DT), " under a moving lid")
}

/// How a step is taken.
#[derive(Clone, Copy)]
pub struct Scheme {
    /// Whether the fluid at a wall moves with it. If not, the walls are free of stress.
    pub walls_stick: bool,
    pub substeps: usize,
    /// The time of a substep.
    pub dt: f64,
    /// The diffusion number, ν dt / h².
    pub s: f64,
    /// How much of a wall's sheet of vorticity the grid resolves, up to 1.
    pub resolved: f64,
    /// The advecting flow is extrapolated to this fraction of a substep. Using the flow at the substep's start would add energy,
    /// which walls that slip do not take out again.
    pub ahead: f64,
}

impl Scheme {
    pub fn new(settings: &Settings, size: usize) -> Self {
        let viscosity = settings.get(&VISCOSITY.on_grid(settings, size));
        let walls_stick = viscosity >= least_viscosity_to_stick(settings, size);
        let (reynolds, cells) = (speed(settings) / viscosity, (size - 1) as f64);
        // A substep must not turn the fluid beside a wall by more than a radian or so, or it adds energy.
        let drive = speed(settings).max(settings.get(&STIR));
        let longest =
            if walls_stick { DT.default * REYNOLDS_OF_THE_DEFAULT_DT / reynolds / drive } else { f64::INFINITY };
        // The 1e-6 keeps a rounding error in the quotient from adding a substep.
        let substeps = (settings.get(&DT) / longest - 1e-6).ceil().max(1.0);
        let dt = settings.get(&DT) / substeps;
        Self {
            walls_stick,
            ahead: if walls_stick { 0.0 } else { 0.5 },
            substeps: substeps as usize,
            dt,
            s: viscosity * dt * cells * cells,
            resolved: if walls_stick { (8.0 * cells / reynolds).min(1.0) } else { 1.0 },
        }
    }
}
