//! A Vulkan device and a compute device, open and ready to share.

use super::{ContextDesc, Link, Memory, Pair, Survey, SyncMode};
use crate::hip::{self, Backend, Support};
use crate::{Error, ErrorKind, Result, SemaphoreKind, vulkan};

/// A Vulkan device and the compute device that works with it. Clones use the same devices.
#[derive(Clone, Debug)]
pub struct Context {
    vulkan: vulkan::Device,
    hip: hip::Device,
    link: Link,
    index: Option<usize>,
    /// The kinds of semaphore that the caller has tried on a driver that we have doubts about.
    trusted: Vec<SemaphoreKind>,
    skipped: Vec<Error>,
}

impl Context {
    /// Opens the best pair of devices on this machine. With no usable GPU that is the CPU, and
    /// [`skipped`](Self::skipped) says why.
    pub fn new() -> Result<Self> {
        Self::with(&ContextDesc::new())
    }

    /// Opens the best pair of devices that meets `desc`.
    pub fn with(desc: &ContextDesc) -> Result<Self> {
        let (instance, survey) = desc.survey()?;
        Self::first_of(survey, desc, |pair| Self::of_pair(&instance, pair, desc))
    }

    /// Opens one pair of what [`ContextDesc::survey`] gave.
    pub fn of_pair(instance: &vulkan::Instance, pair: &Pair, desc: &ContextDesc) -> Result<Self> {
        let hip = desc.open_hip(pair)?;
        Ok(desc.join(desc.open_vulkan(instance, pair)?, hip))
    }

    /// Opens the best compute device for a Vulkan device that you have: the same GPU if possible.
    pub fn for_vulkan(vulkan: vulkan::Device) -> Result<Self> {
        let (survey, desc) = (Survey::among(std::slice::from_ref(vulkan.info()), Backend::ALL), ContextDesc::new());
        let context =
            Self::first_of(survey, &desc, |pair| Ok(Self::from_devices(vulkan.clone(), desc.open_hip(pair)?)))?;
        Ok(Self { index: None, ..context })
    }

    pub(crate) fn first_of(
        survey: Survey,
        desc: &ContextDesc,
        mut open: impl FnMut(&Pair) -> Result<Self>,
    ) -> Result<Self> {
        let mut skipped: Vec<_> = survey.surprises().filter(|_| !desc.insists_on_a_device()).collect();
        let choices = desc.choices(&survey)?;
        for &index in &choices {
            match open(&survey.pairs[index]) {
                Ok(context) => return Ok(Self { index: Some(index), skipped, ..context }),
                Err(error) if Some(&index) == choices.last() => return Err(error),
                Err(error) => skipped.push(error.context(&survey.pairs[index].hip.name)),
            }
        }
        // There is no pair only if every back end that was asked for is missing.
        let none = || Error::new(ErrorKind::NoDevice, "there is no device", "name at least one back end");
        Err(survey.missing.into_iter().next().map_or_else(none, |(_, error)| error))
    }

    /// Puts two devices together. Each waits for the other's work, so both get the longer of their timeouts.
    pub fn from_devices(vulkan: vulkan::Device, hip: hip::Device) -> Self {
        let (link, timeout) = (Link::between(vulkan.info(), hip.info()), vulkan.timeout().max(hip.timeout()));
        let context = Self { vulkan, hip, link, index: None, trusted: Vec::new(), skipped: Vec::new() };
        context.set_timeout(timeout);
        context
    }

    /// The Vulkan device.
    pub fn vulkan(&self) -> &vulkan::Device {
        &self.vulkan
    }

    /// The compute device.
    pub fn hip(&self) -> &hip::Device {
        &self.hip
    }

    /// Whether the two devices can share memory, and how.
    pub fn link(&self) -> Link {
        self.link
    }

    /// Its index in [`Survey::pairs`], if [`new`](Self::new) or [`with`](Self::with) chose it.
    pub fn index(&self) -> Option<usize> {
        self.index
    }

    pub(super) fn note_skipped(&mut self, reason: Error) {
        self.skipped.push(reason);
    }

    /// Why better devices were passed over, and sync modes that failed their [trial](crate::trial).
    pub fn skipped(&self) -> &[Error] {
        &self.skipped
    }

    /// Sets how long a wait on the host may take, on both devices.
    pub fn set_timeout(&self, timeout: std::time::Duration) {
        self.vulkan.set_timeout(timeout);
        self.hip.set_timeout(timeout);
    }

    /// Says why this memory path is ruled out, if it is. One that is not may still be refused by a driver.
    pub fn check_memory(&self, memory: Memory) -> Result<()> {
        if memory == Memory::Staged {
            return Ok(());
        }
        // Safe code can have wgpu use a slot out of its turn, which in the host's memory would be a data race.
        if self.vulkan.is_lent() && !self.hip.info().is_gpu() {
            let cause = "wgpu cannot share the host's memory with the CPU back end";
            return Err(Error::unsupported(cause, super::USE_STAGED_MEMORY));
        }
        if self.link != Link::Copies {
            let exportable =
                super::first_that_works(self.hip.info().memory_handles, |kind| self.vulkan.check_memory_handle(kind));
            return exportable.map_err(|error| error.with_help(super::USE_STAGED_MEMORY));
        }
        let (hip, vulkan) = (&self.hip.info().name, &self.vulkan.info().name);
        Err(Error::unsupported(format!("{hip:?} and {vulkan:?} have no memory in common"), super::USE_STAGED_MEMORY))
    }

    /// Says why this sync mode is ruled out, if it is. One that is not may still be refused by a driver.
    pub fn check_sync(&self, mode: SyncMode) -> Result<()> {
        let Some(kind) = mode.imports() else { return Ok(()) };
        let objection = match self.hip.info().semaphores(kind) {
            Support::No(reason) => Some(reason),
            _ if self.link != Link::SameGpu => Some("two GPUs cannot share a semaphore"),
            _ if self.trusted.contains(&kind) => None,
            support => support.objection(),
        };
        if let Some(reason) = objection {
            return Err(Error::unsupported(reason, super::USE_THE_BRIDGE));
        }
        let exportable =
            super::first_that_works(self.hip.info().semaphore_handles, |kind| self.vulkan.check_semaphore_handle(kind));
        exportable.map_err(|error| error.with_help(super::USE_THE_BRIDGE))
    }

    /// Allows importing this kind of semaphore on a driver whose [`Support`] for it is only likely or doubtful.
    ///
    /// # Safety
    /// Such a driver may crash or hang the process. Call this in a child process that is there to find out, and in the
    /// parent only once that child has passed data both ways. [`try_semaphores`](Self::try_semaphores) does all that.
    pub unsafe fn trust_semaphores(&mut self, kind: SemaphoreKind) {
        self.trusted.push(kind);
    }
}
