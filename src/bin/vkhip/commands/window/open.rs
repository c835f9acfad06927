//! Opening the devices, the scene and the window. A swapchain that may crash the driver is tried in a child process first.

use vkhip::application::{self, Child};
use vkhip::ash::ext::calibrated_timestamps;
use vkhip::display::{Present, Window, WindowDesc, swapchain_support};
use vkhip::{Context, ContextDesc, ErrorKind};

use crate::commands::Run;
use crate::draw::Quality;
use crate::engine::{Hardware, Job, Machine, Runner, f32_is_clearly_faster, ourselves, summary};
use crate::scenes::{POOL, Precision};
use crate::terminal::{Failure, SlowStart, tell};

/// A software device draws about this many pixels, whatever the window's size.
const SOFTWARE_PIXELS: f64 = 440.0 * 275.0;

pub struct WindowRequest {
    pub run: Run,
    pub present: Option<Present>,
    /// The port to serve the window on.
    pub port: Option<u16>,
    /// Whether no option set the scene up, so that a slow GPU may open with the ripple scene instead.
    pub is_plain: bool,
    /// Whether the overlay is shown at first.
    pub overlay: bool,
    /// The arguments with which this program runs [`serve`].
    pub trial_arguments: Vec<String>,
}

pub fn title(runner: &Runner, paused: bool) -> String {
    format!("vkhip: {}{}", runner.job.scene.name, if paused { " (paused)" } else { "" })
}

pub fn open(hardware: &Hardware, request: &WindowRequest) -> Result<(Context, Runner, Window), Failure> {
    let (Run { job, resolution, .. }, present) = (&request.run, request.present);
    let desc = if present == Some(Present::Copy) { hardware.desc() } else { hardware.desc().presenting() };
    let desc = desc.optional_extensions(&[calibrated_timestamps::NAME]);
    let start = SlowStart::new("loading the drivers");
    let context = hardware.open(desc, job)?;

    // A resolution that was asked for is drawn in full, and is in the screen's own pixels.
    let mut quality = Quality::new(context.draws_on_cpu());
    quality.most_pixels = (context.draws_on_cpu() && resolution.is_none()).then_some(SOFTWARE_PIXELS);
    let mut job = job.clone();
    // A dump must not depend on how fast the machine is.
    let may_choose = request.run.dump.is_none();
    if may_choose && job.precision.is_none() && job.uses_a_gpus_matmul_library(&context) {
        start.next("timing f16 against f32");
        // If a product fails, starting the scene says why, or finds another way.
        if f32_is_clearly_faster(&context).unwrap_or(false) {
            tell("f32 is over twice as fast as f16 on this card, so it is used");
            job.precision = Some(Precision::F32);
        }
    }

    // A size is timed with as many pixels as the window really has, which depends on the screen's scale.
    let mut window = None;
    if may_choose && job.needs_timing(&context) {
        start.next("compiling kernels, and timing this GPU to choose a size");
        window = Some(open_window(hardware, request, &context, "vkhip is timing this GPU")?);
    }
    if may_choose {
        let size = window.as_ref().map_or(context.default_resolution(), Window::size);
        job = fitted_job(job, request, &context, quality, size.map(|side| side.max(1)))?;
    }
    start.next("compiling kernels, and setting the scene up");
    let mut runner = Runner::new(job, &context, quality)?;
    if let Some(pose) = request.run.camera {
        runner.work.camera.hold_at(pose);
    }
    let title = title(&runner, false);
    let mut window = window.map_or_else(|| open_window(hardware, request, &context, &title), Ok)?;
    window.set_title(&title);
    drop(start);

    let mut line = summary(&runner, &context);
    if quality.most_pixels.is_some() {
        let [width, height] = quality.resolution(context.default_resolution());
        line += &format!("; drawing resolution lowered to {width} × {height} for a software device");
    }
    if window.present() == Present::Copy {
        line += "; presenting by copy";
        line.extend(window.fallback_reason().map(|reason| format!(" ({})", reason.cause())));
    }
    tell(line);
    Ok((context, runner, window))
}

fn open_window(
    hardware: &Hardware,
    request: &WindowRequest,
    context: &Context,
    title: &str,
) -> Result<Window, Failure> {
    let desc = WindowDesc::new(title).present(request.present);
    let mut desc = match request.run.resolution {
        Some(resolution) => desc.size_in_pixels(resolution),
        None => desc.size(context.default_resolution()),
    };
    if request.present == Some(Present::Swapchain) && swapchain_support(context.vulkan()).objection().is_some() {
        try_a_swapchain(hardware, request, context)?;
        // SAFETY: a child process has just shown frames with a swapchain.
        desc = unsafe { desc.trust_swapchain() };
    }
    Ok(Window::open(context.vulkan(), &desc)?)
}

fn fitted_job(
    job: Job,
    request: &WindowRequest,
    context: &Context,
    quality: Quality,
    resolution: [u32; 2],
) -> Result<Job, Failure> {
    match job.fitted(context, quality, resolution) {
        Ok((fitted, is_fast_enough)) if is_fast_enough || !request.is_plain => return Ok(fitted),
        Ok(_) => tell("this card is too slow for the vortex at 60 frames a second, so the pool opens"),
        // After a lost device nothing else would run either.
        Err(failure)
            if !request.is_plain || matches!(failure.kind(), Some(ErrorKind::DeviceLost | ErrorKind::Timeout)) =>
        {
            return Err(failure);
        }
        Err(failure) => tell(format_args!("the vortex cannot run ({}), so the pool opens", failure.parts().0)),
    }
    Ok(job.with_scene(POOL))
}

fn try_a_swapchain(hardware: &Hardware, request: &WindowRequest, context: &Context) -> Result<(), Failure> {
    let pair = context.index().unwrap_or_default().to_string();
    let child = Child::start(ourselves().args(&request.trial_arguments));
    match child.and_then(|mut child| child.ask(&pair, hardware.child_timeout())) {
        Ok(_) => Ok(()),
        Err(outcome) => Err(Failure::new(
            format!("cannot make a swapchain: a trial in a child process {outcome}"),
            "use --present copy",
        )),
    }
}

/// The child's side of the swapchain trial. It is sent the index of a pair of devices, and answers once it has shown a few frames.
pub fn serve(hardware: &Hardware) -> Result<(), Failure> {
    for pair in application::requests() {
        show_a_few_frames(&hardware.desc().device(pair.as_str()))?;
        application::answer("shown");
    }
    Ok(())
}

fn show_a_few_frames(desc: &ContextDesc) -> vkhip::Result<()> {
    let context = Context::with(&desc.clone().presenting())?;
    // SAFETY: this process is there to crash if it must.
    let desc = unsafe { WindowDesc::new("vkhip").size([64, 64]).present(Present::Swapchain).trust_swapchain() };
    let mut window = Window::open(context.vulkan(), &desc)?;
    let mut shown = 0;
    while shown < 3 {
        shown += usize::from(window.draw(|frame| frame.clear([0.0, 0.0, 0.0, 1.0]))?);
    }
    Ok(())
}
