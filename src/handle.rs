//! What crosses from Vulkan to HIP: the operating system's handle to an allocation or a semaphore.

/// The sort of an [`ExternalHandle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HandleKind {
    /// A file descriptor, on Linux.
    OpaqueFd,
    /// An NT handle, on Windows.
    OpaqueWin32,
    /// A global share handle, on Windows.
    OpaqueWin32Kmt,
    /// A plain pointer, which is how the CPU back end shares memory (`VK_EXT_external_memory_host`).
    HostPointer,
}

/// A handle that Vulkan exported. Dropping it closes a file descriptor or an NT handle; the other kinds need no closing.
#[derive(Debug)]
#[non_exhaustive]
pub enum ExternalHandle {
    /// See [`HandleKind::OpaqueFd`].
    #[cfg(unix)]
    OpaqueFd(std::os::fd::OwnedFd),
    /// See [`HandleKind::OpaqueWin32`].
    #[cfg(windows)]
    OpaqueWin32(std::os::windows::io::OwnedHandle),
    /// See [`HandleKind::OpaqueWin32Kmt`]. It holds no reference, and must not be closed.
    #[cfg(windows)]
    OpaqueWin32Kmt(usize),
    /// See [`HandleKind::HostPointer`].
    HostPointer(usize),
}

/// Memory that Vulkan exported, with the size and the dedicated flag that an import must match.
#[derive(Debug)]
pub struct ExternalMemory {
    /// The handle to the allocation.
    pub handle: ExternalHandle,
    /// The size of the whole *allocation*, which may be more than the buffer's.
    pub allocation_bytes: u64,
    /// Whether the memory was allocated with `VkMemoryDedicatedAllocateInfo`.
    pub dedicated: bool,
}

/// The two kinds of Vulkan semaphore.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SemaphoreKind {
    /// A counter that only rises. A wait names the value that it needs, and may be queued before the signal.
    Timeline,
    /// A flag. Each signal is used up by one wait, and must be queued before that wait.
    Binary,
}
