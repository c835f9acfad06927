//! `vkhip check`: whether interop works on this machine, and where it stops.
//!
//! The parent process (`ask`) calls no driver. `schedule` sends each case to a child process, where `serve` runs it, and starts a
//! new child after an error. So a driver's crash or hang costs one row. `advice`, `answers` and `verdict` then read the rows.

mod advice;
mod answers;
mod ask;
mod case;
mod client;
mod details;
mod environment;
mod images;
mod inventory;
mod kernel;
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
mod row;
mod schedule;
mod serve;
mod sides;
mod speed;
mod split;
mod text;
mod topic;
mod verdict;

pub use ask::{Reporting, run};
pub use outcome::Status;
pub use request::CheckRequest;
pub use serve::{oracle, serve};
pub use topic::Topic;
