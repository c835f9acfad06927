//! What the fluid starts from. The box runs from 0 to π each way, and z is up.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use glam::{DVec3, dvec3};

use super::line::Line;
use crate::draw::Ray;

const MIDDLE: DVec3 = DVec3::splat(FRAC_PI_2);

#[derive(Clone, Copy, PartialEq)]
pub enum InitialCondition {
    Rings,
    Knot,
    Links,
    Storm,
    /// The Taylor–Green vortex, with this top speed.
    TaylorGreen(f32),
    Rest,
    Plumes,
}

/// The flows that play one after another, and for how long.
pub const TOUR: [(InitialCondition, f64); 6] = [
    (InitialCondition::Plumes, 14.4),
    (InitialCondition::Rings, 6.5),
    (InitialCondition::Knot, 5.0),
    (InitialCondition::Storm, 7.0),
    (InitialCondition::Links, 4.0),
    (InitialCondition::TaylorGreen(2.0), 8.0),
];

impl InitialCondition {
    /// The values of `--set flow`. The first selects the tour.
    pub const WORDS: &[&str] = &["tour", "plumes", "rings", "knot", "links", "storm", "taylor-green", "rest"];

    /// Returns the flow at this index of [`WORDS`](Self::WORDS), or `None` for the tour.
    pub fn of_word(index: usize) -> Option<Self> {
        Some(
            [
                InitialCondition::Plumes,
                InitialCondition::Rings,
                InitialCondition::Knot,
                InitialCondition::Links,
                InitialCondition::Storm,
                InitialCondition::TaylorGreen(1.0),
                InitialCondition::Rest,
            ][index.checked_sub(1)?],
        )
    }

    pub fn lines(self, core: f64, random: &mut Rng) -> Vec<Line> {
        let mut ring =
            |offset: DVec3, axis: DVec3, radius: f64| Line::ring(core, MIDDLE + offset, axis, wavy(radius, random));
        match self {
            InitialCondition::Rings => [DVec3::X, DVec3::NEG_X].map(|axis| ring(-0.9 * axis, axis, 0.4)).into(),
            InitialCondition::Knot => vec![Line::new(core, trefoil)],
            InitialCondition::Links => vec![
                ring(dvec3(-0.3, 0.0, -0.6), dvec3(0.0, 0.5, 1.0), 0.62),
                ring(dvec3(0.3, 0.0, -0.6), dvec3(0.0, -0.5, 1.0), 0.62),
            ],
            InitialCondition::Storm => {
                // One vortex ring from each wall, all a little off centre.
                let from_wall = |axis: DVec3| ring(-1.15 * axis + 0.16 * dvec3(axis.z, axis.x, axis.y), axis, 0.4);
                DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(from_wall).collect()
            }
            InitialCondition::TaylorGreen(_) | InitialCondition::Rest | InitialCondition::Plumes => Vec::new(),
        }
    }
}

/// The thinnest core that looks good and that a grid of this size can carry.
pub fn core_for(size: usize) -> f64 {
    (1.2 * PI / size as f64).max(0.05)
}

/// Returns a radius that varies a little with the angle. These waves grow, and break up a vortex ring that is stretched.
fn wavy(radius: f64, random: &mut Rng) -> impl Fn(f64) -> f64 + use<> {
    let waves = [5.0, 8.0, 11.0].map(|count| (count, TAU * random.f64()));
    move |angle| radius * (1.0 + waves.iter().map(|(count, phase)| 0.035 * (count * angle + phase).cos()).sum::<f64>())
}

fn trefoil(angle: f64) -> DVec3 {
    let radius = 0.75 + 0.3 * (3.0 * angle).cos();
    MIDDLE + dvec3(radius * (2.0 * angle).cos(), radius * (2.0 * angle).sin(), 0.3 * (3.0 * angle).sin() - 0.7)
}

/// Returns a smoke ring that travels along `ray` from where it enters the box, or `None` if the ray misses.
///
/// In the ray's coordinates, the box is the unit cube.
pub fn shot(core: f64, ray: Ray) -> Option<Line> {
    const RADIUS: f64 = 0.3;
    let origin = PI * ray.origin.as_dvec3();
    let direction = ray.direction.as_dvec3().normalize();
    let enters = PI * f64::from(ray.span_in_cube()?[0] * ray.direction.length());
    let centre =
        (origin + (enters + 0.5) * direction).clamp(DVec3::splat(1.2 * RADIUS), DVec3::splat(PI - 1.2 * RADIUS));
    Some(Line::ring(core, centre, direction, |_| RADIUS))
}

/// A small vortex ring that pushes the fluid along a stroke of the pointer. A longer stroke pushes harder.
pub fn push(core: f64, from: DVec3, to: DVec3) -> Line {
    Line::small_ring(core.max(0.09), from.midpoint(to), to - from, 0.17, (1.2 * from.distance(to)).min(0.5))
}
