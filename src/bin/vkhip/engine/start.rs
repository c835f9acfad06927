//! Starting a job's simulation, in a precision that suits whichever engine will multiply.

use vkhip::hip::Stream;
use vkhip::hip::blas::Engine;
use vkhip::{Context, Error, ErrorKind};

use super::{Job, Sabotage, Sizing};
use crate::scenes::{Matmuls, Operations, Precision, Setup, Simulation};
use crate::terminal::Failure;

pub struct Started {
    pub simulation: Box<dyn Simulation>,
    pub operations: Operations,
    /// Why the matmul library, or a short precision in it, was passed over.
    pub skipped: Option<Error>,
    /// Whether the built-in kernel multiplies.
    pub builtin: bool,
}

/// Starts the job's simulation. If it has to fall back to f32, it updates `sizing`.
pub fn simulation(job: &Job, sizing: &mut Sizing, context: &Context, stream: &Stream) -> Result<Started, Failure> {
    // Short inputs were chosen for the library's sake. The built-in kernel would gain nothing from them, and lose digits.
    let counts_on_the_library = job.precision.is_none() && job.matmul.is_none() && sizing.precision != Precision::F32;
    if !counts_on_the_library {
        return Ok(attempt(job, sizing, stream, job.matmul).0?);
    }
    let refusal = match attempt(job, sizing, stream, Some(Engine::Library)) {
        (Err(error), true) if !matches!(error.kind(), ErrorKind::DeviceLost | ErrorKind::Timeout) => error,
        (result, _) => return Ok(result?),
    };
    let short = sizing.precision.to_string();
    *sizing = Sizing::new(&Job { precision: Some(Precision::F32), ..job.clone() }, context)?;
    let started = attempt(job, sizing, stream, None).0?;
    let skipped = refusal.context(if started.builtin { "the matmul library" } else { &short });
    Ok(Started { skipped: Some(skipped), ..started })
}

/// Tries to start the simulation with `engine`. The `bool` says whether planning a matmul failed or fell back to the built-in
/// kernel.
fn attempt(job: &Job, sizing: &Sizing, stream: &Stream, engine: Option<Engine>) -> (vkhip::Result<Started>, bool) {
    let matmuls = Matmuls::new(stream, sizing.precision, engine, Sabotage::gain(job.sabotage));
    let setup = Setup {
        stream,
        matmuls: &matmuls,
        must_multiply: job.matmul.is_some(),
        size: sizing.size,
        plane_stride: sizing.grid.plane_stride,
        settings: &job.settings,
        seed: job.seed,
        start: job.start.as_deref(),
    };
    let result = (job.scene.start)(&setup);
    let skipped = matmuls.library_failure.get().map(|error| error.clone().context("the matmul library"));
    let failed = skipped.is_some();
    let builtin = failed || engine == Some(Engine::Builtin);
    (result.map(|simulation| Started { simulation, operations: matmuls.operations, skipped, builtin }), failed)
}
