//! The child's side: opening one pair of devices, and running the cases that the parent names.

use vkhip::hip::{Library, Stream};
use vkhip::vulkan::Validation;
use vkhip::{Context, ErrorKind, Link, Memory, Ring, RingDesc, SyncMode, application};

use super::case::Case;
use super::details::{self, Details};
use super::environment::{self, Environment};
use super::inventory::{self, Inventory};
use super::outcome::{Abort, Outcome, Status};
use super::request::{CheckRequest, child_timeout};
use super::{images, kernel, leaks, matmul, ordering, picture, present, speed, split};
use crate::draw::Quality;
use crate::engine::{Hardware, Job, Runner, Sabotage};
use crate::scenes::{Scene, Settings};
use crate::terminal::Failure;

pub fn serve(hardware: &Hardware, request: &CheckRequest) -> Result<(), Failure> {
    // Each child is asked about one device only, so it keeps one context.
    let mut context = None;
    for question in application::requests() {
        let answer = if question == inventory::QUESTION {
            serde_json::to_string(&Inventory::take(hardware))
        } else if question == environment::QUESTION {
            serde_json::to_string(&Environment::find())
        } else if let Some(device) = question.strip_suffix(details::QUESTION) {
            let context = context.get_or_insert_with(|| open(hardware, device.trim()));
            serde_json::to_string(&context.as_ref().ok().map(Details::of))
        } else {
            let (device, name) = question.split_once(' ').unwrap_or_default();
            let Some(case) = Case::all().into_iter().find(|case| case.to_string() == name) else {
                return Err(Failure::usage(format!("there is no case {question:?}"), "run `vkhip check`"));
            };
            serde_json::to_string(&validated(hardware, || {
                match context.get_or_insert_with(|| open(hardware, device)) {
                    Ok(context) => run(case, request, context).unwrap_or_else(|failure| Outcome::of_failure(&failure)),
                    Err(failure) => Outcome::of_failure(failure),
                }
            }))
        };
        application::answer(&answer.unwrap_or_else(|error| error.to_string()));
    }
    Ok(())
}

fn open(hardware: &Hardware, device: &str) -> Result<Context, Failure> {
    // Time out a little before the parent does, so that the error names what the child was waiting for.
    let desc = hardware.desc().presenting().device(device).timeout(child_timeout(hardware).mul_f64(0.8));
    Ok(Context::with(&desc)?)
}

/// Runs a case, and fails it if the validation layer reported anything meanwhile.
fn validated(hardware: &Hardware, run: impl FnOnce() -> Outcome) -> Outcome {
    let messages = || hardware.validation.as_ref().map_or(0, Validation::messages);
    let before = messages();
    let outcome = run();
    if messages() == before || outcome.status != Status::Pass {
        return outcome;
    }
    let help = Some("run again with VKHIP_LOG=debug to see them, and report them".into());
    Outcome { help, ..Outcome::fail(format!("Vulkan validation gave {} messages", messages() - before), Abort::Error) }
}

fn run(case: Case, request: &CheckRequest, context: &Context) -> Result<Outcome, Failure> {
    let mut context = context.clone();
    if let Some(kind) = case.sync().and_then(SyncMode::imports) {
        // SAFETY: this process is there to crash if it must.
        unsafe { context.trust_semaphores(kind) };
    }
    let found = |library: Library| Outcome::pass(details::describe(&library));
    Ok(match case {
        Case::Runtime => found(context.hip().info().runtime.clone()),
        Case::MatmulLibrary => found(context.hip().matmul_library()?),
        Case::Compiler => found(context.hip().compiler()?),
        Case::Pairing => pairing(&context),
        Case::ImportMemory if context.link() == Link::Copies && context.hip().info().is_gpu() => {
            let cause = format!("Vulkan does not see {}, so they have no memory in common", context.hip().info().name);
            let help = "install this GPU's Vulkan driver, and in a container make that available inside";
            Outcome { help: Some(help.into()), ..Outcome::unsupported(cause) }
        }
        Case::ImportMemory => round_trip(&context, Memory::Shared, SyncMode::Host)?,
        Case::ImportSemaphore(sync) => round_trip(&context, Memory::Staged, sync)?,
        Case::Ordering(memory, sync, flow) => ordering::check(&context, request, memory, sync, flow)?,
        Case::Split(memory, sync, pattern) => split::check(&context, request, memory, sync, pattern)?,
        Case::Image(path) => images::check(&context, path)?,
        Case::Kernel => kernel::check(&context).or_else(without_a_compiler)?,
        Case::Matmul(engine, precision) => matmul::check(&context, request.job.sabotage, engine, precision)?,
        Case::Oracle(scene) => oracle(job_for(scene, request), &context).or_else(diverged)?,
        Case::Picture(scene) => picture::check(job_for(scene, request), &context).or_else(diverged)?,
        Case::Present(present) => present::check(request, &context, present)?,
        Case::Speed(speed) => speed::check(&request.job, &context, speed)?,
        Case::Leaks => leaks::check(&context)?,
    })
}

/// The CPU back end reports a missing C++ compiler as `Unsupported`. This marks that outcome as a missing library.
fn without_a_compiler(error: vkhip::Error) -> vkhip::Result<Outcome> {
    if error.kind() != ErrorKind::Unsupported {
        return Err(error);
    }
    Ok(Outcome { help: Some(error.help().into()), lacks_a_library: true, ..Outcome::unsupported(error.cause()) })
}

/// A scene that diverges is a failure but not an abort: the result is wrong, and the driver is unharmed.
fn diverged(failure: Failure) -> Result<Outcome, Failure> {
    if failure.kind() != Some(ErrorKind::WrongResult) {
        return Err(failure);
    }
    Ok(Outcome { abort: None, ..Outcome::failed_with(&failure) })
}

/// Returns the job for a scene's case. Only the matmul sabotage applies: the ordering cases test the others, and each handoff.
fn job_for(scene: &'static Scene, request: &CheckRequest) -> Job {
    let job = request.job.with_scene(scene);
    Job {
        sabotage: job.sabotage.filter(|&kind| kind == Sabotage::WrongMatmul),
        slots: Some(1),
        sync: None,
        memory: None,
        ..job
    }
}

fn pairing(context: &Context) -> Outcome {
    let (hip, vulkan) = (context.hip().info().identity, context.vulkan().info().identity);
    match context.link() {
        Link::SameGpu if hip.uuid.and(vulkan.uuid).is_some() => Outcome::pass("one GPU, by UUID"),
        Link::SameGpu if hip.luid.and(vulkan.luid).is_some() => Outcome::pass("one GPU, by LUID"),
        Link::SameGpu => Outcome::pass("one GPU, by PCI address"),
        Link::HostMemory => Outcome::pass("Vulkan can import the host's memory"),
        _ => Outcome::unsupported("Vulkan sees no device that can share with this one, so memory is staged"),
    }
}

/// Passes two frames through a ring, so that each side has waited for the other once.
fn round_trip(context: &Context, memory: Memory, sync: SyncMode) -> vkhip::Result<Outcome> {
    let stream = Stream::new(context.hip())?;
    let mut ring = Ring::<u32>::new(context, &stream, &RingDesc::new(1024).slots(1).memory(memory).sync(sync))?;
    for stamp in [0x600d_f00d, 0xcafe] {
        let turn = ring.stream_turn()?;
        stream.fill(turn.slice(), stamp)?;
        turn.hand_over()?;
        if ring.vulkan_turn()?.read()? != [stamp; 1024] {
            return Ok(Outcome::judge(
                false,
                "the import succeeded, but Vulkan did not read what the stream wrote".into(),
            ));
        }
    }
    Ok(Outcome::pass("Vulkan read what the stream wrote"))
}

/// Runs a scene's oracle, in the job's precision and through its handoff.
pub fn oracle(job: Job, context: &Context) -> Result<Outcome, Failure> {
    let Some(oracle) = &job.scene.oracle else { return Ok(Outcome::unsupported("this scene has no oracle")) };
    let settings = Settings::parse(job.scene.parameters, oracle.set.split(' '))?;
    let job =
        Job { settings, size: Some(oracle.size), start: oracle.start.map(|start| start(oracle.size).into()), ..job };
    let mut runner = Runner::new(job, context, Quality::new(true))?;
    let error = (oracle.error)(&runner.field(1)?, oracle.size);
    let precision = runner.sizing.precision;
    let limit = oracle.limits[precision as usize];
    Ok(Outcome::judge(
        error <= limit,
        format!("{error:.1e} from {} in {precision}; the limit is {limit:.1e}", oracle.against),
    ))
}
