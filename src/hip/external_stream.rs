//! Queueing work on another library's stream without keeping that stream, or waiting for it.

use std::ffi::c_void;

use super::Stream;
use super::backend::Handle;
use crate::{Error, Result};

impl Stream {
    /// Lends `work` another library's `hipStream_t` or `CUstream`, and makes this stream wait for what `work` queues there.
    ///
    /// Unlike with [`from_raw`](Self::from_raw), the host does not wait, and the other stream is needed only during the call. A
    /// matmul is the exception: its scratch memory is freed at the end of the call, so the host waits for the matmul then.
    ///
    /// A ring's slot cannot be used on the external stream, since only the ring's own stream has waited for the slot.
    ///
    /// Fails if `raw` is being captured into a graph, which leaves the capture valid, or if `self` is itself an external stream.
    ///
    /// # Safety
    /// `raw` is a stream of this device; on NVIDIA, of its primary context. `work` keeps no clone of the stream that it
    /// is lent, and drops nothing that it has used on that stream.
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
        // SAFETY: the caller's promise, and `lent` is dropped before this function returns.
        let lent = unsafe { Stream::from_handle(self.device(), Handle::new(raw), true, None, Some(self.clone())) }?;
        let result = work(&lent);
        // Makes `self` wait for the lent stream. If that fails, dropping `lent` waits on the host instead.
        lent.owned()?;
        lent.queue().close();
        result
    }

    /// Returns a stream of ours that is ordered after this stream's work so far: `self`, or the parent of an external stream.
    pub(super) fn owned(&self) -> Result<&Stream> {
        let Some(parent) = self.parent() else { return Ok(self) };
        // The event is always recorded, since the external stream's owner may have queued work there too.
        let mut end = parent.external_done();
        end.record_on(self)?;
        parent.wait_event(&end)?;
        Ok(parent)
    }
}
