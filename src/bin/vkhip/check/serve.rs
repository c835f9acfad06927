//! The child's side: opening one pair of devices, and running the cases that the parent names.

use vkhip::hip::{self, Library, Stream};
use vkhip::vulkan::{self, Validation};
use vkhip::{Context, Link, Memory, Ring, RingDesc, SyncMode};

use super::survey::{self, Survey};
use super::{Case, Outcome, Status, leaks, matmul, ordering, picture};
use crate::draw::{Gpu, Quality};
use crate::engine::Engine;
use crate::job::Job;
use crate::machine::{self, Machine};
use crate::options::Options;
use crate::scenes::Scene;
use crate::settings::Settings;
use crate::{Error, Result, child};

pub fn serve(options: &Options, validation: Option<&Validation>) -> Result<()> {
    let mut opened = None;
    for request in child::requests() {
        let answer = match Case::all().into_iter().find(|case| case.to_string() == request) {
            Some(case) => {
                let messages = || validation.map_or(0, Validation::messages);
                let before = messages();
                let mut outcome = match opened.get_or_insert_with(|| open(options, validation)) {
                    Ok((machine, gpu)) => {
                        run(case, options, machine, gpu).unwrap_or_else(|error| Outcome::of_error(&error))
                    }
                    Err(error) => Outcome::of_error(error),
                };
                if messages() > before && outcome.status == Status::Pass {
                    let help = "run again with VKHIP_LOG=debug to see them, and report them";
                    outcome = Outcome::fail(format!("Vulkan validation gave {} messages", messages() - before), help);
                }
                if outcome.status == Status::Fail {
                    outcome.help.get_or_insert(case.advice().into());
                }
                serde_json::to_string(&outcome)
            }
            None if request == survey::REQUEST => serde_json::to_string(&Survey::answer(options)),
            None => return Err(Error::usage(format!("there is no case {request:?}"), "run `vkhip check`")),
        };
        child::answer(&answer.unwrap_or_else(|error| error.to_string()));
    }
    Ok(())
}

fn open(options: &Options, validation: Option<&Validation>) -> Result<(Machine, Gpu)> {
    let instance = machine::instance(options, &[], validation)?;
    let survey = vkhip::Survey::new(&instance, options.backends())?;
    let row = machine::choose(&survey, options.device.as_deref())?.first().copied();
    let row = row.ok_or_else(|| Error::failed("the device has gone", "run `vkhip devices`"))?;
    let pair = &survey.pairs[row];
    let context =
        Context::from_devices(vulkan::Device::new(&instance, &pair.vulkan, &[])?, hip::Device::open(&pair.hip)?);
    options.timeout.inspect(|&timeout| context.set_timeout(timeout));
    let gpu = Gpu::new(context.vulkan())?;
    Ok((Machine { context, row, skipped: Vec::new() }, gpu))
}

fn run(case: Case, options: &Options, machine: &Machine, gpu: &Gpu) -> Result<Outcome> {
    let mut context = machine.context.clone();
    if let Some(kind) = case.sync().and_then(SyncMode::imports) {
        // SAFETY: this process is there to crash if it must.
        unsafe { context.trust_semaphores(kind) };
    }
    let found = |library: Library| {
        Outcome::pass(format!("{library} {}", library.path.clone().unwrap_or_default().display()).trim_end())
    };
    Ok(match case {
        Case::Runtime => found(context.hip().info().runtime.clone()),
        Case::MatmulLibrary => found(context.hip().matmul_library()?),
        Case::Compiler => found(context.hip().compiler()?),
        Case::Pairing => pairing(&context),
        Case::ImportMemory => round_trip(&context, Memory::Shared, SyncMode::Host)?,
        Case::ImportSemaphore(sync) => round_trip(&context, Memory::Staged, sync)?,
        Case::Ordering(memory, sync, flow) => ordering::check(&context, gpu, options, memory, sync, flow)?,
        Case::Matmul(engine, precision) => matmul::check(&context, options, engine, precision)?,
        Case::Oracle(scene) => oracle(job_for(scene, options), machine, gpu)?,
        Case::Picture(scene) => picture::check(job_for(scene, options), machine, gpu)?,
        Case::Leaks => leaks::check(&context)?,
    })
}

/// The ordering cases have the other sabotages to themselves.
fn job_for(scene: &'static Scene, options: &Options) -> Job {
    let job = Job::of(scene, options);
    Job { sabotage: job.sabotage.filter(|&kind| kind == crate::sabotage::Sabotage::WrongMatmul), slots: Some(1), ..job }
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

/// Two frames, so that each side has waited for the other once.
fn round_trip(context: &Context, memory: Memory, sync: SyncMode) -> Result<Outcome> {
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
pub fn oracle(job: Job, machine: &Machine, gpu: &Gpu) -> Result<Outcome> {
    let Some(oracle) = &job.scene.oracle else { return Ok(Outcome::unsupported("this scene has no oracle")) };
    let settings = Settings::parse(job.scene.parameters, oracle.set.split(' '))?;
    let job =
        Job { settings, size: Some(oracle.size), start: oracle.start.map(|start| start(oracle.size).into()), ..job };
    let mut engine = Engine::new(job, machine, gpu, [1, 1], Quality::new(true))?;
    let (error, precision) = ((oracle.error)(&engine.field(1)?, oracle.size), engine.plan.precision);
    let limit = oracle.limits[precision as usize];
    Ok(Outcome::judge(
        error <= limit,
        format!("{error:.1e} from {} in {precision}; the limit is {limit:.1e}", oracle.against),
    ))
}
