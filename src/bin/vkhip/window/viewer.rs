//! An open window with a scene running in it.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use vkhip::vulkan::Validation;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use super::action::Action;
use super::input::Input;
use super::overlay::{Overlay, Shown};
use super::pace::Pace;
use super::presenter::{self, Presenter};
use crate::draw::{Canvas, Gpu, Quality};
use crate::engine::Engine;
use crate::job::Job;
use crate::machine::Machine;
use crate::options::{MAX_RESOLUTION, Options};
use crate::{Result, files};

/// A software device draws about this many pixels, whatever the window's size, and they are scaled up.
const SOFTWARE_PIXELS: f64 = 440.0 * 275.0;

pub struct Viewer {
    // In this order: the engine waits for the frames that use the overlay and the presenter, which uses the window.
    engine: Engine,
    overlay: Overlay,
    presenter: Presenter,
    window: Rc<Window>,
    machine: Machine,
    gpu: Gpu,
    input: Input,
    reduced: bool,
    paused: bool,
    /// Frames that single steps have asked for.
    steps: usize,
    vsync: bool,
    hidden: bool,
    pace: Pace,
    /// The simulation's frames so far, and where they are to end.
    frames: usize,
    last_frame: Option<usize>,
    pictures: usize,
    /// When the first picture had been drawn, when the latest began, and the earliest that the next may.
    started: Option<Instant>,
    latest: Option<Instant>,
    next_picture: Instant,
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
    pub fn open(
        event_loop: &ActiveEventLoop,
        job: Job,
        options: &Options,
        validation: Option<&Validation>,
    ) -> Result<Self> {
        let (instance, no_surface) = presenter::instance(event_loop, options, validation)?;
        let wanted = [ash::khr::swapchain::NAME];
        let machine = Machine::open(options, &instance, if no_surface.is_none() { &wanted } else { &[] })?;
        let gpu = Gpu::new(machine.context.vulkan())?;

        let size = options.resolution.unwrap_or(machine.default_resolution());
        // A resolution that was asked for is drawn in full, and is in the screen's own pixels.
        let reduced = machine.draws_on_cpu() && options.resolution.is_none();
        let [width, height] = resolution(size, reduced);
        let engine = Engine::new(job, &machine, &gpu, [width, height], Quality::new(machine.draws_on_cpu()))?;
        let size: Size = if options.resolution.is_some() {
            PhysicalSize::<u32>::from(size).into()
        } else {
            LogicalSize::<u32>::from(size).into()
        };

        let attributes = Window::default_attributes().with_title(title(&engine, false)).with_inner_size(size);
        let window = Rc::new(event_loop.create_window(attributes).map_err(super::window_error)?);
        let (presenter, presenting) = Presenter::new(&gpu, &window, &machine, options, no_surface)?;
        let lowered = format!("; drawing resolution lowered to {width} × {height} for a software device");
        crate::tell(engine.summary(&machine) + if reduced { &lowered } else { "" } + &presenting);

        // Neither a copy nor a virtual display waits for the screen, so pictures are also spaced by the clock.
        let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let interval =
            Duration::from_secs_f64(990.0 / f64::from(millihertz.filter(|&rate| rate >= 24_000).unwrap_or(60_000)));
        Ok(Self {
            engine,
            overlay: Overlay::new(&window, !options.no_overlay),
            presenter,
            window,
            machine,
            gpu,
            input: Input::default(),
            reduced,
            paused: false,
            steps: 0,
            vsync: true,
            hidden: false,
            pace: Pace::default(),
            frames: 0,
            last_frame: options.frames,
            pictures: 0,
            started: None,
            latest: None,
            next_picture: Instant::now(),
            interval,
        })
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
        if self.overlay.take(&self.window, event, self.input.pointer()) {
            return Ok(true);
        }
        let (camera, window) = (&self.engine.camera, &self.window);
        let action = self.input.read(event, |pixel| camera.pick(pixel, window.inner_size().into()));
        action.map_or(Ok(true), |action| self.act(action))
    }

    fn act(&mut self, action: Action) -> Result<bool> {
        let engine = &mut self.engine;
        match action {
            Action::Quit => return Ok(false),
            Action::Orbit(by) => engine.camera.orbit(by),
            Action::Zoom(notches) => engine.camera.zoom(notches),
            Action::Touch(touch) => engine.simulation.touch(touch)?,
            Action::Pause | Action::Step => {
                let step = matches!(action, Action::Step);
                (self.paused, self.steps, self.latest) =
                    (step || !self.paused, if step { self.steps + 1 } else { 0 }, None);
                self.window.set_title(&title(engine, self.paused));
            }
            Action::FullScreen => {
                self.window.set_fullscreen(self.window.fullscreen().xor(Some(Fullscreen::Borderless(None))))
            }
            Action::Vsync => {
                self.vsync = !self.vsync || !self.presenter.can_skip_vsync();
                self.presenter.set_vsync(self.vsync);
            }
            Action::Overlay => self.overlay.toggle(),
            Action::Set(parameter, value) => {
                engine.job.settings.set(parameter, value);
                engine.simulation.tune(&engine.job.settings)?;
            }
            // What follows can fail and leave the window running.
            Action::Screenshot => {
                let saved = self.screenshot();
                self.overlay.announce(saved.map(|path| Some(format!("wrote {}", path.display()))));
            }
            change => {
                let changed = self.change(&change);
                changed.iter().for_each(|()| crate::tell(self.engine.summary(&self.machine)));
                self.overlay.announce(changed.map(|()| None));
                self.window.set_title(&title(&self.engine, self.paused));
                self.latest = None;
            }
        }
        if self.paused {
            self.window.request_redraw();
        }
        Ok(true)
    }

    /// The new simulation or handoff is made whole before the old one goes.
    fn change(&mut self, change: &Action) -> Result<()> {
        let (mut job, old) = (change.applied_to(&self.engine.job), &mut self.engine);
        match change {
            Action::Sync(_) | Action::Memory(_) | Action::Slots(_) => return old.rewire(job, &self.machine),
            Action::Load(path) => job.load(path)?,
            _ => {}
        }
        let mut new = Engine::new(job, &self.machine, &self.gpu, old.renderer.resolution(), old.renderer.quality)?;
        if !matches!(change, Action::Scene(_) | Action::Reset) {
            new.camera = old.camera;
        }
        *old = new;
        Ok(())
    }

    /// Saves the scene, without the overlay and at the window's full size, under a name that is free.
    fn screenshot(&mut self) -> Result<PathBuf> {
        let mut names = (1..).map(|number| PathBuf::from(format!("vkhip-{}-{number}.png", self.engine.job.scene.name)));
        let path = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        self.engine.renderer.resize(resolution(self.window.inner_size().into(), false))?;
        let picture = self.engine.picture(0)?;
        files::save(&path, |out| out.write_all(&files::png(&picture))).map(|()| path)
    }

    /// Asks for the next picture if it is due, or else says when it will be. A paused window waits for events.
    pub fn schedule(&self) -> Option<Instant> {
        if self.paused && !self.hidden && !self.overlay.wants_repainting() {
            return None;
        }
        if Instant::now() < self.next_picture {
            return Some(self.next_picture);
        }
        self.window.request_redraw();
        None
    }

    fn redraw(&mut self) -> Result<bool> {
        let (size, now): ([u32; 2], _) = (self.window.inner_size().into(), Instant::now());
        self.hidden = size.contains(&0) || self.window.is_minimized() == Some(true);
        if self.hidden {
            // Not every window system says when a window comes back, so look again now and then.
            (self.next_picture, self.latest) = (now + Duration::from_millis(200), None);
            return Ok(true);
        }
        let interval = if self.vsync || self.paused { self.interval } else { Duration::ZERO };
        self.next_picture = (self.next_picture + interval).clamp(now, now + interval);
        let elapsed = self.latest.replace(now).map(|latest| now - latest).filter(|_| !self.paused);

        let (paused, vsync, can_skip_vsync) = (self.paused, self.vsync, self.presenter.can_skip_vsync());
        let shown = Shown { machine: &self.machine, gpu: &self.gpu, paused, vsync, can_skip_vsync, elapsed };
        for action in self.overlay.run(&self.window, &mut self.engine, shown)? {
            self.act(action)?;
        }

        let due = if self.paused { self.steps } else { elapsed.map_or(1, |elapsed| self.pace.frames(elapsed)) };
        let frames = due.min(self.last_frame.map_or(usize::MAX, |last| last - self.frames));
        self.engine.renderer.resize(resolution(size, self.reduced))?;
        self.engine.renderer.catch_up(Canvas::FRAMES_IN_FLIGHT - 1)?;
        if self.presenter.show(&mut self.engine, frames, self.overlay.canvas(), size)? {
            (self.frames, self.pictures, self.steps) = (self.frames + frames, self.pictures + 1, 0);
            self.started.get_or_insert_with(Instant::now);
        } else {
            self.window.request_redraw();
        }
        Ok(Some(self.frames) != self.last_frame)
    }

    /// Finishes the frames under way, and writes what the options ask for at the end.
    pub fn close(mut self, options: &Options) -> Result<()> {
        self.engine.finish()?;
        if let Some(started) = self.started.filter(|_| self.pictures > 1 && options.frames.is_some()) {
            let (Self { frames, pictures, .. }, seconds) = (&self, started.elapsed().as_secs_f64());
            crate::print(format_args!(
                "showed {frames} frames in {pictures} pictures, {:.1} a second",
                (pictures - 1) as f64 / seconds
            ))?;
        }
        self.engine.conclude(options.dump.as_deref())?.into_iter().try_for_each(crate::print)
    }
}

fn title(engine: &Engine, paused: bool) -> String {
    format!("vkhip: {}{}", engine.job.scene.name, if paused { " (paused)" } else { "" })
}
