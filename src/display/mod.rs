//! Showing what Vulkan draws: in a [`Window`], or off screen on a [`Canvas`]. It needs the Cargo feature `display`.
//!
//! Both hand a [`Frame`] to a callback, which records commands that draw into the frame's image.
//!
//! ```no_run
//! use vkhip::display::{Window, WindowDesc};
//! use vkhip::{Context, ContextDesc};
//!
//! let context = Context::with(&ContextDesc::new().presenting())?;
//! let mut window = Window::open(context.vulkan(), &WindowDesc::new("teal"))?;
//! while window.is_open() {
//!     window.draw(|frame| frame.clear([0.0, 0.5, 0.5, 1.0]))?;
//! }
//! # Ok::<(), vkhip::Error>(())
//! ```
//!
//! # Drawing from a ring
//!
//! Commands that read a ring's slot must be submitted with the ring's semaphores. So take the frame's command buffer
//! with [`Frame::end`], and submit it through the turn:
//!
//! ```
//! # use vkhip::{Context, Ring, RingDesc, ash::vk, display::Canvas, hip::Stream, vulkan::Image};
//! # let context = Context::new()?;
//! # let (device, stream) = (context.vulkan(), Stream::new(context.hip())?);
//! let mut ring = Ring::<[u8; 4]>::new(&context, &stream, &RingDesc::new(64 * 48))?;
//! let mut canvas = Canvas::new(device, [64, 48])?;
//!
//! let turn = ring.stream_turn()?;
//! stream.fill(turn.slice(), [255, 128, 0, 255])?;
//! turn.hand_over()?;
//!
//! canvas.draw(|frame| {
//!     let (turn, commands) = (ring.vulkan_turn()?, frame.commands()?);
//!     if frame.is_presented() {
//!         turn.prepare_to_present()?;
//!     }
//!     let extent = vk::Extent3D { width: 64, height: 48, depth: 1 };
//!     let whole = vk::BufferImageCopy::default().image_subresource(Image::LAYER).image_extent(extent);
//!     // SAFETY: the slot and the image are of one size, and the slot is read between `acquire` and `release`.
//!     unsafe {
//!         turn.acquire(commands);
//!         let (image, layout) = (frame.target().raw(), vk::ImageLayout::GENERAL);
//!         device.raw().cmd_copy_buffer_to_image(commands, turn.buffer(), image, layout, &[whole]);
//!         turn.release(commands);
//!         turn.submit(&[frame.end()?], &[], &[])
//!     }
//! })?;
//! assert_eq!(canvas.picture()?.pixels(), [[255, 128, 0, 255]; 64 * 48]);
//! # Ok::<(), vkhip::Error>(())
//! ```
//!
//! # The event loop
//!
//! Windows are winit's, which allows one event loop in a process's life. The first window starts that loop on a
//! background thread, which owns every window and runs until the process exits. So you write an ordinary frame loop, on
//! any thread, and may open, close and reopen as many windows as you like. To run the event loop on your own thread
//! instead, call [`use_this_thread`] first.
//!
//! A program that has an event loop of its own cannot use these windows, and gets an error that says so.

mod canvas;
mod files;
mod fork;
mod frame;
mod frames;
mod host;
mod input;
mod present;
mod system;
mod window;

pub use canvas::Canvas;
pub use files::{Format, Picture, Video};
// For the application, which uses only what is public. They are no part of the API.
#[doc(hidden)]
pub use files::{check_writable, destination, stop_writing_files, unused_name, write_file};
pub use frame::Frame;
pub use input::{Button, Input, Key, Modifiers};
pub use present::{Present, swapchain_support};
pub use system::{connect, system, use_this_thread};
pub use window::{Window, WindowDesc};
