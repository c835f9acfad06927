//! Fallbacks for drivers that cannot share: trying each option in order, the bridge, staging, and trials.

mod bridge;
mod host_wait;
mod linear_trial;
mod staging;
pub mod trial;

use std::fmt::Display;

pub(super) use bridge::Bridge;
pub(super) use host_wait::{reaches_on_host, wait_on_host};
pub(super) use linear_trial::try_linear_image;
pub(super) use staging::Staging;

use crate::{Error, ErrorKind, Hint, Result};

/// Calls `attempt` with each kind of handle until one works. If none does, returns the first error.
pub(super) fn with_any_handle<H: Copy, T>(kinds: &[H], mut attempt: impl FnMut(H) -> Result<T>) -> Result<T> {
    let mut first_error = None;
    for &kind in kinds {
        match attempt(kind) {
            Ok(made) => return Ok(made),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    Err(first_error.unwrap_or_else(|| Error::unsupported("the device has no such handle", "use another mode")))
}

/// Calls `make` with each of `choices` until the driver accepts one, and adds the earlier refusals to `skipped`. `choices` must
/// not be empty.
pub(super) fn best_of<C: Copy + Display, T>(
    choices: &[C],
    skipped: &mut Vec<Error>,
    make: impl Fn(C) -> Result<T>,
) -> Result<T> {
    let last = choices.len() - 1;
    for &choice in &choices[..last] {
        match make(choice) {
            Err(error) if is_refusal(&error) => skipped.push(error.context(choice)),
            result => return result,
        }
    }
    make(choices[last])
}

/// Whether a driver turned down one way of sharing, so that another is worth trying.
pub(super) fn is_refusal(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Call)
}

/// If `error` is a driver's refusal, replaces its help with the hint `other_way`.
pub(super) fn advise(error: Error, other_way: Hint) -> Error {
    if is_refusal(&error) { error.with_hint(other_way) } else { error }
}
