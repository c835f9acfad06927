//! An open window with a scene running in it.

use std::rc::Rc;
use std::time::{Duration, Instant};

use vkhip::vulkan::Validation;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::input::{Action, Input};
use super::presenter::{self, Presenter};
use crate::Result;
use crate::draw::{Gpu, Quality};
use crate::engine::Engine;
use crate::job::Job;
use crate::machine::Machine;
use crate::options::{MAX_RESOLUTION, Options};

/// A software device draws about this many pixels, whatever the window's size, and they are scaled up.
const SOFTWARE_PIXELS: f64 = 640.0 * 400.0;

pub struct Viewer {
    // In this order: the engine waits for the frames that use the presenter, which uses the window.
    engine: Engine,
    presenter: Presenter,
    window: Rc<Window>,
    input: Input,
    title: String,
    reduced: bool,
    paused: bool,
    hidden: bool,
    frames: usize,
    last_frame: Option<usize>,
    /// When the first frame had been drawn, and the earliest that the next may start.
    started: Option<Instant>,
    next_frame: Instant,
    interval: Duration,
}

/// The resolution to draw at for a window of this size.
fn resolution(window: [u32; 2], reduced: bool) -> [u32; 2] {
    let [width, height] = window.map(f64::from);
    let scale = if reduced { (SOFTWARE_PIXELS / (width * height)).sqrt() } else { 1.0 };
    let scale = scale.min(1.0).min(f64::from(MAX_RESOLUTION) / width.max(height));
    [width, height].map(|side| ((side * scale).round() as u32).max(1))
}

impl Viewer {
    pub fn open(event_loop: &ActiveEventLoop, job: &Job, validation: Option<&Validation>) -> Result<Self> {
        let options = job.options;
        let (instance, no_surface) = presenter::instance(event_loop, options, validation)?;
        let wanted = [ash::khr::swapchain::NAME];
        let machine = Machine::open(options, &instance, if no_surface.is_none() { &wanted } else { &[] })?;
        let gpu = Gpu::new(machine.context.vulkan())?;

        let size = options.resolution.unwrap_or(machine.default_resolution());
        // A resolution that was asked for is drawn in full.
        let reduced = machine.draws_on_cpu() && options.resolution.is_none();
        let [width, height] = resolution(size, reduced);
        let engine = Engine::new(job, &machine, &gpu, [width, height], Quality::new(machine.draws_on_cpu()))?;

        let title = format!("vkhip: {}", options.scene.name);
        let attributes =
            Window::default_attributes().with_title(&title).with_inner_size(PhysicalSize::<u32>::from(size));
        let window = Rc::new(event_loop.create_window(attributes).map_err(super::window_error)?);
        let (presenter, presenting) = Presenter::new(&gpu, &window, &machine, options, no_surface)?;
        let lowered = if reduced {
            format!("; drawing resolution lowered to {width} × {height} for a software device")
        } else {
            String::new()
        };
        crate::tell(format_args!("{}{lowered}{presenting}", engine.summary));

        // Neither a copy nor a virtual display waits for the screen, so frames are also spaced by the clock.
        let millihertz = window
            .current_monitor()
            .and_then(|monitor| monitor.refresh_rate_millihertz())
            .filter(|&rate| rate >= 24_000);
        let interval = Duration::from_secs_f64(990.0 / f64::from(millihertz.unwrap_or(60_000)));
        Ok(Self {
            engine,
            presenter,
            window,
            input: Input::default(),
            title,
            reduced,
            paused: false,
            hidden: false,
            frames: 0,
            last_frame: options.frames,
            started: None,
            next_frame: Instant::now(),
            interval,
        })
    }

    fn size(&self) -> [u32; 2] {
        self.window.inner_size().into()
    }

    /// Acts on an event, and says whether to go on.
    pub fn handle(&mut self, event: &WindowEvent) -> Result<bool> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Ok(false),
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::Resized(_) | WindowEvent::Focused(true) | WindowEvent::Occluded(false) => {
                self.window.request_redraw()
            }
            _ => {}
        }
        let (camera, window) = (&self.engine.camera, &self.window);
        let Some(action) = self.input.read(event, |pixel| camera.pick(pixel, window.inner_size().into())) else {
            return Ok(true);
        };
        match action {
            Action::Quit => return Ok(false),
            Action::Orbit(by) => self.engine.camera.orbit(by),
            Action::Zoom(notches) => self.engine.camera.zoom(notches),
            Action::Touch { from, to } => self.engine.simulation.touch(from, to)?,
            Action::Pause => {
                self.paused = !self.paused;
                self.window.set_title(&format!("{}{}", self.title, if self.paused { " (paused)" } else { "" }));
            }
        }
        if self.paused {
            self.window.request_redraw();
        }
        Ok(true)
    }

    /// Asks for the next frame if it is due, or else says when it will be. A paused window waits for events.
    pub fn schedule(&self) -> Option<Instant> {
        if self.paused && !self.hidden {
            return None;
        }
        if Instant::now() < self.next_frame {
            return Some(self.next_frame);
        }
        self.window.request_redraw();
        None
    }

    fn redraw(&mut self) -> Result<bool> {
        let (size, now) = (self.size(), Instant::now());
        self.hidden = size.contains(&0) || self.window.is_minimized() == Some(true);
        if self.hidden {
            // Not every window system says when a window comes back, so look again now and then.
            self.next_frame = now + Duration::from_millis(200);
            return Ok(true);
        }
        self.next_frame = (self.next_frame + self.interval).clamp(now, now + self.interval);
        self.engine.renderer.resize(resolution(size, self.reduced))?;
        if !self.presenter.show(&mut self.engine, !self.paused, size)? {
            self.window.request_redraw();
        } else if !self.paused {
            self.frames += 1;
            self.started.get_or_insert_with(Instant::now);
        }
        Ok(Some(self.frames) != self.last_frame)
    }

    /// Finishes the frames under way, and writes what the options ask for at the end.
    pub fn close(mut self, options: &Options) -> Result<()> {
        self.engine.finish()?;
        if let Some(started) = self.started.filter(|_| self.frames > 1 && options.frames.is_some()) {
            let rate = (self.frames - 1) as f64 / started.elapsed().as_secs_f64();
            crate::print(format_args!("showed {} frames at {rate:.1} a second", self.frames))?;
        }
        let Some(path) = &options.dump else { return Ok(()) };
        self.engine.dump(path)?;
        crate::print(format_args!("wrote {}", path.display()))
    }
}
