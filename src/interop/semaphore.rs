//! Sharing a semaphore, or where that cannot be done, bridging one through the host.

use std::fmt;
use std::sync::Arc;

use super::Context;
use super::fallback::{Bridge, advise, wait_on_host, with_any_handle};
use crate::hip::{ExternalSemaphore, Stream};
use crate::{Hint, Result, SemaphoreKind, vulkan};

/// A Vulkan semaphore that a stream can signal and wait for, in any [`SyncMode`].
///
/// It is a timeline that starts at 0, unless the mode is [`SyncMode::Binary`]. Dropping it waits for the streams, but
/// not for Vulkan's queue: whoever submits work that uses it keeps it until that work has run.
#[derive(Debug)]
pub struct SharedSemaphore {
    hip: HipSide,
    vulkan: Arc<vulkan::Semaphore>,
    mode: SyncMode,
}

/// How a stream signals and waits for the semaphore.
#[derive(Debug)]
enum HipSide {
    Imported(ExternalSemaphore),
    Bridged(Bridge),
    /// The calling thread waits and signals on the stream's behalf.
    Host,
}

impl SharedSemaphore {
    /// Creates a semaphore in Vulkan and, if the mode calls for it, imports it into the compute device.
    pub fn new(context: &Context, mode: SyncMode) -> Result<Self> {
        context.check_sync(mode)?;
        let Some(kind) = mode.imports() else {
            let vulkan = Arc::new(vulkan::Semaphore::new(context.vulkan(), SemaphoreKind::Timeline)?);
            let hip = match mode {
                SyncMode::Bridge => HipSide::Bridged(Bridge::new(context.hip(), vulkan.clone())?),
                _ => HipSide::Host,
            };
            return Ok(Self { hip, vulkan, mode });
        };
        let share = |handle_kind| {
            let (vulkan, handle) = vulkan::Semaphore::export(context.vulkan(), kind, handle_kind)?;
            let vulkan = Arc::new(vulkan);
            // SAFETY: the handle is that of the semaphore just made. `check_sync` found that the GPU is the same, and its
            // driver known or trusted to survive this. The import holds the Vulkan semaphore, which is thus destroyed last.
            let imported =
                unsafe { ExternalSemaphore::import_for(context.hip(), handle, kind, context.owner(vulkan.clone())) }?;
            Ok(Self { hip: HipSide::Imported(imported), vulkan, mode })
        };
        with_any_handle(context.hip().info().semaphore_handles, share).map_err(|error| {
            let error = error.context(format!("cannot share a {mode} semaphore with {:?}", context.hip().info().name));
            advise(error, Hint::UseBridge)
        })
    }

    /// Vulkan's view, for submits and for waiting on the host.
    pub fn vulkan(&self) -> &vulkan::Semaphore {
        &self.vulkan
    }

    /// The sync mode in use.
    pub fn mode(&self) -> SyncMode {
        self.mode
    }

    /// Signals `value` once the work now queued on `stream` has run. Only [`SyncMode::Host`] blocks.
    ///
    /// # Safety
    /// A timeline's signals, from both sides, are queued and happen in rising order. A binary semaphore is not
    /// signalled already.
    pub unsafe fn signal(&self, stream: &Stream, value: u64) -> Result<()> {
        // SAFETY: the caller's promise, which is what all three arms require.
        unsafe {
            match &self.hip {
                HipSide::Imported(imported) => imported.signal(stream, value),
                HipSide::Bridged(bridge) => bridge.signal(stream, value),
                HipSide::Host => {
                    stream.synchronize()?;
                    self.vulkan.signal(value)
                }
            }
        }
    }

    /// Holds back the work queued on `stream` from now on until `value` is signalled.
    ///
    /// With an imported semaphore the stream waits. Otherwise this call does, so submit the signal first.
    ///
    /// # Safety
    /// A binary semaphore's signal has been submitted, and no other wait will use it up.
    pub unsafe fn wait(&self, stream: &Stream, value: u64) -> Result<()> {
        match &self.hip {
            // SAFETY: the caller's promise.
            HipSide::Imported(imported) => unsafe { imported.wait(stream, value) },
            _ => {
                stream.require_uncaptured("a semaphore")?;
                wait_on_host(&self.vulkan, stream, value, "Vulkan's signal to the stream")
            }
        }
    }
}

/// How the stream and Vulkan's queue wait for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyncMode {
    /// An imported timeline semaphore. The host takes no part.
    Timeline,
    /// An imported binary semaphore. The host takes no part.
    Binary,
    /// The fallback that works everywhere: a Vulkan timeline semaphore that is not imported. To signal it, the stream
    /// records an event, which a background thread waits for. Where the stream would wait for it, the calling thread
    /// blocks instead, though in a ring of several slots Vulkan has often finished already.
    Bridge,
    /// The calling thread waits for each side to finish before it starts the other.
    Host,
}

impl SyncMode {
    /// Every mode, the best first.
    pub const ALL: &[SyncMode] = &[SyncMode::Timeline, SyncMode::Binary, SyncMode::Bridge, SyncMode::Host];

    /// The kind of semaphore that the compute side imports in this mode, if any.
    pub fn imports(self) -> Option<SemaphoreKind> {
        match self {
            SyncMode::Timeline => Some(SemaphoreKind::Timeline),
            SyncMode::Binary => Some(SemaphoreKind::Binary),
            SyncMode::Bridge | SyncMode::Host => None,
        }
    }
}

impl fmt::Display for SyncMode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            SyncMode::Timeline => "timeline",
            SyncMode::Binary => "binary",
            SyncMode::Bridge => "bridge",
            SyncMode::Host => "host",
        })
    }
}
