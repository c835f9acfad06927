//! What a context is to be.

use std::ffi::{CStr, CString};
use std::time::Duration;

use super::{Pair, Survey};
use crate::Result;
use crate::hip::{self, Backend};
use crate::vulkan::{self, Features, Validation};

/// Which devices a [`Context`](super::Context) opens, and with what.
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
    /// The best pair of devices of any back end, with only what sharing needs.
    pub fn new() -> Self {
        Self {
            backends: Backend::ALL.into(),
            device: None,
            needs_compiler: false,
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

    /// Loads the back ends and then Vulkan, and pairs their devices. Open one with [`Context::of_pair`](super::Context::of_pair).
    pub fn survey(&self) -> Result<(vulkan::Instance, Survey)> {
        Backend::preload(&self.backends);
        let any_optional = !self.instance_extensions.optional.is_empty();
        let offered = if any_optional { vulkan::Instance::offered_extensions()? } else { Vec::new() };
        let extensions = self.instance_extensions.to_enable(|name| offered.iter().any(|known| **known == *name));
        let instance = vulkan::Instance::with(&extensions, self.validation.as_ref())?;
        Survey::new(&instance, &self.backends).map(|survey| (instance, survey))
    }

    /// The indices in [`Survey::pairs`] that it allows, the best first.
    pub fn choices(&self, survey: &Survey) -> Result<Vec<usize>> {
        match &self.device {
            Some(device) if !survey.pairs.is_empty() => survey.find(device).map(|index| vec![index]),
            _ => Ok((0..survey.pairs.len()).collect()),
        }
    }

    /// Whether better pairs than the one chosen are no news.
    pub(super) fn insists_on_a_device(&self) -> bool {
        self.device.is_some()
    }

    pub(crate) fn open_hip(&self, pair: &Pair) -> Result<hip::Device> {
        let hip = hip::Device::open(&pair.hip)?;
        if self.needs_compiler && hip.info().compiles_kernels {
            hip.compiler()?;
        }
        Ok(hip)
    }

    pub(crate) fn join(&self, vulkan: vulkan::Device, hip: hip::Device) -> super::Context {
        let context = super::Context::from_devices(vulkan, hip);
        self.timeout.inspect(|&timeout| context.set_timeout(timeout));
        context
    }

    /// Whether it asks for anything of the Vulkan instance or device.
    #[cfg(feature = "wgpu-31")]
    pub(crate) fn sets_up_vulkan(&self) -> bool {
        let has_any = |extensions: &Extensions| !extensions.to_enable(|_| true).is_empty();
        has_any(&self.extensions)
            || has_any(&self.instance_extensions)
            || self.validation.is_some()
            || !self.features.names().is_empty()
    }

    pub(super) fn open_vulkan(&self, instance: &vulkan::Instance, pair: &Pair) -> Result<vulkan::Device> {
        let extensions = self.extensions.to_enable(|name| pair.vulkan.has_extension(name));
        vulkan::Device::with_features(instance, &pair.vulkan, &extensions, self.features)
    }
}
