//! A stream's workspace for matmuls, and its handle of the matmul library.

use std::sync::Arc;

use super::allocation::Allocation;
use super::backend::{Address, Handle, Lease};
use super::{Buffer, Slice, Stream};
use crate::Result;

/// What matmuls need besides their operands. A stream's matmuls run one after another, so they share one `Scratch`.
#[derive(Default)]
pub(super) struct Scratch {
    workspace: Option<Buffer<u8>>,
    pub lease: Option<Lease>,
    /// Whether a matmul has used the lease.
    pub used: bool,
}

impl Stream {
    /// Gives `work` a workspace of `bytes` and, if the matmul library needs a handle for each stream, this stream's
    /// handle. Both stay locked until the work has been queued.
    pub(super) fn with_scratch(
        &self,
        bytes: usize,
        work: impl FnOnce(Option<&Arc<Allocation>>, Address, Option<Handle>) -> Result<()>,
    ) -> Result<()> {
        let runtime = self.device().runtime()?;
        let Scratch { workspace, lease, used } = &mut *self.scratch();
        if lease.is_none() {
            *lease = runtime.lease_blas()?;
        }
        *used = true;
        if workspace.as_ref().map_or(0, Buffer::len) < bytes {
            // The old workspace is freed first, to make room. Its drop waits only for an external stream's parent, so
            // the parent must first wait for the external stream.
            self.owned()?;
            *workspace = None;
            *workspace = Some(Buffer::new(self.device(), bytes)?);
        }
        let span = workspace.as_ref().filter(|_| bytes > 0).map(|workspace| Slice::from(workspace).span());
        work(span.map(|span| span.allocation), span.map_or(0, |span| span.address), lease.as_ref().map(Lease::handle))
    }
}
