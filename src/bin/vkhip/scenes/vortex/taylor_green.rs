//! The Taylor–Green vortex at a Reynolds number of 1600, and its published solution.

use super::transform::{Basis, Resolution, VELOCITY, weight};
use crate::scenes::{Chart, Oracle, worst};

pub const ORACLE: Oracle = Oracle {
    against: "the published Taylor-Green vortex",
    size: 48,
    set: "flow=taylor-green viscosity=1/1600 filter=0 dt=0.05 steps=60",
    start: None,
    error: error_at_time_3,
    limits: [1.5e-3, 3e-3, 3e-3, 2e-2],
};

/// Returns the published rows: time, energy and enstrophy.
fn published() -> impl Iterator<Item = [f64; 3]> {
    include_str!("../../../../../assets/data/taylor_green_1600.csv").lines().filter_map(|line| {
        let numbers: Option<Vec<f64>> = line.split(',').map(|number| number.parse().ok()).collect();
        numbers?.try_into().ok()
    })
}

/// Returns the enstrophy chart, with the published curve and no measurements yet.
pub fn chart() -> Chart {
    Chart {
        title: "Enstrophy",
        published: published().map(|[time, _, enstrophy]| [time, enstrophy]).collect(),
        published_for: &[(&super::VISCOSITY, 1.0 / 1600.0), (&super::FILTER, 0.0)],
        least_size: 256,
        measured: Vec::new(),
    }
}

/// The larger of the relative errors in energy and in enstrophy.
fn error_at_time_3(velocity: &[f32], size: usize) -> f64 {
    let Some([_, energy, enstrophy]) = published().find(|&[time, ..]| time == 3.0) else { return f64::INFINITY };
    let (mut squares, mut slopes) = (0.0, 0.0);
    for (values, waves) in velocity.chunks(size.pow(3)).zip(VELOCITY) {
        squares += values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>();
        // With no divergence and these walls, the enstrophy is half the mean of the summed squares of all nine derivatives.
        slopes += (0..3).map(|axis| squared_slopes(values, size, axis, waves[axis])).sum::<f64>();
    }
    let half_mean = |sum: f64| sum / 2.0 / size.pow(3) as f64;
    worst([half_mean(squares) / energy - 1.0, half_mean(slopes) / enstrophy - 1.0])
}

/// Sums the squared derivative along `axis` over a cube, by Parseval's theorem.
fn squared_slopes(values: &[f32], size: usize, axis: usize, wave: Basis) -> f64 {
    let resolution = Resolution::new(size);
    let stride = size.pow(axis as u32);
    let starts: Vec<_> = (0..values.len()).filter(|index| (index / stride).is_multiple_of(size)).collect();
    let mut sum = 0.0;
    for mode in 1..resolution.modes {
        let basis: Vec<_> = (0..size).map(|cell| wave.at(mode, resolution.centre_of(cell))).collect();
        for start in &starts {
            let overlap: f64 = (0..size).map(|cell| basis[cell] * f64::from(values[start + cell * stride])).sum();
            sum += (mode as f64 * overlap).powi(2) * weight(mode) / size as f64;
        }
    }
    sum
}
