//! Loading Vulkan, or borrowing the caller's instance.

use std::any::Any;
use std::ffi::{CStr, CString};
use std::sync::{Arc, Mutex, OnceLock};

use ash::ext::debug_utils;
use ash::vk;

use super::validation::LAYER;
use super::{Check, DeviceInfo, Validation};
use crate::util::impl_debug;
use crate::{Error, ErrorKind, Result};

const INSTALL_DRIVER: &str =
    "install your GPU's Vulkan driver; without a GPU, Mesa's software one (mesa-vulkan-drivers on Debian and Ubuntu)";

/// A Vulkan instance. Clones are the same instance, and its devices keep it alive.
#[derive(Clone)]
pub struct Instance(Arc<Inner>);

struct Inner {
    entry: ash::Entry,
    raw: ash::Instance,
    enabled: Vec<CString>,
    messenger: vk::DebugUtilsMessengerEXT,
    _validation: Option<Validation>,
    origin: Origin,
}

/// Who owns an instance or a device.
pub(super) enum Origin {
    Ours,
    Borrowed,
    /// The caller's, with an owner that keeps it alive. The mutex keeps the wrapper `UnwindSafe`, whatever the owner's type.
    Kept {
        _owner: Mutex<Box<dyn Any + Send + Sync>>,
    },
}

impl Origin {
    pub fn kept_by(owner: impl Any + Send + Sync) -> Self {
        Origin::Kept { _owner: Mutex::new(Box::new(owner)) }
    }

    pub fn keeps_alive(&self) -> bool {
        !matches!(self, Origin::Borrowed)
    }
}

/// The loader, which stays loaded for good: drivers leave threads and destructors behind that call into it.
fn loader() -> Result<ash::Entry> {
    static ENTRY: OnceLock<Result<ash::Entry>> = OnceLock::new();
    let load = || {
        // SAFETY: this runs the initialisers of the system's Vulkan loader, which is never unloaded.
        unsafe { ash::Entry::load() }.map_err(|error| {
            let cause = format!("the Vulkan loader is not installed: {error}");
            Error::hinting(ErrorKind::MissingLibrary, cause, "", crate::Hint::InstallVulkanLoader)
        })
    };
    ENTRY.get_or_init(load).clone()
}

impl Instance {
    /// Creates a Vulkan 1.2 instance with no extensions.
    pub fn new() -> Result<Self> {
        Self::with(&[], None)
    }

    /// Creates a Vulkan 1.2 instance with `extensions`, and with the validation layer if `validation` is given.
    pub fn with(extensions: &[&CStr], validation: Option<&Validation>) -> Result<Self> {
        let entry = loader()?;
        let enabled: Vec<CString> = extensions.iter().map(|&name| name.into()).collect();
        let mut extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let application = vk::ApplicationInfo::default().engine_name(c"vkhip").api_version(vk::API_VERSION_1_2);
        let layers = [LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let mut messenger = validation.map(Validation::messenger);

        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if let Some(messenger) = &mut messenger {
            extensions.extend([debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()]);
            // This messenger covers only the creation and destruction of the instance; the one below covers the rest.
            info = info.enabled_layer_names(&layers).push_next(&mut features).push_next(messenger);
        }
        // SAFETY: all that `info` points to is alive, and `Inner` keeps the messenger's counter.
        let raw = match unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) } {
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) if validation.is_some() => {
                let help = "install it (vulkan-validationlayers on Debian and Ubuntu), or leave validation off";
                return Err(Error::new(ErrorKind::MissingLibrary, "Vulkan's validation layer is not installed", help));
            }
            result @ Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => result.check("vkCreateInstance").map_err(|error| {
                Error::new(
                    ErrorKind::MissingLibrary,
                    format!("there is no Vulkan driver: {}", error.cause()),
                    INSTALL_DRIVER,
                )
            }),
            result @ Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) => {
                let offered = Self::offered_extensions()?;
                let missing = enabled.iter().filter(|name| !offered.contains(name)).map(|name| name.to_string_lossy());
                let missing = missing.collect::<Vec<_>>().join(" and ");
                result.check("vkCreateInstance").map_err(|error| error.context(format!("Vulkan lacks {missing}")))
            }
            result => result.check("vkCreateInstance"),
        }?;

        let mut inner = Inner {
            entry,
            raw,
            enabled,
            messenger: Default::default(),
            _validation: validation.cloned(),
            origin: Origin::Ours,
        };
        if let Some(validation) = validation {
            let utils = debug_utils::Instance::new(&inner.entry, &inner.raw);
            // SAFETY: the extension is enabled, and `Inner` keeps the counter.
            inner.messenger = unsafe { utils.create_debug_utils_messenger(&validation.messenger(), None) }
                .check("vkCreateDebugUtilsMessengerEXT")?;
        }
        Ok(Self(Arc::new(inner)))
    }

    /// Wraps the caller's instance, and never destroys it. It needs no extensions.
    ///
    /// # Safety
    /// `instance` was created from `entry` with an `apiVersion` of 1.2 or later, and outlives everything made from this.
    pub unsafe fn from_raw(entry: &ash::Entry, instance: &ash::Instance) -> Self {
        Self::borrow(entry, instance, &[], Origin::Borrowed)
    }

    /// Like [`from_raw`](Self::from_raw), for an instance that was created with the extensions `enabled` and that `owner` keeps
    /// alive. `owner` is dropped after everything made from the wrapper.
    ///
    /// # Safety
    /// As for [`from_raw`](Self::from_raw). The instance has the extensions `enabled`, and lives as long as `owner`.
    pub unsafe fn from_raw_with(
        entry: &ash::Entry,
        instance: &ash::Instance,
        enabled: &[&CStr],
        owner: impl Any + Send + Sync,
    ) -> Self {
        Self::borrow(entry, instance, enabled, Origin::kept_by(owner))
    }

    fn borrow(entry: &ash::Entry, instance: &ash::Instance, enabled: &[&CStr], origin: Origin) -> Self {
        Self(Arc::new(Inner {
            entry: entry.clone(),
            raw: instance.clone(),
            enabled: enabled.iter().map(|&name| name.into()).collect(),
            messenger: Default::default(),
            _validation: None,
            origin,
        }))
    }

    /// The extensions that an instance can be created with.
    pub(crate) fn offered_extensions() -> Result<Vec<CString>> {
        // SAFETY: the call needs nothing but the loader.
        let listed = unsafe { loader()?.enumerate_instance_extension_properties(None) };
        Ok(super::info::names(&listed.check("vkEnumerateInstanceExtensionProperties")?))
    }

    /// Whether the instance was created with this extension, as far as this crate knows.
    pub fn has_enabled(&self, extension: &CStr) -> bool {
        self.0.enabled.iter().any(|name| **name == *extension)
    }

    pub(super) fn origin(&self) -> &Origin {
        &self.0.origin
    }

    /// The loader.
    pub fn entry(&self) -> &ash::Entry {
        &self.0.entry
    }

    /// The instance itself.
    pub fn raw(&self) -> &ash::Instance {
        &self.0.raw
    }

    /// The devices that have Vulkan 1.2 and can compute. Where there are none, the error says why.
    pub fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let none = |cause: String| {
            Error::new(ErrorKind::NoDevice, format!("there is no Vulkan device: {cause}"), INSTALL_DRIVER)
        };
        // SAFETY: the instance is live.
        let all = unsafe { self.raw().enumerate_physical_devices() }.check("vkEnumeratePhysicalDevices");
        let (mut usable, mut first_refusal) = (Vec::new(), None);
        for physical in all.map_err(|error| none(error.cause().to_owned()))? {
            // SAFETY: the instance has just listed the device.
            match unsafe { DeviceInfo::query(self, physical) } {
                Ok(info) => usable.push(info),
                Err(error) => _ = first_refusal.get_or_insert(error.cause().to_owned()),
            }
        }
        if usable.is_empty() {
            Err(none(first_refusal.unwrap_or("the installed drivers found none".into())))
        } else {
            Ok(usable)
        }
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        if !matches!(self.origin, Origin::Ours) {
            return;
        }
        // SAFETY: the messenger and the instance are ours, and every device held a reference to this.
        unsafe {
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                debug_utils::Instance::new(&self.entry, &self.raw).destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

impl_debug!(Instance, |instance| handle = instance.raw().handle());
