//! A viewer's window. The stream paints its picture into a ring's slot, and Vulkan shows that.

use std::path::PathBuf;
use std::time::Instant;

use ash::vk;

use super::bar::Bar;
use super::controls::Controls;
use super::painter::{Painter, Ranged};
use super::view::View;
use crate::display::{Frame, Picture, Window};
use crate::hip::Buffer;
use crate::vulkan::Image;
use crate::{Context, Result, Ring, RingDesc};

pub(super) struct Screen {
    pub window: Window,
    pub controls: Controls,
    /// Whether the window needs drawing again.
    pub is_stale: bool,
    title: String,
    stem: String,
    /// What has just happened, until the pointer moves.
    message: Option<String>,
    compositor: Compositor,
}

/// Puts the picture and the bar together.
struct Compositor {
    context: Context,
    /// With how many pixels a slot has room for.
    ring: Option<(Ring<[u8; 4]>, usize)>,
    bar: Option<(Bar, Buffer<[u8; 4]>)>,
}

impl Screen {
    /// `stem` starts the names of screenshots.
    pub fn new(context: &Context, window: Window, title: &str, stem: &str) -> Self {
        let compositor = Compositor { context: context.clone(), ring: None, bar: None };
        Self {
            window,
            controls: Controls::default(),
            is_stale: true,
            title: title.into(),
            stem: stem.into(),
            message: None,
            compositor,
        }
    }

    fn is_dense(&self) -> bool {
        self.window.winit().scale_factor() >= 1.5
    }

    /// Handles the events until `deadline`.
    pub fn listen(&mut self, shown: Option<&Ranged>, deadline: Instant) {
        while let Some(event) = self.window.next_event(Some(deadline)) {
            if matches!(event, winit::event::WindowEvent::CursorMoved { .. }) {
                self.message = None;
            }
            let area = above_the_bar(self.window.size(), self.is_dense());
            self.controls.handle(event, View::fitting(shown.map_or([1, 1], |shown| shown.snapshot.grid.size()), area));
            self.is_stale = true;
        }
    }

    /// Draws a frame, unless the window is hidden. It gives the picture if that is `wanted`.
    pub fn draw(&mut self, painter: &mut Painter, shown: &Ranged, wanted: bool) -> Result<Option<Picture>> {
        let (snapshot, is_dense) = (&shown.snapshot, self.is_dense());
        let view_in =
            |size| self.controls.view.unwrap_or(View::fitting(snapshot.grid.size(), above_the_bar(size, is_dense)));
        let area = above_the_bar(self.window.size(), is_dense);
        let pointer = self.controls.pointer.filter(|pointer| pointer[1] < f64::from(area[1]));
        let place = pointer.map(|pointer| view_in(self.window.size()).place_of(pointer.map(|at| at.floor() + 0.5)));
        let reading = place.map(|place| painter.read_out(snapshot, place)).transpose()?.flatten();
        let paused = self.controls.is_paused.then_some("paused");
        let title = Vec::from_iter([Some(&*self.title), paused, reading.as_deref()].into_iter().flatten()).join(" — ");
        let about = format!("{:?} {} {}", snapshot.grid.shape, snapshot.number.name(), paused.unwrap_or_default());
        let (news, scale) = (self.message.clone().or(reading), shown.range.map(|range| (snapshot.style.cmap, range)));

        let drew = self.window.draw(|frame| {
            let size = frame.target().size();
            self.compositor.draw(
                painter,
                shown,
                view_in(size),
                Bar { width: size[0], is_dense, about, news, scale },
                frame,
            )
        })?;
        self.window.set_title(&title);
        self.is_stale &= !drew;
        if drew && std::mem::take(&mut self.controls.wants_screenshot) {
            let file = (1..)
                .map(|number| PathBuf::from(format!("{}-{number}.png", self.stem)))
                .find(|file| file.symlink_metadata().is_err());
            let file = file.unwrap_or_default();
            let saved = self.window.picture()?.save(&file);
            self.message =
                Some(saved.map_or_else(|error| error.cause().to_owned(), |()| format!("saved {}", file.display())));
            self.is_stale = true;
        }
        (drew && wanted).then(|| self.window.picture()).transpose()
    }
}

/// The part of a window that shows the array. In a very low one that is all of it.
fn above_the_bar([width, height]: [u32; 2], is_dense: bool) -> [u32; 2] {
    let bar = if height > 2 * Bar::height(is_dense) { Bar::height(is_dense) } else { 0 };
    [width.max(1), (height - bar).max(1)]
}

impl Compositor {
    fn draw(&mut self, painter: &mut Painter, shown: &Ranged, view: View, bar: Bar, frame: &mut Frame) -> Result<()> {
        let (size @ [width, height], stream) = (frame.target().size(), painter.stream.clone());
        let [above, all] = [above_the_bar(size, bar.is_dense)[1], height].map(|rows| width as usize * rows as usize);
        // A ring is made with room to spare, since dragging a window's edge changes its size at every frame.
        let (ring, _) = match self.ring.take().filter(|&(_, room)| (all..4 * all).contains(&room)) {
            Some(ring) => self.ring.insert(ring),
            None => self
                .ring
                .insert((Ring::new(&self.context, &stream, &RingDesc::new(all + all / 4).slots(2))?, all + all / 4)),
        };
        let strip = match self.bar.take() {
            Some((drawn, strip)) if drawn == bar => strip,
            Some((drawn, strip)) if (drawn.width, drawn.is_dense) == (bar.width, bar.is_dense) => {
                stream.upload(&strip, &bar.draw()).map(|()| strip)?
            }
            _ => Buffer::from_slice(&stream, &bar.draw())?,
        };
        let (_, strip) = &*self.bar.insert((bar, strip));

        let turn = ring.stream_turn()?;
        painter.paint(shown, view, turn.slice().slice(..above)?, width)?;
        stream.copy(turn.slice().slice(above..all)?, strip.slice(..all - above)?)?;
        turn.hand_over()?;
        // The snapshot may be overwritten once the next has been taken.
        stream.synchronize()?;

        let (turn, commands) = (ring.vulkan_turn()?, frame.commands()?);
        turn.prepare_to_present()?;
        let extent = vk::Extent3D { width, height, depth: 1 };
        let whole = vk::BufferImageCopy::default().image_subresource(Image::LAYER).image_extent(extent);
        // SAFETY: the slot holds the picture, and is read between `acquire` and `release`.
        unsafe {
            turn.acquire(commands);
            let (device, target) = (self.context.vulkan().raw(), frame.target().raw());
            device.cmd_copy_buffer_to_image(commands, turn.buffer(), target, vk::ImageLayout::GENERAL, &[whole]);
            turn.release(commands);
            turn.submit(&[frame.end()?], &[], &[])
        }
    }
}
