//! Where ink is poured: around a vortex line, and at the sources of the plumes.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec3, dvec3};

use super::line::Line;
use super::tracers::Pour;

/// How long a tracer lasts in a pool whose tracers are recycled.
pub const LIFE: f64 = 8.0;
/// The weight of a typical tracer of the plumes, in the tracers' unit.
const WEIGHT: f64 = 1000.0;
/// The force that each source adds in each unit of time.
const BUOYANCY_FLUX: f64 = 0.022;

/// The ink's colours. Their values are in `PALETTE`, in `ink.wgsl`.
#[derive(Clone, Copy)]
enum Colour {
    Crimson,
    Blue,
    Gold,
    Teal,
    Orange,
    Violet,
}

/// The sources' colours, in order around the box. Warm ink rises from the floor, and cool ink falls from the ceiling.
const SOURCES: [Colour; 6] =
    [Colour::Crimson, Colour::Blue, Colour::Gold, Colour::Teal, Colour::Orange, Colour::Violet];

/// The force on a tracer of weight 1, when the plumes have `count` tracers.
pub fn unit_of_weight(count: usize) -> f64 {
    BUOYANCY_FLUX * SOURCES.len() as f64 * LIFE / (count as f64 * WEIGHT)
}

/// Returns pours that wrap a vortex line in ink, using `share` of a pool. The ink runs through `colours` along the line.
pub fn sleeve(line: &Line, share: f64, colours: &[u8]) -> Vec<Pour> {
    let count = line.points.len();
    let radius = (2.0 * line.core).min(0.7 * line.core + 0.09);
    let piece = |(index, radius): (usize, f64)| Pour {
        from: line.points[index],
        to: line.points[(index + 1) % count],
        radius,
        share: share / (2 * count) as f64,
        colour: colours[index * colours.len() / count],
        opacity: 1.0,
        weight: 0,
    };
    // Half of the ink stays with the core. The rest is a thin veil, which is shed in trails.
    (0..count).flat_map(|index| [(index, radius), (index, radius + 0.1)]).map(piece).collect()
}

/// Which way a source's ink goes.
fn way(source: usize) -> DVec3 {
    if source.is_multiple_of(2) { DVec3::Z } else { DVec3::NEG_Z }
}

/// The sources circle slowly, and each drifts in and out at a pace of its own, so the flow never repeats.
fn place(source: usize, time: f64) -> DVec3 {
    let number = source as f64;
    let angle = TAU * number / SOURCES.len() as f64 + 0.09 * time;
    let radius = 1.0 + 0.25 * ((0.37 + 0.06 * number) * time + 2.0 * number).sin();
    FRAC_PI_2 + dvec3(radius * angle.cos(), radius * angle.sin(), 0.0) - 1.38 * way(source)
}

fn puff(source: usize, place: DVec3, radius: f64, time: f64, strength: f64) -> Pour {
    let share = time / LIFE / SOURCES.len() as f64;
    let weight = (-way(source).z * WEIGHT * strength) as i16;
    Pour { from: place, to: place, radius, share, colour: SOURCES[source] as u8, opacity: 1.0, weight }
}

/// Returns what the sources pour in the interval `elapsed`, which ends at `time`. The ink's weight oscillates, which gives the
/// plumes their mushroom heads.
pub fn from_the_sources(time: f64, elapsed: f64) -> impl Iterator<Item = Pour> {
    (0..SOURCES.len()).map(move |source| {
        let swell = 1.0 + 0.7 * ((3.3 + 0.31 * source as f64) * time + source as f64).sin();
        puff(source, place(source, time), 0.17, elapsed.min(LIFE), swell)
    })
}

/// The plumes' initial state: puffs that are already on their way, each around a vortex ring. The oldest come first.
pub fn on_their_way(core: f64, random: &mut fastrand::Rng) -> (Vec<Line>, Vec<Pour>) {
    const PUFFS: usize = 4;
    /// A puff is a heap of this many balls.
    const BALLS: usize = 14;
    let mut stray = || DVec3::from_array([(); 3].map(|()| 2.0 * random.f64() - 1.0));
    let (mut rings, mut pours) = (Vec::new(), Vec::new());
    for age in (0..PUFFS).rev().map(|age| age as f64) {
        for source in 0..SOURCES.len() {
            let centre = place(source, -3.0 * age) + (0.2 + 0.6 * age) * way(source) + 0.05 * age * stray();
            let radius = 0.15 + 0.07 * age;
            rings.push(Line::small_ring(
                core.max(0.4 * radius),
                centre,
                way(source) + 0.9 * stray(),
                radius,
                1.1 * radius,
            ));
            for _ in 0..BALLS {
                let (from, to) = (centre + radius * stray(), centre + radius * stray());
                let ball = puff(source, from, (0.42 + 0.15 * stray().x) * radius, LIFE / (PUFFS * BALLS) as f64, 0.8);
                pours.push(Pour { to, ..ball });
            }
        }
    }
    (rings, pours)
}
