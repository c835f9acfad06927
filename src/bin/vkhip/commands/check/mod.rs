//! `vkhip check`: whether interop works on this machine, and where it stops.
//!
//! `ask` calls no driver. It sends each case to a child, in which `serve` runs it, and starts a new child after an
//! error. So a driver that crashes or hangs is one row of the table. `verdict` and `advice` then read the whole table.

mod advice;
mod ask;
mod case;
mod details;
mod images;
mod inventory;
mod leaks;
mod loader;
mod matmul;
mod ordering;
mod outcome;
mod picture;
mod present;
mod queue_delay;
mod report;
mod request;
mod results;
mod serve;
mod sides;
mod speed;
mod split;
mod surroundings;
mod verdict;

pub use ask::run;
pub use outcome::Status;
pub use request::CheckRequest;
pub use serve::{oracle, serve};
