//! The vortex's equations by another method, in f64: advection as u · ∇u, summed on a grid of its own, with Heun's
//! third-order steps and the damping among the rates.

use std::f64::consts::PI;

/// Three cubes indexed `[z, y, x]`.
pub type Field = [Vec<f64>; 3];

pub struct Galerkin {
    pub modes: usize,
    pub viscosity: f64,
    pub filter: f64,
}

/// Applies a matrix along x, then y, then z. `entry(axis, to, from)` gives its elements.
fn along_each_axis(cube: &[f64], from: usize, to: usize, entry: impl Fn(usize, usize, usize) -> f64) -> Vec<f64> {
    let mut values = cube.to_vec();
    for axis in 0..3 {
        let matrix: Vec<_> = (0..to * from).map(|index| entry(axis, index / from, index % from)).collect();
        let rows = values.len() / from;
        let dot = |index: usize| {
            let (line, weights) = (&values[index % rows * from..][..from], &matrix[index / rows * from..]);
            line.iter().zip(weights).map(|(value, weight)| value * weight).sum()
        };
        values = (0..to * rows).map(dot).collect();
    }
    values
}

/// The wave of a component along an axis at a cell, or its slope.
fn wave(component: usize, axis: usize, mode: usize, cell: usize, size: usize, is_slope: bool) -> f64 {
    let (k, x) = (mode as f64, (cell as f64 + 0.5) * PI / size as f64);
    match (component == axis, is_slope) {
        (true, false) => (k * x).sin(),
        (true, true) => k * (k * x).cos(),
        (false, false) => (k * x).cos(),
        (false, true) => -k * (k * x).sin(),
    }
}

impl Galerkin {
    pub fn wavenumbers(&self, index: usize) -> [f64; 3] {
        [1, self.modes, self.modes * self.modes].map(|stride| (index / stride % self.modes) as f64)
    }

    /// With `slope_along`, it is the derivative along that axis.
    pub fn at_cells(&self, u: &Field, size: usize, slope_along: Option<usize>) -> Field {
        [0, 1, 2].map(|component| {
            let entry = |axis, cell, mode| wave(component, axis, mode, cell, size, slope_along == Some(axis));
            along_each_axis(&u[component], self.modes, size, entry)
        })
    }

    /// The modes of the part that has no divergence.
    pub fn project(&self, cells: &Field, size: usize) -> Field {
        let mut u = [0, 1, 2].map(|component| {
            let weight = |mode| if mode == 0 { 1.0 } else { 2.0 } / size as f64;
            let entry = |axis, mode, cell| weight(mode) * wave(component, axis, mode, cell, size, false);
            along_each_axis(&cells[component], size, self.modes, entry)
        });
        for index in 1..self.modes.pow(3) {
            let k = self.wavenumbers(index);
            let divergence: f64 = (0..3).map(|axis| k[axis] * u[axis][index]).sum();
            let pressure = divergence / k.iter().map(|k| k * k).sum::<f64>();
            u.iter_mut().zip(k).for_each(|(component, k)| component[index] -= k * pressure);
        }
        u
    }

    fn rate(&self, u: &Field) -> Field {
        let (size, modes) = (3 * self.modes / 2, self.modes as f64);
        let (velocity, slopes) =
            (self.at_cells(u, size, None), [0, 1, 2].map(|axis| self.at_cells(u, size, Some(axis))));
        let advection = [0, 1, 2].map(|component| {
            let at =
                |cell: usize| -(0..3).map(|axis| velocity[axis][cell] * slopes[axis][component][cell]).sum::<f64>();
            (0..size.pow(3)).map(at).collect()
        });
        let mut rate = self.project(&advection, size);
        for index in 0..self.modes.pow(3) {
            let k2: f64 = self.wavenumbers(index).iter().map(|k| k * k).sum();
            let damping = self.viscosity * k2 + self.filter * modes * (k2 / (modes * modes)).powi(8);
            (0..3).for_each(|axis| rate[axis][index] -= damping * u[axis][index]);
        }
        rate
    }

    pub fn step(&self, u: &Field, dt: f64) -> Field {
        let plus = |u: &Field, factor: f64, rate: &Field| -> Field {
            [0, 1, 2].map(|axis| u[axis].iter().zip(&rate[axis]).map(|(u, rate)| u + factor * rate).collect())
        };
        let first = self.rate(u);
        let second = self.rate(&plus(u, dt / 3.0, &first));
        let third = self.rate(&plus(u, 2.0 * dt / 3.0, &second));
        plus(&plus(u, dt / 4.0, &first), 3.0 * dt / 4.0, &third)
    }
}
