//! Presenting by copy: the picture is read back and handed to the window system. Any device can do that.

use std::num::NonZeroU32;
use std::rc::Rc;

use winit::window::Window;

use super::window_error;
use crate::Result;
use crate::draw::{Canvas, Gpu, Readback, Target};
use crate::engine::Engine;

pub struct Copier {
    gpu: Gpu,
    surface: softbuffer::Surface<Rc<Window>, Rc<Window>>,
    readback: Readback,
    size: [u32; 2],
}

impl Copier {
    pub fn new(gpu: &Gpu, window: &Rc<Window>) -> Result<Self> {
        let context = softbuffer::Context::new(window.clone()).map_err(window_error)?;
        let surface = softbuffer::Surface::new(&context, window.clone()).map_err(window_error)?;
        Ok(Self { gpu: gpu.clone(), surface, readback: Readback::for_window(gpu, [1, 1])?, size: [0, 0] })
    }

    pub fn show(
        &mut self,
        engine: &mut Engine,
        frames: usize,
        canvas: Option<&mut Canvas>,
        size: [u32; 2],
    ) -> Result<()> {
        if size != self.size {
            let [width, height] = size.map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN));
            self.surface.resize(width, height).map_err(window_error)?;
            (self.readback, self.size) = (Readback::for_window(&self.gpu, size)?, size);
        }
        engine.frame(frames, canvas, Target::Host(&self.readback))?;
        engine.finish()?;

        self.surface.window().pre_present_notify();
        let mut buffer = self.surface.buffer_mut().map_err(window_error)?;
        for (word, &bgra) in buffer.iter_mut().zip(self.readback.pixels()) {
            *word = u32::from_le_bytes(bgra) & 0xff_ffff;
        }
        buffer.present().map_err(window_error)
    }
}
