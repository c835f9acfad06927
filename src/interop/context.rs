//! A Vulkan device and a compute device, open and ready to share.

use super::{Link, Memory, Pair, Survey, SyncMode};
use crate::hip::{self, Backend, Support};
use crate::{Error, ErrorKind, Result, SemaphoreKind, vulkan};

/// A Vulkan device and the compute device that works with it. Clones use the same devices.
#[derive(Clone, Debug)]
pub struct Context {
    vulkan: vulkan::Device,
    hip: hip::Device,
    link: Link,
    /// The kinds of semaphore that the caller has tried on a driver that we have doubts about.
    trusted: Vec<SemaphoreKind>,
    skipped: Vec<Error>,
}

impl Context {
    /// Opens the best pair of devices on this machine. With no usable GPU that is the CPU, and
    /// [`skipped`](Self::skipped) says why.
    pub fn new() -> Result<Self> {
        Backend::preload(Backend::ALL);
        let instance = vulkan::Instance::new()?;
        Self::first_of(Survey::new(&instance, Backend::ALL)?, |pair| vulkan::Device::new(&instance, &pair.vulkan, &[]))
    }

    /// Opens the best compute device for a Vulkan device that you have: the same GPU if possible.
    pub fn for_vulkan(vulkan: vulkan::Device) -> Result<Self> {
        Self::first_of(Survey::among(std::slice::from_ref(vulkan.info()), Backend::ALL), |_| Ok(vulkan.clone()))
    }

    fn first_of(survey: Survey, open_vulkan: impl Fn(&Pair) -> Result<vulkan::Device>) -> Result<Self> {
        let mut skipped: Vec<_> = survey.surprises().collect();
        for pair in &survey.pairs {
            match hip::Device::open(&pair.hip).and_then(|hip| Ok(Self::from_devices(open_vulkan(pair)?, hip))) {
                Ok(context) => return Ok(Self { skipped, ..context }),
                Err(error) => skipped.push(error),
            }
        }
        Err(skipped
            .pop()
            .unwrap_or_else(|| Error::new(ErrorKind::NoDevice, "there is no device", "run `vkhip devices`")))
    }

    /// Puts two devices together. Each waits for the other's work, so both get the longer of their timeouts.
    pub fn from_devices(vulkan: vulkan::Device, hip: hip::Device) -> Self {
        let (link, timeout) = (Link::between(vulkan.info(), hip.info()), vulkan.timeout().max(hip.timeout()));
        let context = Self { vulkan, hip, link, trusted: Vec::new(), skipped: Vec::new() };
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

    /// What the two have in common.
    pub fn link(&self) -> Link {
        self.link
    }

    /// Why better devices were passed over, if any were.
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
        if memory == Memory::Staged || self.link != Link::Copies {
            return Ok(());
        }
        let (hip, vulkan) = (&self.hip.info().name, &self.vulkan.info().name);
        Err(Error::unsupported(
            format!("{hip:?} and {vulkan:?} have no memory in common"),
            "use staged memory (--memory staged)",
        ))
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
        objection.map_or(Ok(()), |reason| Err(Error::unsupported(reason, "use the bridge (--sync bridge)")))
    }

    /// Allows importing this kind of semaphore on a driver whose [`Support`] for it is only likely or doubtful.
    ///
    /// # Safety
    /// Such a driver may crash or hang the process. Call this in a child process that is there to find out, and in the
    /// parent only once that child has passed data both ways.
    pub unsafe fn trust_semaphores(&mut self, kind: SemaphoreKind) {
        self.trusted.push(kind);
    }
}
