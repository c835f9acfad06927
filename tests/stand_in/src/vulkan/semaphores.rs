//! Exported semaphores. A stream reaches one as the host does, so to lavapipe each is a timeline: a binary semaphore's
//! n-th signal and n-th wait both have the value n.

use std::ffi::c_void;
use std::fs::File;
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::sync::{Arc, Mutex};

use ash::vk;

use super::{find, new_file, wrappers};
use crate::external::inode;
use crate::faults::{device_is_lost, misuse};
use crate::require;

pub struct Exported {
    device: vk::Device,
    raw: vk::Semaphore,
    pub binary: bool,
    file: File,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// How many signals and waits both sides have queued.
    signals: u64,
    waits: u64,
    /// The values that streams have queued and not yet reached.
    stream_signals: Vec<u64>,
    stream_waits: Vec<u64>,
}

static EXPORTED: Mutex<Vec<Arc<Exported>>> = Mutex::new(Vec::new());

fn exported(raw: vk::Semaphore) -> Option<Arc<Exported>> {
    EXPORTED.lock().unwrap().iter().find(|semaphore| semaphore.raw == raw).cloned()
}

/// The semaphore that a descriptor stands for.
pub fn behind(fd: i32) -> Arc<Exported> {
    // SAFETY: an import is given an open descriptor.
    let file = File::from(unsafe { BorrowedFd::borrow_raw(fd) }.try_clone_to_owned().unwrap());
    let found = EXPORTED.lock().unwrap().iter().find(|semaphore| inode(&semaphore.file) == inode(&file)).cloned();
    found.unwrap_or_else(|| misuse(format_args!("descriptor {fd} is no live semaphore")))
}

impl Exported {
    /// Counts a signal, and gives the value that stands for it.
    fn count_signal(&self, value: u64) -> u64 {
        let mut state = self.state.lock().unwrap();
        require!(!self.binary || state.signals == state.waits, "a binary semaphore was signalled twice");
        state.signals += 1;
        if self.binary { state.signals } else { value }
    }

    fn count_wait(&self, value: u64) -> u64 {
        let mut state = self.state.lock().unwrap();
        require!(!self.binary || state.signals > state.waits, "a binary semaphore was waited for before its signal");
        state.waits += 1;
        if self.binary { state.waits } else { value }
    }

    fn count_vulkans_wait(&self, value: u64) -> u64 {
        let alone = !self.binary || self.state.lock().unwrap().stream_waits.is_empty() || device_is_lost();
        require!(alone, "both sides are waiting for one binary semaphore, and either may take its signal");
        self.count_wait(value)
    }

    /// The work that a stream does to signal it.
    pub fn queue_signal(self: Arc<Self>, value: u64) -> impl Fn() + Send + Sync {
        let value = self.count_signal(value);
        self.state.lock().unwrap().stream_signals.push(value);
        move || {
            self.state.lock().unwrap().stream_signals.retain(|&queued| queued != value);
            // SAFETY: it is live, since destroying it under queued work aborts.
            let code = unsafe {
                vkSignalSemaphore(self.device, &vk::SemaphoreSignalInfo::default().semaphore(self.raw).value(value))
            };
            require!(code == vk::Result::SUCCESS, "a signal gave {code}");
        }
    }

    /// The work that a stream does to wait for it.
    pub fn queue_wait(self: Arc<Self>, value: u64) -> impl Fn() + Send + Sync {
        let wait = QueuedWait { value: self.count_wait(value), semaphore: self };
        wait.semaphore.state.lock().unwrap().stream_waits.push(wait.value);
        move || wait.run()
    }

    pub fn require_no_queued_work(&self) {
        let state = self.state.lock().unwrap();
        let idle = state.stream_signals.is_empty() && state.stream_waits.is_empty();
        require!(idle || device_is_lost(), "a semaphore was destroyed under a stream's work");
    }
}

/// A stream's wait, which is on the semaphore's list until it has run or been thrown away.
struct QueuedWait {
    semaphore: Arc<Exported>,
    value: u64,
}

impl QueuedWait {
    fn run(&self) {
        let (semaphores, values) = ([self.semaphore.raw], [self.value]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: it is live, since destroying it under queued work aborts.
        while unsafe { vkWaitSemaphores(self.semaphore.device, &info, 10_000_000) } == vk::Result::TIMEOUT {
            if device_is_lost() {
                break;
            }
        }
    }
}

impl Drop for QueuedWait {
    fn drop(&mut self) {
        self.semaphore.state.lock().unwrap().stream_waits.retain(|&queued| queued != self.value);
    }
}

/// The values to give lavapipe for one of a submit's lists.
///
/// # Safety
/// `semaphores` has `count` entries, and so has `values` unless it is null.
unsafe fn translate(
    count: u32,
    semaphores: *const vk::Semaphore,
    values: *const u64,
    note: fn(&Exported, u64) -> u64,
) -> Vec<u64> {
    let value = |index| {
        // SAFETY: the caller's promise.
        let (raw, value) = unsafe { (*semaphores.add(index), if values.is_null() { 0 } else { *values.add(index) }) };
        exported(raw).map_or(value, |semaphore| note(&semaphore, value))
    };
    (0..count as usize).map(value).collect()
}

wrappers! {
    inner;

    fn vkCreateSemaphore(
        device: vk::Device, info: *const vk::SemaphoreCreateInfo, host: *const c_void, to: *mut vk::Semaphore,
    ) -> vk::Result {
        if find::<vk::ExportSemaphoreCreateInfo>(info).is_none() {
            return inner()(device, info, host, to);
        }
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let binary = find::<vk::SemaphoreTypeCreateInfo>(info).is_none_or(|kind| (*kind).semaphore_type != timeline.semaphore_type);
        let code = inner()(device, &vk::SemaphoreCreateInfo::default().push_next(&mut timeline), host, to);
        EXPORTED.lock().unwrap().push(Arc::new(Exported { device, raw: *to, binary, file: new_file(), state: Mutex::default() }));
        code
    }

    fn vkGetSemaphoreFdKHR(_device: vk::Device, info: *const vk::SemaphoreGetFdInfoKHR, to: *mut i32) -> vk::Result {
        *to = exported((*info).semaphore).unwrap().file.try_clone().unwrap().into_raw_fd();
        vk::Result::SUCCESS
    }

    fn vkDestroySemaphore(device: vk::Device, raw: vk::Semaphore, host: *const c_void) {
        let exported = EXPORTED.lock().unwrap().extract_if(.., |semaphore| semaphore.raw == raw).next();
        let is_imported = exported.is_some_and(|semaphore| crate::semaphores::is_imported(&semaphore));
        require!(!is_imported, "Vulkan's semaphore was destroyed while the stream's side still had it");
        inner()(device, raw, host);
    }

    fn vkSignalSemaphore(device: vk::Device, info: *const vk::SemaphoreSignalInfo) -> vk::Result {
        if let Some(semaphore) = exported((*info).semaphore).filter(|_| !device_is_lost()) {
            let overtakes = semaphore.state.lock().unwrap().stream_signals.iter().any(|&queued| queued <= (*info).value);
            require!(!overtakes, "the host signalled a value that a stream has still to signal");
        }
        inner()(device, info)
    }

    fn vkWaitSemaphores(device: vk::Device, info: *const vk::SemaphoreWaitInfo, timeout: u64) -> vk::Result {
        inner()(device, info, timeout)
    }

    fn vkQueueSubmit(queue: vk::Queue, count: u32, submit: *const vk::SubmitInfo, fence: vk::Fence) -> vk::Result {
        if count == 0 {
            return inner()(queue, count, submit, fence);
        }
        require!(count == 1, "several batches in one submit are not stood in for");
        let given = find::<vk::TimelineSemaphoreSubmitInfo>(submit).map_or(Default::default(), |values| *values);
        let submit = vk::SubmitInfo { p_next: std::ptr::null(), ..*submit };
        let waits = translate(submit.wait_semaphore_count, submit.p_wait_semaphores, given.p_wait_semaphore_values, Exported::count_vulkans_wait);
        let signals = translate(submit.signal_semaphore_count, submit.p_signal_semaphores, given.p_signal_semaphore_values, Exported::count_signal);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default().wait_semaphore_values(&waits).signal_semaphore_values(&signals);
        inner()(queue, 1, &submit.push_next(&mut values), fence)
    }
}
