//! Planning a matmul, and running the plan.

use std::marker::PhantomData;
use std::time::Duration;

use super::builtin::Builtin;
use super::operands::Untyped;
use super::trial::Trial;
use super::{DataType, Element, Engine, MatmulDesc, Operands, Problem};
use crate::hip::backend::{Arguments, Plan};
use crate::hip::{Device, Event, Stream};
use crate::util::impl_debug;
use crate::{Error, ErrorKind, Result};

/// One of the algorithms that a library's heuristic offered.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The scratch memory that the algorithm needs.
    pub workspace_bytes: usize,
    /// The number of waves: how many times over the algorithm's blocks fill the device. `None` if the library does not say.
    pub waves: Option<f32>,
}

/// A plan for multiplying matrices of `I` into a matrix of `O`. Make it once and run it often, on any stream.
pub struct Matmul<I, O = f32> {
    method: Method,
    problem: Problem,
    fallback_reason: Option<Error>,
    device: Device,
    types: PhantomData<fn(I) -> O>,
}

enum Method {
    /// C is empty.
    Nothing,
    Library {
        plan: Box<dyn Plan>,
        chosen: usize,
    },
    Builtin(Builtin),
}

impl<I: Element, O: Element> Matmul<I, O> {
    /// Plans a matmul, and makes room for its workspace on `stream`.
    ///
    /// Libraries have been known to report success with a wrong product. So a GPU library's plan is run once on scratch operands of
    /// full size and checked against the host, which waits for `stream`. If the library is missing, has no algorithm or is wrong,
    /// the built-in kernel takes its place, unless [`MatmulDesc::engine`] forbids that;
    /// [`fallback_reason`](Self::fallback_reason) then says why. On RDNA 3 and 4 the built-in kernel also handles f32, for which
    /// hipBLASLt is slow.
    pub fn new(stream: &Stream, desc: &MatmulDesc) -> Result<Self> {
        let device = stream.device();
        stream.uncaptured("planning a matmul")?;
        // The trial frees its operands, which work on an external stream must not do.
        let stream = stream.owned()?;
        let problem = Problem::new(desc, I::TYPE, O::TYPE)?;
        let has_builtin = device.info().is_gpu();
        let builtin = || Builtin::compile(device, &problem).map(Method::Builtin);

        let (method, fallback_reason) = match desc.engine {
            _ if problem.c.reach == 0 => (Method::Nothing, None),
            Some(Engine::Builtin) if !has_builtin => {
                return Err(Error::refusal("the built-in matmul kernel is for GPUs", crate::Hint::UseMatmulLibrary));
            }
            Some(Engine::Builtin) => (builtin()?, None),
            // With no terms to sum there is only the epilogue, which the GPU libraries will not run alone.
            _ if problem.k == 0 && has_builtin => (builtin()?, None),
            None if problem.a.data_type == DataType::F32
                && device.info().has_slow_f32_library
                && device.compiler().and(device.matmul_library()).is_ok() =>
            {
                (builtin()?, Some(Error::refusal("its f32 is slow on this card", crate::Hint::UseMatmulLibrary)))
            }
            engine => match Method::library(stream, &problem) {
                Ok(method) => (method, None),
                Err(error) if engine.is_some() || !has_builtin || is_fatal(&error) => return Err(error),
                Err(error) => {
                    let level =
                        if error.kind() == ErrorKind::WrongResult { log::Level::Warn } else { log::Level::Info };
                    log::log!(level, "using the built-in matmul kernel: {}", error.cause());
                    (builtin()?, Some(error))
                }
            },
        };
        Ok(Self { method, problem, fallback_reason, device: device.clone(), types: PhantomData })
    }

    /// Queues the matmul, after checking the operands against the plan. `hipblasLtMatmul`.
    ///
    /// This allocates only if the stream's workspace is too small, which never happens on the stream given to [`new`](Self::new).
    pub fn run(&self, stream: &Stream, operands: Operands<I, O>) -> Result<()> {
        stream.device().require_own("the matmul plan", &self.device)?;
        self.method.run(stream, &self.problem, &operands.untyped)
    }

    /// Returns the engine that computes this matmul.
    pub fn engine(&self) -> Engine {
        if matches!(self.method, Method::Builtin(_)) { Engine::Builtin } else { Engine::Library }
    }

    /// Why the built-in kernel is standing in for the library, if it is.
    pub fn fallback_reason(&self) -> Option<&Error> {
        self.fallback_reason.as_ref()
    }

    /// The algorithms that the library's heuristic offered, its best guess first. The built-in kernel has no candidates.
    pub fn candidates(&self) -> &[Candidate] {
        match &self.method {
            Method::Library { plan, .. } => plan.candidates(),
            _ => &[],
        }
    }

    /// The index in [`candidates`](Self::candidates) of the algorithm that this plan runs.
    pub fn chosen(&self) -> Option<usize> {
        match self.method {
            Method::Library { chosen, .. } => Some(chosen),
            _ => None,
        }
    }

    /// Times each candidate on scratch operands, and from now on runs the fastest. It waits for `stream`.
    ///
    /// Returns each candidate's time for one run, or `None` for a candidate that failed or gave a wrong product.
    pub fn tune(&mut self, stream: &Stream) -> Result<Vec<Option<Duration>>> {
        const RUNS: u32 = 5;
        stream.device().require_own("the matmul plan", &self.device)?;
        let (Method::Library { plan, chosen }, problem) = (&mut self.method, &self.problem) else {
            return Ok(Vec::new());
        };
        let stream = stream.owned()?;
        let trial = Trial::new(stream, problem)?;
        let time = |candidate| {
            let run = |operands: &Untyped| run_library(stream, problem, &**plan, candidate, operands);
            trial.check(run)?;
            let (mut start, mut end) = (Event::new(), Event::new());
            start.record(stream)?;
            (0..RUNS).try_for_each(|_| run(&trial.operands()))?;
            end.record(stream)?;
            end.elapsed_since(&start).map(|elapsed| elapsed / RUNS)
        };
        let mut times = Vec::new();
        for candidate in 0..plan.candidates().len() {
            match time(candidate) {
                Err(error) if is_fatal(&error) => return Err(error),
                result => times.push(result.ok()),
            }
        }
        let fastest = times.iter().enumerate().filter_map(|(index, time)| Some(((*time)?, index))).min();
        *chosen = fastest.map_or(*chosen, |(_, index)| index);
        Ok(times)
    }
}

/// Whether `error` would stop any other algorithm too.
fn is_fatal(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::DeviceLost | ErrorKind::Timeout | ErrorKind::ShutDown | ErrorKind::Panicked)
}

impl Method {
    fn library(stream: &Stream, problem: &Problem) -> Result<Self> {
        let plan = stream.device().runtime()?.plan(problem)?;
        // The CPU's library is Rust code that our own tests cover, and a trial would cost it a whole matmul.
        if stream.device().info().is_gpu() {
            Trial::new(stream, problem)?.check(|operands| run_library(stream, problem, &*plan, 0, operands))?;
        }
        Ok(Method::Library { plan, chosen: 0 })
    }

    fn run(&self, stream: &Stream, problem: &Problem, operands: &Untyped) -> Result<()> {
        match self {
            Method::Nothing => operands.check(problem),
            Method::Library { plan, chosen } => run_library(stream, problem, &**plan, *chosen, operands),
            Method::Builtin(builtin) => builtin.run(stream, problem, operands),
        }
    }
}

fn run_library(
    stream: &Stream,
    problem: &Problem,
    plan: &dyn Plan,
    candidate: usize,
    operands: &Untyped,
) -> Result<()> {
    operands.check(problem)?;
    let Untyped { a, b, c, bias, alpha, beta } = *operands;
    stream.with_scratch(plan.candidates()[candidate].workspace_bytes, |scratch, workspace, library| {
        let uses = [a.allocation, b.allocation, c.allocation].into_iter().chain(bias.map(|(bias, _)| bias.allocation));
        let bias = bias.map_or(0, |(bias, _)| bias.address);
        let arguments = Arguments { alpha, a: a.address, b: b.address, beta, c: c.address, bias, workspace, library };
        // SAFETY: the operands have been checked against the problem, and the workspace is the candidate's size.
        stream.enqueue(uses.chain(scratch), |_, stream| unsafe { plan.run(stream, candidate, arguments) })
    })
}

impl<I, O> Drop for Matmul<I, O> {
    fn drop(&mut self) {
        // Queued matmuls do not need the plan, but dropping it calls the library.
        let method = std::mem::replace(&mut self.method, Method::Nothing);
        self.device.release_after("a matmul plan", Vec::new(), move |_| drop(method));
    }
}

impl_debug!([I, O] Matmul<I, O>, |matmul| problem = matmul.problem);
