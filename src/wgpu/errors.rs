//! wgpu's failures as our errors.

use super::api::{self, Device};
use crate::{Error, ErrorKind, Result};

pub(super) fn not_vulkan() -> Error {
    Error::new(
        ErrorKind::NoDevice,
        "wgpu is not running on Vulkan",
        "install a Vulkan driver, and ask wgpu for `Backends::VULKAN`",
    )
}

/// Returns a future's value without blocking. Outside a browser, wgpu's futures are ready as soon as they are made.
pub(super) fn at_once<T>(future: impl Future<Output = T>) -> Result<T> {
    match std::pin::pin!(future).poll(&mut std::task::Context::from_waker(std::task::Waker::noop())) {
        std::task::Poll::Ready(value) => Ok(value),
        std::task::Poll::Pending => Err(not_vulkan()),
    }
}

/// Runs `calls`, and returns any error that wgpu raises meanwhile. By default wgpu would panic.
pub(super) fn caught<T>(device: &Device, calls: impl FnOnce() -> T) -> Result<T> {
    use api::ErrorFilter::{Internal, OutOfMemory, Validation};
    let kinds =
        [(Internal, ErrorKind::Call), (OutOfMemory, ErrorKind::OutOfMemory), (Validation, ErrorKind::InvalidArgument)];
    let scopes = kinds.map(|(filter, kind)| (device.push_error_scope(filter), kind));
    // If the device has been lost, wgpu panics despite the error scopes.
    let mut result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(calls)).map_err(|_| lost());
    for (scope, kind) in scopes.into_iter().rev() {
        if let Ok(Some(error)) = at_once(scope.pop()) {
            result = Err(Error::new(
                kind,
                format!("wgpu refused: {}", error.to_string().trim_end()),
                "see wgpu's reason above",
            ));
        }
    }
    result
}

pub(super) fn lost() -> Error {
    Error::new(ErrorKind::DeviceLost, "wgpu's device has been lost or destroyed", "open it again")
}
