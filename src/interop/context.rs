//! A Vulkan device and a compute device, open and ready to share.

use std::ffi::{CStr, CString};
use std::time::Duration;

use super::fallback::with_any_handle;
use super::{Link, Memory, Pair, Survey, SyncMode};
use crate::hip::{self, Backend, Support};
use crate::vulkan::{self, Features, Validation};
use crate::{Error, ErrorKind, Hint, Result, SemaphoreKind};

/// A Vulkan device and the compute device that works with it. Clones use the same devices.
#[derive(Clone, Debug)]
pub struct Context {
    vulkan: vulkan::Device,
    hip: hip::Device,
    link: Link,
    index: Option<usize>,
    /// The kinds of semaphore that the caller has vouched for with `trust_semaphores`, on a driver whose support is in doubt.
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

    /// Opens one of the pairs that [`ContextDesc::survey`] returned.
    pub fn of_pair(instance: &vulkan::Instance, pair: &Pair, desc: &ContextDesc) -> Result<Self> {
        let hip = desc.open_hip(pair)?;
        Ok(desc.join(desc.open_vulkan(instance, pair)?, hip))
    }

    /// Opens the best compute device for a Vulkan device that you have: the same GPU if possible.
    pub fn for_vulkan(vulkan: vulkan::Device) -> Result<Self> {
        let survey = Survey::among(std::slice::from_ref(vulkan.info()), Backend::ALL);
        let desc = ContextDesc::new();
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

    /// Makes a context from two open devices. Each waits for the other's work, so both get the longer of their timeouts.
    pub fn from_devices(vulkan: vulkan::Device, hip: hip::Device) -> Self {
        let link = Link::between(vulkan.info(), hip.info());
        let timeout = vulkan.timeout().max(hip.timeout());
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

    /// The pair's index in [`Survey::pairs`], if [`new`](Self::new) or [`with`](Self::with) chose it.
    pub fn index(&self) -> Option<usize> {
        self.index
    }

    /// Wraps the Vulkan object that an import keeps alive. The object may linger after the import is dropped only if we keep the
    /// Vulkan device alive: the caller may destroy a borrowed device straight away.
    pub(super) fn owner(&self, value: impl std::any::Any + Send + Sync) -> hip::Owner {
        hip::Owner { value: Box::new(value), may_linger: self.vulkan.is_kept_alive() }
    }

    pub(super) fn note_skipped(&mut self, reason: Error) {
        self.skipped.push(reason);
    }

    /// Why better devices were passed over, and why any sync mode failed its [trial](crate::trial).
    pub fn skipped(&self) -> &[Error] {
        &self.skipped
    }

    /// Sets how long a wait on the host may take, on both devices.
    pub fn set_timeout(&self, timeout: Duration) {
        self.vulkan.set_timeout(timeout);
        self.hip.set_timeout(timeout);
    }

    /// Returns an error that says why, if this memory path is ruled out. A driver may still refuse a path that passes.
    pub fn check_memory(&self, memory: Memory) -> Result<()> {
        if memory == Memory::Staged {
            return Ok(());
        }
        // Safe code can have wgpu use a slot out of its turn, which in the host's memory would be a data race.
        if self.vulkan.has_queue_owner() && !self.hip.info().is_gpu() {
            let cause = "wgpu cannot share the host's memory with the CPU back end";
            return Err(Error::refusal(cause, Hint::UseStagedMemory));
        }
        if self.link != Link::Copies {
            let exportable =
                with_any_handle(self.hip.info().memory_handles, |kind| self.vulkan.check_memory_handle(kind));
            return exportable.map_err(|error| error.with_hint(Hint::UseStagedMemory));
        }
        let (hip, vulkan) = (&self.hip.info().name, &self.vulkan.info().name);
        Err(Error::refusal(format!("{hip:?} and {vulkan:?} have no memory in common"), Hint::UseStagedMemory))
    }

    /// Returns an error that says why, if this sync mode is ruled out. A driver may still refuse a mode that passes.
    pub fn check_sync(&self, mode: SyncMode) -> Result<()> {
        let Some(kind) = mode.imports() else { return Ok(()) };
        let objection = match self.hip.info().semaphores(kind) {
            Support::No(reason) => Some(reason),
            _ if self.link != Link::SameGpu => Some("two GPUs cannot share a semaphore"),
            _ if self.trusted.contains(&kind) => None,
            support => support.objection(),
        };
        if let Some(reason) = objection {
            return Err(Error::refusal(reason, Hint::UseBridge));
        }
        let exportable =
            with_any_handle(self.hip.info().semaphore_handles, |kind| self.vulkan.check_semaphore_handle(kind));
        exportable.map_err(|error| error.with_hint(Hint::UseBridge))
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

/// Which devices a [`Context`] opens, and with which extensions, features and settings.
///
/// ```
/// use vkhip::{Context, ContextDesc, hip::Backend};
///
/// let desc = ContextDesc::new().backends(&[Backend::Cpu]).optional_extensions(&[c"VK_KHR_push_descriptor"]);
/// let context = Context::with(&desc)?;
/// assert_eq!(context.hip().info().backend, Backend::Cpu);
/// # Ok::<(), vkhip::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ContextDesc {
    pub(crate) backends: Vec<Backend>,
    device: Option<String>,
    needs_compiler: bool,
    takes_shipped_code: bool,
    instance_extensions: Extensions,
    extensions: Extensions,
    features: Features,
    validation: Option<Validation>,
    timeout: Option<Duration>,
}

#[derive(Clone, Debug, Default)]
struct Extensions {
    required: Vec<CString>,
    optional: Vec<CString>,
}

impl Extensions {
    fn to_enable(&self, is_offered: impl Fn(&CStr) -> bool) -> Vec<&CStr> {
        let optional = self.optional.iter().filter(|name| is_offered(name));
        self.required.iter().chain(optional).map(CString::as_c_str).collect()
    }
}

impl Default for ContextDesc {
    fn default() -> Self {
        Self::new()
    }
}

impl ContextDesc {
    /// Asks for the best pair of devices of any back end, with only what sharing needs enabled.
    pub fn new() -> Self {
        Self {
            backends: Backend::ALL.into(),
            device: None,
            needs_compiler: false,
            takes_shipped_code: false,
            instance_extensions: Extensions::default(),
            extensions: Extensions::default(),
            features: Features::default(),
            validation: None,
            timeout: None,
        }
    }

    /// Loads only these back ends.
    pub fn backends(self, backends: &[Backend]) -> Self {
        Self { backends: backends.into(), ..self }
    }

    /// Requires the pair that [`Survey::find`] gives for `device`: an index, part of a name, or a PCI address.
    pub fn device<'a>(self, device: impl Into<Option<&'a str>>) -> Self {
        Self { device: device.into().map(str::to_owned), ..self }
    }

    /// Passes over a GPU whose kernel compiler is not installed.
    pub fn needs_compiler(self) -> Self {
        Self { needs_compiler: true, ..self }
    }

    /// Passes over a GPU that can neither compile the demo's kernels nor load the code that is shipped for them.
    pub(crate) fn needs_the_demos_kernels(self) -> Self {
        Self { needs_compiler: true, takes_shipped_code: true, ..self }
    }

    /// Adds device extensions that a device must have. List those that they depend on too.
    pub fn extensions(mut self, names: &[&CStr]) -> Self {
        self.extensions.required.extend(names.iter().copied().map(CString::from));
        self
    }

    /// Adds device extensions to enable where they are offered. [`vulkan::Device::has_enabled`] says which were.
    pub fn optional_extensions(mut self, names: &[&CStr]) -> Self {
        self.extensions.optional.extend(names.iter().copied().map(CString::from));
        self
    }

    /// Adds instance extensions that Vulkan must have.
    pub fn instance_extensions(mut self, names: &[&CStr]) -> Self {
        self.instance_extensions.required.extend(names.iter().copied().map(CString::from));
        self
    }

    /// Adds instance extensions to enable where they are offered.
    pub fn optional_instance_extensions(mut self, names: &[&CStr]) -> Self {
        self.instance_extensions.optional.extend(names.iter().copied().map(CString::from));
        self
    }

    /// Sets the features that a device must have.
    pub fn features(self, features: Features) -> Self {
        Self { features, ..self }
    }

    /// Turns on Vulkan's validation layer, whose messages go to this counter.
    pub fn validation<'a>(self, validation: impl Into<Option<&'a Validation>>) -> Self {
        Self { validation: validation.into().cloned(), ..self }
    }

    /// Sets how long a wait on the host may take, on both devices.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// Loads the back ends and then Vulkan, and pairs their devices. Open one with [`Context::of_pair`].
    pub fn survey(&self) -> Result<(vulkan::Instance, Survey)> {
        Backend::preload(&self.backends);
        let any_optional = !self.instance_extensions.optional.is_empty();
        let offered = if any_optional { vulkan::Instance::offered_extensions()? } else { Vec::new() };
        let extensions = self.instance_extensions.to_enable(|name| offered.iter().any(|known| **known == *name));
        let instance = vulkan::Instance::with(&extensions, self.validation.as_ref())?;
        let survey = Survey::new(&instance, &self.backends)?;
        Ok((instance, survey))
    }

    /// Returns the indices in [`Survey::pairs`] of the pairs that this description allows, the best first.
    pub fn choices(&self, survey: &Survey) -> Result<Vec<usize>> {
        match &self.device {
            Some(device) if !survey.pairs.is_empty() => survey.find(device).map(|index| vec![index]),
            _ => Ok((0..survey.pairs.len()).collect()),
        }
    }

    /// Whether the caller named a device, in which case missing back ends are not worth reporting.
    fn insists_on_a_device(&self) -> bool {
        self.device.is_some()
    }

    pub(crate) fn open_hip(&self, pair: &Pair) -> Result<hip::Device> {
        let hip = hip::Device::open(&pair.hip)?;
        let does_without = self.takes_shipped_code && hip.info().has_shipped_code;
        if self.needs_compiler && hip.info().compiles_kernels && !does_without {
            hip.compiler()?;
        }
        Ok(hip)
    }

    pub(crate) fn join(&self, vulkan: vulkan::Device, hip: hip::Device) -> Context {
        let context = Context::from_devices(vulkan, hip);
        if let Some(timeout) = self.timeout {
            context.set_timeout(timeout);
        }
        context
    }

    /// Whether this description asks for any Vulkan extension, feature or validation.
    #[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
    pub(crate) fn sets_up_vulkan(&self) -> bool {
        let has_any = |extensions: &Extensions| !extensions.to_enable(|_| true).is_empty();
        has_any(&self.extensions)
            || has_any(&self.instance_extensions)
            || self.validation.is_some()
            || !self.features.names().is_empty()
    }

    fn open_vulkan(&self, instance: &vulkan::Instance, pair: &Pair) -> Result<vulkan::Device> {
        let extensions = self.extensions.to_enable(|name| pair.vulkan.has_extension(name));
        vulkan::Device::with_features(instance, &pair.vulkan, &extensions, self.features)
    }
}
