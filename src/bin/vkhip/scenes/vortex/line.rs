//! A closed vortex line with a Gaussian core, as a chain of blobs.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::transform::{VORTICITY, weight};

pub struct Line {
    pub points: Vec<DVec3>,
    pub core: f64,
    pub circulation: f64,
}

impl Line {
    /// Makes a line along `curve`, which must close after an angle of 2π.
    pub fn new(core: f64, curve: impl Fn(f64) -> DVec3) -> Self {
        let sampled =
            |count: usize| (0..count).map(|index| curve(TAU * index as f64 / count as f64)).collect::<Vec<_>>();
        let length: f64 = sampled(256).windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        // Blobs that are less than a core apart merge without a ripple.
        Self { points: sampled(((1.5 * length / core) as usize).max(64)), core, circulation: 1.0 }
    }

    /// A vortex ring that travels along `axis`. Its radius may depend on the angle.
    pub fn ring(core: f64, centre: DVec3, axis: DVec3, radius: impl Fn(f64) -> f64) -> Self {
        let axis = axis.normalize();
        let across = axis.any_orthonormal_vector();
        Self::new(core, |angle| centre + radius(angle) * (angle.cos() * across + angle.sin() * axis.cross(across)))
    }

    /// A vortex ring that is only a few cores wide, and so needs few blobs.
    pub fn small_ring(core: f64, centre: DVec3, axis: DVec3, radius: f64, circulation: f64) -> Self {
        let points = Self::ring(core, centre, axis, |_| radius).points;
        Self { points: points.iter().copied().step_by(points.len() / 16).collect(), core, circulation }
    }

    /// Returns the factors that the kernel `AddLine` multiplies and sums.
    ///
    /// For each blob, vorticity component and axis, they are the modes of a 1-D Gaussian centred on the blob.
    pub fn factors(&self, modes: usize) -> Vec<f32> {
        let gaussian = |mode: usize| weight(mode) / PI * (-0.5 * (mode as f64 * self.core).powi(2)).exp();
        let (count, mut factors) = (self.points.len(), Vec::new());
        for (index, point) in self.points.iter().enumerate() {
            let along = (self.points[(index + 1) % count] - self.points[(index + count - 1) % count]) / 2.0;
            for (component, waves) in VORTICITY.iter().enumerate() {
                for (axis, wave) in waves.iter().enumerate() {
                    let strength = if axis == 0 { self.circulation * along[component] } else { 1.0 };
                    let factor = |mode| strength * gaussian(mode) * wave.at(mode, point[axis]);
                    // Tiny factors become zero, since a product of three of them would be subnormal.
                    factors.extend(
                        (0..modes).map(factor).map(|value| if value.abs() < 1e-12 { 0.0 } else { value as f32 }),
                    );
                }
            }
        }
        factors
    }
}
