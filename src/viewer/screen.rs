//! A viewer's window. The stream paints the picture into a ring's slot, and Vulkan shows the slot.

use std::time::{Duration, Instant};

use super::bar::StatusText;
use super::compositor::Compositor;
use super::painter::Painter;
use super::reading::{Pointer, pointer, read_out};
use super::shown::Shown;
use crate::display::{Frame, Input, Key, Window};
use crate::{Context, Result, Ring, RingDesc};

/// How often the render thread looks for a snapshot when no window sets the pace.
pub(super) const A_FRAME: Duration = Duration::from_millis(16);

pub(super) struct Screen {
    pub window: Window,
    /// Whether the window needs drawing again.
    pub is_stale: bool,
    /// Whether the last attempt to draw found the window hidden or closed.
    pub is_unseen: bool,
    title: String,
    stem: String,
    slots: Slots,
}

struct Slots {
    context: Context,
    /// The ring, and how many pixels each of its slots holds.
    ring: Option<(Ring<[u8; 4]>, usize)>,
}

impl Screen {
    /// `stem` is the prefix of screenshots' file names.
    pub fn new(context: &Context, window: Window, title: &str, stem: &str) -> Self {
        let slots = Slots { context: context.clone(), ring: None };
        Self { window, is_stale: true, is_unseen: false, title: title.into(), stem: stem.into(), slots }
    }

    /// When to look for another snapshot.
    pub fn next_look(&self) -> Instant {
        let now = Instant::now();
        match self.window.next_frame_at() {
            _ if self.is_unseen => now + A_FRAME,
            next_frame if next_frame > now => next_frame,
            _ => now + A_FRAME / 2,
        }
    }

    /// Handles the window's events until `deadline`. Returns the keys pressed, and the pointer's state at each button press.
    pub fn listen(
        &mut self,
        deadline: Instant,
        compositor: &mut Compositor,
        shown: Option<&Shown>,
    ) -> (Vec<Key>, Vec<Pointer>) {
        let (mut keys, mut presses) = (Vec::new(), Vec::new());
        while let Some(input) = self.window.next_input(Some(deadline)) {
            compositor.controls.handle(&input, shown, compositor.above_the_bar(self.window.size()));
            self.is_stale = true;
            match input {
                Input::Typed(character) => keys.push(Key::Character(character)),
                Input::Key(Key::Character(_)) | Input::KeyRepeated(Key::Character(_)) => {}
                Input::Key(named) | Input::KeyRepeated(named) => keys.push(named),
                Input::Pressed(_) => presses.extend(shown.and_then(|shown| pointer(compositor, shown))),
                _ => {}
            }
        }
        (keys, presses)
    }

    /// Draws a frame, if the window can be seen.
    pub fn draw(&mut self, compositor: &mut Compositor, painter: &mut Painter, shown: &Shown) -> Result<()> {
        // An attempt to draw in a hidden window is slow, and would hold up a recording.
        if self.is_unseen && !self.window.can_be_seen() {
            return Ok(());
        }
        compositor.size = self.window.size();
        compositor.is_dense = self.window.scale() >= 1.5;
        let reading = read_out(compositor, shown, &painter.stream)?;
        let not_finite = shown.not_finite();
        let paused = compositor.controls.is_paused.then_some("paused");
        let title =
            [Some(&*self.title), shown.snapshot.title.as_deref(), not_finite.as_deref(), paused, reading.as_deref()];
        let title = Vec::from_iter(title.into_iter().flatten()).join(" — ");
        compositor.status_text =
            compositor.controls.message.clone().or(reading).map_or(StatusText::Keys, StatusText::Text);

        self.is_unseen = !self.window.draw(|frame| self.slots.draw(compositor, painter, shown, frame))?;
        self.window.set_title(&title);
        if self.is_unseen {
            return Ok(());
        }
        self.is_stale = std::mem::take(&mut compositor.controls.wants_screenshot);
        if self.is_stale {
            let picture = self.window.picture()?;
            compositor.controls.message = Some(match self.window.save_screenshot(picture, &self.stem) {
                Ok(file) => file.map_or("sent to the browser".into(), |file| format!("saved {}", file.display())),
                Err(error) => error.cause().to_owned(),
            });
        }
        Ok(())
    }
}

impl Slots {
    fn draw(
        &mut self,
        compositor: &mut Compositor,
        painter: &mut Painter,
        shown: &Shown,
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
        // Wait for the painting, since the snapshot may be overwritten once the next one has been taken.
        painter.stream.synchronize()?;

        ring.vulkan_turn()?.show(frame, size)
    }
}
