//! Converts between the solver's modes and the velocity as files hold it: in physical space, indexed `[component, z, y, x]`.
//!
//! The conversion is done in f32, whatever the scene's precision.

use vkhip::Result;
use vkhip::hip::{Buffer, Slice};

use super::transform::{Direction, Resolution, Transform, VELOCITY};
use crate::scenes::Matmuls;

/// The temporary memory that a conversion takes, in either direction.
pub fn bytes(resolution: Resolution) -> usize {
    4 * (resolution.padded.pow(3) + resolution.between().iter().sum::<usize>())
}

/// Transforms `velocity` to modes, and writes them to `state`. `matmuls` must be for f32.
pub fn to_modes(matmuls: &Matmuls, resolution: Resolution, velocity: &[f32], state: &Buffer<f32>) -> Result<()> {
    for (component, values) in velocity.chunks(resolution.cells.pow(3)).enumerate() {
        let transform = Transform::new(matmuls, Direction::ToModes, resolution, &[VELOCITY[component]])?;
        let mut padded = vec![0.0; resolution.padded.pow(3)];
        for (start, row) in row_starts(resolution).zip(values.chunks(resolution.cells)) {
            padded[start..][..resolution.cells].copy_from_slice(row);
        }
        let cells = Buffer::from_slice(&matmuls.stream, &padded)?;
        let scratch = scratch(matmuls, resolution)?;
        transform.run(&matmuls.stream, (&cells).into(), &scratch, modes_of(state, component)?)?;
        matmuls.stream.synchronize()?;
    }
    Ok(())
}

/// Returns the velocity of `state` in physical space. `matmuls` must be for f32.
pub fn from_modes(matmuls: &Matmuls, resolution: Resolution, state: &Buffer<f32>) -> Result<Vec<f32>> {
    let mut velocity = Vec::with_capacity(3 * resolution.cells.pow(3));
    for (component, waves) in VELOCITY.into_iter().enumerate() {
        let transform = Transform::new(matmuls, Direction::ToPhysical, resolution, &[waves])?;
        let cells = Buffer::new(matmuls.stream.device(), resolution.padded.pow(3))?;
        let scratch = scratch(matmuls, resolution)?;
        transform.run(&matmuls.stream, modes_of(state, component)?, &scratch, (&cells).into())?;
        let padded = matmuls.stream.download(&cells)?;
        for start in row_starts(resolution) {
            velocity.extend_from_slice(&padded[start..][..resolution.cells]);
        }
    }
    Ok(velocity)
}

fn modes_of(state: &Buffer<f32>, component: usize) -> Result<Slice<'_, f32>> {
    state.slice(component * state.len() / 3..)
}

fn scratch(matmuls: &Matmuls, resolution: Resolution) -> Result<[Buffer<f32>; 2]> {
    let [first, second] = resolution.between();
    Ok([Buffer::new(matmuls.stream.device(), first)?, Buffer::new(matmuls.stream.device(), second)?])
}

/// Where each row of cells is in a padded cube.
fn row_starts(Resolution { cells, padded, .. }: Resolution) -> impl Iterator<Item = usize> {
    (0..cells * cells).map(move |row| (row / cells * padded + row % cells) * padded)
}
