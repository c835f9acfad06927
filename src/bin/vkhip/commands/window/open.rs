//! Opening the devices, the scene and the window. A swapchain that may crash the driver is tried in a child process first.

use vkhip::ash::ext::calibrated_timestamps;
use vkhip::display::{Present, Window, WindowDesc, swapchain_support};
use vkhip::trial::{self, Child};
use vkhip::{Context, ContextDesc};

use crate::commands::Run;
use crate::draw::Quality;
use crate::engine::{Hardware, Job, Machine, Runner, ourselves, summary};
use crate::scenes::VORTEX;
use crate::terminal::{Failure, tell};

/// A software device draws about this many pixels, whatever the window's size.
const SOFTWARE_PIXELS: f64 = 440.0 * 275.0;

pub struct WindowRequest {
    pub run: Run,
    pub present: Option<Present>,
    /// To serve the window on.
    pub port: Option<u16>,
    /// Whether nothing was said about the scene, so that a GPU may open with the vortex.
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
    let context = hardware.open(desc, job)?;
    let device = context.vulkan();

    // A resolution that was asked for is drawn in full, and is in the screen's own pixels.
    let mut quality = Quality::new(context.draws_on_cpu());
    quality.most_pixels = (context.draws_on_cpu() && resolution.is_none()).then_some(SOFTWARE_PIXELS);
    let job = opening_job(request, &context, quality)?;
    let runner = Runner::new(job, &context, quality)?;
    let desc = WindowDesc::new(title(&runner, false)).present(present);
    let mut desc = match *resolution {
        Some(resolution) => desc.size_in_pixels(resolution),
        None => desc.size(context.default_resolution()),
    };
    if present == Some(Present::Swapchain) && swapchain_support(device).objection().is_some() {
        try_a_swapchain(hardware, request, &context)?;
        // SAFETY: a child has just shown frames with one.
        desc = unsafe { desc.trust_swapchain() };
    }
    let window = Window::open(device, &desc)?;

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

fn opening_job(request: &WindowRequest, context: &Context, quality: Quality) -> Result<Job, Failure> {
    let (job, resolution) = (&request.run.job, request.run.resolution.unwrap_or(context.default_resolution()));
    if request.is_plain && !context.lacks_a_gpu() {
        match job.with_scene(VORTEX).fitted(context, quality, resolution) {
            Ok((vortex, true)) => return Ok(vortex),
            Ok(_) => tell("this card is too slow for the vortex at 60 frames a second, so the pool opens"),
            Err(failure) => tell(format_args!("the vortex cannot run ({}), so the pool opens", failure.parts().0)),
        }
    }
    Ok(if job.needs_fitting(context) { job.fitted(context, quality, resolution)?.0 } else { job.clone() })
}

fn try_a_swapchain(hardware: &Hardware, request: &WindowRequest, context: &Context) -> Result<(), Failure> {
    let pair = context.index().unwrap_or_default().to_string();
    let child = Child::start(ourselves().args(&request.trial_arguments));
    match child.and_then(|mut child| child.ask(&pair, hardware.patience())) {
        Ok(_) => Ok(()),
        Err(outcome) => Err(Failure::new(
            format!("cannot make a swapchain: a trial in a child process {outcome}"),
            "use --present copy",
        )),
    }
}

/// The child's side. It is sent the index of a pair of devices, and answers once it has lived through a few frames.
pub fn serve(hardware: &Hardware) -> Result<(), Failure> {
    for pair in trial::requests() {
        show_a_few_frames(&hardware.desc().device(pair.as_str()))?;
        trial::answer("shown");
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
