//! Surviving `os.fork`.

use std::mem::ManuallyDrop;

/// A value that only the process which made it drops. A forked child has none of the threads that dropping would join.
pub struct Unforked<T> {
    value: ManuallyDrop<T>,
    process: u32,
}

impl<T> From<T> for Unforked<T> {
    fn from(value: T) -> Self {
        Self { value: ManuallyDrop::new(value), process: std::process::id() }
    }
}

impl<T> std::ops::Deref for Unforked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Drop for Unforked<T> {
    fn drop(&mut self) {
        if self.process == std::process::id() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.value) };
        }
    }
}
