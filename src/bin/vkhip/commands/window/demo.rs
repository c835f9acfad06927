//! An open window with a scene running in it.

use std::time::{Duration, Instant};

use vkhip::Context;
use vkhip::display::{Input, Window};

use super::action::Action;
use super::bindings::InputReader;
use super::compare::Comparison;
use super::open::{WindowRequest, title};
use super::overlay::{self, Overlay, Shown};
use super::pace::{Pace, RATE};
use super::scene_state::SceneState;
use crate::draw::Quality;
use crate::engine::{Machine, Runner, summary};
use crate::files::Dump;
use crate::terminal::{Failure, is_interrupted, print, tell};

/// How often a running simulation is asked whether it has diverged.
const VERIFY_EVERY: Duration = Duration::from_secs(1);
/// A paused scene that has been left alone for this long is drawn with every pixel, even by a software device.
const SHARPEN_AFTER: Duration = Duration::from_millis(250);

/// How often an idle window looks whether Ctrl-C has been pressed in the terminal.
const LOOK_FOR_CTRL_C_EVERY: Duration = Duration::from_millis(200);

pub struct Demo {
    state: SceneState,
    comparison: Option<Comparison>,
    overlay: Overlay,
    window: Window,
    context: Context,
    reader: InputReader,
    quitting: bool,
    /// Whether the user asked for full screen.
    full_screen: bool,
    paused: bool,
    /// Whether the scene was paused when "Break it" set it aside. "Break it" ends a pause, since a race shows only while frames
    /// run.
    was_paused_when_broken: bool,
    /// Whether a paused window has something new to show.
    stale: bool,
    /// Frames that single steps have asked for.
    steps: usize,
    keeps_to_60: bool,
    pace: Pace,
    /// The pace for a scene with `fills_the_frame`, which cannot keep up with a fast screen.
    steady_pace: Pace,
    /// The simulation's frames so far, and where they are to end.
    frames: usize,
    last_frame: Option<usize>,
    pictures: usize,
    /// `started` is when the first picture was drawn. `latest` is when the latest picture began, if the scene has run ever since.
    started: Option<Instant>,
    latest: Option<Instant>,
    verified: Instant,
    /// How many pixels are drawn while anything moves, and when the user last moved something.
    most_pixels: Option<f64>,
    acted: Instant,
}

impl Demo {
    pub fn new((context, runner, window): (Context, Runner, Window), request: &WindowRequest) -> Self {
        // What is counted or saved must not depend on the screen, and a software device cannot keep up with a fast one.
        let keeps_to_60 = request.run.frames.is_some() || request.run.dump.is_some() || context.lacks_a_gpu();
        Self {
            most_pixels: runner.work.renderer.quality.most_pixels,
            acted: Instant::now(),
            state: SceneState::new(runner, request.run.dump.is_some()),
            comparison: None,
            overlay: Overlay::new(request.overlay),
            window,
            context,
            reader: InputReader::default(),
            quitting: false,
            full_screen: false,
            paused: false,
            was_paused_when_broken: false,
            stale: true,
            steps: 0,
            keeps_to_60,
            pace: Pace::for_screen(RATE),
            steady_pace: Pace::for_screen(RATE),
            frames: 0,
            last_frame: request.run.frames,
            pictures: 0,
            started: None,
            latest: None,
            verified: Instant::now(),
        }
    }

    /// Acts on events until a picture is due, and draws it. A paused window only waits for events.
    pub fn run(&mut self) -> Result<(), Failure> {
        while !self.quitting && !is_interrupted() && !self.has_shown_its_last_frame() {
            let wants_a_picture = !self.paused || self.stale || self.overlay.wants_repainting();
            let is_blurred = self.state.runner.work.renderer.quality.most_pixels.is_some();
            let sharpen_at = is_blurred.then(|| self.window.next_frame_at().max(self.acted + SHARPEN_AFTER));
            let draw_at = wants_a_picture.then(|| self.window.next_frame_at()).or(sharpen_at);
            match self.window.next_input(Some(draw_at.unwrap_or(Instant::now() + LOOK_FOR_CTRL_C_EVERY))) {
                Some(event) => self.handle(&event)?,
                None if !self.window.is_open() => break,
                None if draw_at.is_some() => {
                    self.catch_up()?;
                    self.redraw()?;
                    self.go_on_comparing();
                }
                None => {}
            }
        }
        Ok(())
    }

    /// Whether all the frames of `--frames` have run.
    pub fn has_shown_its_last_frame(&self) -> bool {
        Some(self.frames) == self.last_frame
    }

    /// Waits until the window can take a picture, and handles the input that came meanwhile. On a slow link the wait can be long,
    /// and the picture should reflect that input.
    fn catch_up(&mut self) -> Result<(), Failure> {
        self.window.wait_for_frame();
        while let Some(input) = self.window.next_input(Some(Instant::now())) {
            self.handle(&input)?;
        }
        Ok(())
    }

    fn handle(&mut self, input: &Input) -> Result<(), Failure> {
        self.quitting |= *input == Input::Closed;
        self.stale |= matches!(input, Input::Exposed | Input::Resized(_) | Input::Scaled(_));
        if self.quitting || self.overlay.take(input, self.reader.pointer(), self.window.scale()) {
            return Ok(());
        }
        let (camera, size) = (&self.state.runner.work.camera, self.window.size());
        match self.reader.read(input, self.state.runner.job.scene.gesture, |pixel| camera.ray_through(pixel, size)) {
            Some(action) => self.act(action),
            None => Ok(()),
        }
    }

    fn act(&mut self, action: Action) -> Result<(), Failure> {
        let (work, window) = (&mut self.state.runner.work, &mut self.window);
        self.stale = true;
        self.acted = Instant::now();
        match action {
            // A kiosk holds every window at full screen, and Escape must still quit there.
            Action::Escape if !self.full_screen || !window.is_full_screen() => self.quitting = true,
            Action::Escape | Action::FullScreen => {
                self.full_screen = !window.is_full_screen();
                window.set_full_screen(self.full_screen);
            }
            Action::Orbit(by) => work.camera.orbit(by),
            Action::Zoom(notches) => work.camera.zoom(notches),
            Action::Touch(touch) => work.simulation.touch(touch)?,
            Action::Shoot(ray) => work.simulation.shoot(ray)?,
            Action::Stir { from, to, is_first } => work.simulation.stir(from, to, is_first)?,
            Action::Replay => work.simulation.replay()?,
            Action::Pause => self.set_paused(!self.paused, 0),
            Action::Step => self.set_paused(true, self.steps + 1),
            Action::Vsync => window.set_vsync(!window.vsync() || !window.can_skip_vsync())?,
            Action::Overlay => self.overlay.toggle(),
            // The actions below can fail and leave the window running.
            Action::Set(parameter, value) => {
                if let Err(refusal) = self.state.set(parameter, value) {
                    self.overlay.announce(Err(refusal));
                }
            }
            Action::Compare => match Comparison::new(&self.state.runner, &self.context) {
                Ok(comparison) => self.comparison = Some(comparison),
                Err(failure) => self.overlay.announce(Err(failure)),
            },
            Action::Screenshot => {
                let saved = self.screenshot();
                self.overlay.announce(saved.map(Some));
            }
            change if self.state.has(&change) => {}
            change => self.change(&change),
        }
        Ok(())
    }

    /// Starts the simulation again, or changes its handoff.
    fn change(&mut self, change: &Action) {
        self.comparison = None;
        self.overlay.comparison.clear();
        if self.state.runner.job.sabotage.is_none() {
            self.was_paused_when_broken = self.paused;
        }
        let changed = self.state.change(change, &self.context, self.window.size());
        if changed.is_ok() {
            tell(summary(&self.state.runner, &self.context));
            match change {
                Action::Break(sabotage) => self.paused = sabotage.is_none() && self.was_paused_when_broken,
                Action::Scene(_) => self.overlay.forget_heights(),
                _ => {}
            }
        }
        self.overlay.announce(changed.map(|()| None));
        self.set_paused(self.paused, self.steps);
    }

    /// Pauses or resumes. It also restarts the clock, so that the simulation does not try to catch up on the time until now.
    fn set_paused(&mut self, paused: bool, steps: usize) {
        self.paused = paused;
        self.steps = steps;
        self.latest = None;
        self.window.set_title(&title(&self.state.runner, paused));
    }

    fn go_on_comparing(&mut self) {
        let Some(mut comparison) = self.comparison.take() else { return };
        // The scene's own frames must not share the device with a timed run.
        let finished = self.state.runner.finish().map_err(Failure::from);
        match finished.and_then(|()| comparison.advance(&self.context, self.window.size())) {
            Ok(None) => self.comparison = Some(comparison),
            Ok(Some(ways)) => {
                ways.iter().for_each(tell);
                self.overlay.comparison = ways;
            }
            Err(failure) => self.overlay.announce(Err(failure)),
        }
        self.stale = true;
        self.latest = None;
    }

    /// Saves the scene, without the overlay and at the window's full size, and says where.
    fn screenshot(&mut self) -> Result<String, Failure> {
        let size = Quality::new(self.context.draws_on_cpu()).resolution(self.window.size());
        let picture = self.state.runner.picture(0, size)?;
        let path = self.window.save_screenshot(picture, &format!("vkhip-{}", self.state.runner.job.scene.name))?;
        let done = path.map_or("sent a screenshot to the browser".into(), |path| format!("wrote {}", path.display()));
        Ok(format!("{done}, with --camera {}", self.state.runner.work.camera.pose()))
    }

    fn redraw(&mut self) -> Result<(), Failure> {
        if self.window.is_hidden() {
            // On a hidden window `draw` draws nothing, but it sets when to look again.
            self.window.draw(|_| Ok(()))?;
            return self.go_on_unseen();
        }
        self.stale = false;
        self.follow_the_screen()?;
        let now = Instant::now();
        let before = self.latest;
        let elapsed = self.latest.replace(now).map(|latest| now - latest).filter(|_| !self.paused);
        let shown = Shown {
            context: &self.context,
            window: &self.window,
            paused: self.paused,
            counts_frames: self.last_frame.is_some(),
            percent_compared: self.comparison.as_ref().map(Comparison::percent_done),
            elapsed,
        };
        for action in self.overlay.run(&mut self.state, shown)? {
            self.act(action)?;
        }

        let is_still = self.paused && self.acted.elapsed() >= SHARPEN_AFTER;
        self.state.runner.work.renderer.quality.most_pixels = self.most_pixels.filter(|_| !is_still);
        let due = if self.paused { self.steps } else { elapsed.map_or(1, |elapsed| self.frames_due(elapsed)) };
        let frames = due.min(self.frames_left());
        if draw(&mut self.window, &mut self.state.runner, &mut self.overlay, frames)? {
            self.frames += frames;
            self.pictures += 1;
            self.steps = 0;
            self.started.get_or_insert_with(Instant::now);
            self.verify()
        } else {
            self.stale = true;
            self.latest = before;
            self.go_on_unseen()
        }
    }

    /// The window may learn its screen's rate late, or move to another screen.
    fn follow_the_screen(&mut self) -> Result<(), Failure> {
        let pace = Pace::for_screen(if self.keeps_to_60 { RATE } else { self.window.refresh_rate() });
        if pace.time_scale() != self.pace.time_scale() {
            self.state.set_time_scale(pace.time_scale())?;
            self.pace = pace;
        }
        Ok(())
    }

    fn frames_due(&mut self, elapsed: Duration) -> usize {
        match self.state.runner.job.scene.sizes.fills_the_frame {
            true => self.steady_pace.frames(elapsed).min(1),
            false => self.pace.frames(elapsed),
        }
    }

    fn frames_left(&self) -> usize {
        self.last_frame.map_or(usize::MAX, |last| last - self.frames)
    }

    /// A window that cannot be seen rests, unless it is counting `--frames`.
    fn go_on_unseen(&mut self) -> Result<(), Failure> {
        if self.last_frame.is_none() || self.paused {
            self.latest = None;
            return Ok(());
        }
        let now = Instant::now();
        let seconds = self.latest.replace(now).map_or(0.0, |latest| (now - latest).as_secs_f64().min(0.5));
        let frames = ((seconds * RATE).ceil() as usize).min(self.frames_left());
        self.state.runner.picture(frames, [16, 10])?;
        self.frames += frames;
        Ok(())
    }

    /// A simulation that has diverged ends a counted run, and pauses any other.
    fn verify(&mut self) -> Result<(), Failure> {
        if self.paused || self.verified.elapsed() < VERIFY_EVERY {
            return Ok(());
        }
        self.verified = Instant::now();
        match self.state.runner.work.simulation.verify() {
            Err(error) if self.last_frame.is_none() => {
                self.overlay.announce(Err(error.into()));
                self.set_paused(true, 0);
                Ok(())
            }
            verdict => Ok(verdict?),
        }
    }

    /// Finishes the frames under way. Returns the pictures shown in a second, if frames were counted and two or more were shown.
    pub fn finish(&self) -> vkhip::Result<Option<f64>> {
        self.state.runner.finish()?;
        let started = self.started.filter(|_| self.pictures > 1 && self.last_frame.is_some());
        Ok(started.map(|started| (self.pictures - 1) as f64 / started.elapsed().as_secs_f64()))
    }

    /// Finishes the frames under way, and writes what was asked for at the end.
    pub fn close(self, dump: Option<Dump>) -> Result<(), Failure> {
        let rate = self.finish();
        let Self { state, frames, pictures, .. } = self;
        // The dump comes before any printing, which fails once the terminal has gone.
        let lines = state.conclude(dump);
        if let Some(rate) = rate? {
            print(format_args!("showed {frames} frames in {pictures} pictures, {rate:.1} a second"))?;
        }
        lines?.into_iter().try_for_each(print)
    }
}

/// Draws the scene after `frames` more frames, under the overlay as last laid out. Returns whether the window took the picture.
fn draw(window: &mut Window, runner: &mut Runner, overlay: &mut Overlay, frames: usize) -> vkhip::Result<bool> {
    window.set_frames_in_flight(runner.frames_in_flight().min(overlay::FRAMES_IN_FLIGHT));
    let drawn = window.draw(|frame| {
        runner.frame(frames, frame)?;
        // SAFETY: the window was just limited to at most `overlay::FRAMES_IN_FLIGHT` frames.
        unsafe { overlay.paint(frame) }
    });
    drawn.map_err(|error| runner.explain(error))
}
