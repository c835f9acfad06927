//! A viewer's window. The stream paints its picture into a ring's slot, and Vulkan shows that.

use std::time::Instant;

use super::census::Counted;
use super::compositor::Compositor;
use super::painter::Painter;
use super::watcher::A_FRAME;
use crate::display::{Frame, Input, Window, unused_name};
use crate::{Context, Result, Ring, RingDesc};

pub(super) struct Screen {
    pub window: Window,
    /// Whether the window needs drawing again.
    pub is_stale: bool,
    /// Whether it could not be drawn in, the last time.
    is_unseen: bool,
    title: String,
    stem: String,
    /// What has just happened, until the pointer moves.
    message: Option<String>,
    slots: Slots,
}

struct Slots {
    context: Context,
    /// With how many pixels a slot has room for.
    ring: Option<(Ring<[u8; 4]>, usize)>,
}

impl Screen {
    /// `stem` starts the names of screenshots.
    pub fn new(context: &Context, window: Window, title: &str, stem: &str) -> Self {
        let slots = Slots { context: context.clone(), ring: None };
        Self { window, is_stale: true, is_unseen: false, title: title.into(), stem: stem.into(), message: None, slots }
    }

    /// Handles the events until it is time to look for another snapshot.
    pub fn listen(&mut self, compositor: &mut Compositor, shown: Option<&Counted>) {
        let now = Instant::now();
        let deadline = match self.window.next_frame_at() {
            _ if self.is_unseen => now + A_FRAME,
            next_frame if next_frame > now => next_frame,
            _ => now + A_FRAME / 2,
        };
        while let Some(event) = self.window.next_input(Some(deadline)) {
            if matches!(event, Input::PointerMoved(_)) {
                self.message = None;
            }
            let grid = shown.map_or([1, 1], |shown| shown.snapshot.grid.size());
            compositor.controls.handle(event, grid, compositor.above_the_bar(self.window.size()));
            self.is_stale = true;
        }
    }

    /// Draws a frame, and says whether it could.
    pub fn draw(&mut self, compositor: &mut Compositor, painter: &mut Painter, shown: &Counted) -> Result<bool> {
        // Trying a hidden window takes long, and a recording must go on meanwhile.
        if self.is_unseen && !self.window.can_be_seen() {
            return Ok(false);
        }
        compositor.size = self.window.size();
        compositor.is_dense = self.window.scale() >= 1.5;
        let reading = under_the_pointer(compositor, painter, shown)?;
        let (not_finite, paused) = (shown.not_finite(), compositor.controls.is_paused.then_some("paused"));
        let title = [Some(&*self.title), not_finite.as_deref(), paused, reading.as_deref()];
        let title = Vec::from_iter(title.into_iter().flatten()).join(" — ");
        compositor.news = self.message.clone().or(reading);

        self.is_unseen = !self.window.draw(|frame| self.slots.draw(compositor, painter, shown, frame))?;
        self.window.set_title(&title);
        if self.is_unseen {
            return Ok(false);
        }
        self.is_stale = std::mem::take(&mut compositor.controls.wants_screenshot);
        if self.is_stale {
            let file = unused_name(&self.stem);
            self.message = Some(match self.window.picture()?.save(&file) {
                Ok(()) => format!("saved {}", file.display()),
                Err(error) => error.cause().to_owned(),
            });
        }
        Ok(true)
    }
}

fn under_the_pointer(compositor: &Compositor, painter: &Painter, shown: &Counted) -> Result<Option<String>> {
    let [_, height] = compositor.above_the_bar(compositor.size);
    let Some(pointer) = compositor.controls.pointer.filter(|&[_, y]| y < f64::from(height)) else { return Ok(None) };
    let place = compositor.view(shown, compositor.size).place_of(pointer.map(|at| at.floor() + 0.5));
    painter.read_out(&shown.snapshot, place)
}

impl Slots {
    fn draw(
        &mut self,
        compositor: &mut Compositor,
        painter: &mut Painter,
        shown: &Counted,
        frame: &mut Frame,
    ) -> Result<()> {
        let size @ [width, height] = frame.target().size();
        let pixels = width as usize * height as usize;
        // A ring is made with room to spare, since dragging a window's edge changes its size at every frame.
        let (ring, _) = match self.ring.take().filter(|&(_, room)| (pixels..4 * pixels).contains(&room)) {
            Some(ring) => self.ring.insert(ring),
            None => {
                let room = pixels + pixels / 4;
                self.ring.insert((Ring::new(&self.context, &painter.stream, &RingDesc::new(room).slots(2))?, room))
            }
        };

        let turn = ring.stream_turn()?;
        compositor.paint(painter, shown, size, turn.slice())?;
        turn.hand_over()?;
        // The snapshot may be overwritten once the next has been taken.
        painter.stream.synchronize()?;

        ring.vulkan_turn()?.show(frame, size)
    }
}
