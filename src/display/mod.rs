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
//! [`VulkanTurn::show`](crate::VulkanTurn::show) stretches a slot of pixels over the frame:
//!
//! ```
//! # use vkhip::{Context, Ring, RingDesc, display::Canvas, hip::Stream};
//! # let context = Context::new()?;
//! # let (device, stream) = (context.vulkan(), Stream::new(context.hip())?);
//! let mut ring = Ring::<[u8; 4]>::new(&context, &stream, &RingDesc::new(64 * 48))?;
//! let mut canvas = Canvas::new(device, [64, 48])?;
//!
//! let turn = ring.stream_turn()?;
//! stream.fill(turn.slice(), [255, 128, 0, 255])?;
//! turn.hand_over()?;
//!
//! canvas.draw(|frame| ring.vulkan_turn()?.show(frame, [64, 48]))?;
//! assert_eq!(canvas.picture()?.pixels(), [[255, 128, 0, 255]; 64 * 48]);
//! # Ok::<(), vkhip::Error>(())
//! ```
//!
//! Commands of your own that read a slot must be submitted with the ring's semaphores. So take the frame's command buffer
//! with [`Frame::end`], and submit it through the turn, as `examples/vertices.rs` does.
//!
//! # The event loop
//!
//! Windows are winit's, which allows one event loop in a process's life. The first window starts that loop on a
//! background thread, which owns every window and runs until the process exits. So you write an ordinary frame loop, on
//! any thread, and may open, close and reopen as many windows as you like. To run the event loop on your own thread
//! instead, call [`use_this_thread`] first.
//!
//! A program that has an event loop of its own cannot use the desktop's windows, and gets an error that says so.
//!
//! # In a browser
//!
//! With the Cargo feature `browser`, windows that open after `serve` are shown on a page. That needs no display and no event loop.

mod backend;
mod canvas;
pub(crate) mod files;
mod fork;
mod frame;
mod frames;
mod input;
mod present;
pub(crate) mod system;
mod window;

pub use canvas::Canvas;
pub use files::{Format, Picture, Video};
pub use frame::Frame;
pub use input::{Button, Input, Key, Modifiers};
#[cfg(feature = "browser")]
pub use present::browser::{Address, serve};
pub use present::{Present, swapchain_support};
pub use system::use_this_thread;
pub use window::{Window, WindowDesc, connect};
