//! Queueing work on another library's stream without keeping that stream, or waiting for it.

use std::ffi::c_void;

use super::Stream;
use super::backend::Handle;
use crate::{Error, Result};

impl Stream {
    /// Lends `work` another library's `hipStream_t` or `CUstream`, and makes this stream wait for what it queues there.
    ///
    /// Unlike with [`from_raw`](Self::from_raw), the host does not wait, and the other stream is needed only during the
    /// call. A matmul is the exception: its scratch memory goes at the end of the call, so the host waits for it then.
    ///
    /// A ring's slot cannot be used there, since only the ring's own stream has waited for it.
    ///
    /// It is an error, which spoils nothing, if that stream is being captured into a graph, or if this one is itself lent.
    ///
    /// # Safety
    /// `raw` is a stream of this device; on NVIDIA, of its primary context. `work` keeps no clone of what it is lent, and
    /// drops nothing that it has used there.
    pub unsafe fn with_external_stream<R>(
        &self,
        raw: *mut c_void,
        work: impl FnOnce(&Stream) -> Result<R>,
    ) -> Result<R> {
        let (runtime, _) = self.uncaptured("an external stream")?;
        if self.parent().is_some() {
            return Err(Error::invalid(
                "a stream that is lent cannot borrow another",
                "call this on a stream of your own",
            ));
        }
        // SAFETY: the caller's promise.
        if unsafe { runtime.is_capturing(Handle::new(raw)) }? {
            return Err(Error::invalid(
                "the stream is being captured into a graph",
                "do this before or after the capture",
            ));
        }
        // SAFETY: the caller's promise, and the value is dropped here.
        let lent = unsafe { Stream::from_handle(self.device(), Handle::new(raw), true, None, Some(self.clone())) }?;
        let result = work(&lent);
        // If this fails, dropping the stream waits for it after all.
        lent.owned()?;
        lent.queue().close();
        result
    }

    /// A stream of ours that comes after all of this one's work so far. That is itself, unless it is external.
    pub(super) fn owned(&self) -> Result<&Stream> {
        let Some(parent) = self.parent() else { return Ok(self) };
        // Always, since its owner may have queued work there too.
        let mut end = parent.external_done();
        end.record_on(self)?;
        parent.wait_event(&end)?;
        Ok(parent)
    }
}
