//! What a driver's maker will want to know of one pair of devices, whichever cases ran.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vkhip::Context;
use vkhip::ash::vk;
use vkhip::hip::Library;

/// The question that asks a child process for [`Details`]. It is sent after the device's index, as in "0 details".
pub const QUESTION: &str = "details";

#[derive(Serialize, Deserialize)]
pub struct Details {
    pub vulkan_version: String,
    /// The Vulkan extensions that concern sharing or pairing.
    pub extensions: Vec<String>,
    /// For memory and for each kind of semaphore, the handle types that Vulkan exports and that the compute side imports.
    pub handle_types: BTreeMap<String, String>,
    /// Each library's version and file, or why it is unavailable.
    pub libraries: BTreeMap<String, String>,
}

/// A library's name, version and file.
pub fn describe(library: &Library) -> String {
    library.path.iter().fold(library.to_string(), |text, path| format!("{text} {}", path.display()))
}

impl Details {
    pub fn of(context: &Context) -> Self {
        let (hip, vulkan) = (context.hip(), context.vulkan().info());
        let text = |library: vkhip::Result<Library>| {
            library.map_or_else(|error| error.cause().into(), |found| describe(&found))
        };
        let libraries = [
            ("runtime", describe(&hip.info().runtime)),
            ("matmul", text(hip.matmul_library())),
            ("compiler", text(hip.compiler())),
        ];
        let extensions = vulkan.extensions().map(|name| name.to_string_lossy().into_owned());
        let version = vulkan.api_version;
        let [major, minor, patch] =
            [vk::api_version_major, vk::api_version_minor, vk::api_version_patch].map(|part| part(version));
        Self {
            vulkan_version: format!("{major}.{minor}.{patch}"),
            extensions: extensions.filter(|name| name.contains("external") || name.contains("pci_bus")).collect(),
            handle_types: handle_types(context),
            libraries: libraries.into_iter().map(|(job, text)| (job.into(), text)).collect(),
        }
    }

    /// Returns the details as (name, value) pairs, for a report.
    pub fn lines(&self) -> Vec<(String, String)> {
        let vulkan = [("Vulkan", self.vulkan_version.clone()), ("extensions", self.extensions.join(" "))];
        let others = self.handle_types.clone().into_iter().chain(self.libraries.clone());
        vulkan.into_iter().map(|(name, text)| (name.into(), text)).chain(others).collect()
    }
}

fn handle_types(context: &Context) -> BTreeMap<String, String> {
    use vk::{ExternalMemoryHandleTypeFlags as Memory, ExternalSemaphoreHandleTypeFlags as Semaphore};
    let instance = context.vulkan().instance().raw();
    let vulkan = context.vulkan().info();
    let hip = context.hip().info();

    let exports_memory = |&kind: &Memory| {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        let question = vk::PhysicalDeviceExternalBufferInfo::default().usage(usage).handle_type(kind);
        let mut answer = Default::default();
        // SAFETY: the device is this instance's, and the type is in Vulkan's core.
        unsafe { instance.get_physical_device_external_buffer_properties(vulkan.physical, &question, &mut answer) };
        answer.external_memory_properties.external_memory_features.contains(vk::ExternalMemoryFeatureFlags::EXPORTABLE)
    };
    let memory: Vec<_> = [Memory::OPAQUE_FD, Memory::OPAQUE_WIN32, Memory::OPAQUE_WIN32_KMT]
        .into_iter()
        .filter(exports_memory)
        .collect();
    let memory = format!("Vulkan exports {memory:?}; {} imports {:?}", hip.backend, hip.memory_handles);

    let semaphores = |semaphore_type: vk::SemaphoreType, kind| {
        let exports = |&handle: &Semaphore| {
            let mut type_info = vk::SemaphoreTypeCreateInfo::default().semaphore_type(semaphore_type);
            let mut answer = Default::default();
            let question =
                vk::PhysicalDeviceExternalSemaphoreInfo::default().handle_type(handle).push_next(&mut type_info);
            // SAFETY: the device is this instance's, and the handle type is in Vulkan's core.
            unsafe {
                instance.get_physical_device_external_semaphore_properties(vulkan.physical, &question, &mut answer)
            };
            answer.external_semaphore_features.contains(vk::ExternalSemaphoreFeatureFlags::EXPORTABLE)
        };
        let all = [Semaphore::OPAQUE_FD, Semaphore::OPAQUE_WIN32, Semaphore::OPAQUE_WIN32_KMT];
        let exported: Vec<_> = all.into_iter().filter(exports).collect();
        let doubt = hip.semaphores(kind).objection().map_or(String::new(), |reason| format!(", but {reason}"));
        format!("Vulkan exports {exported:?}; {} imports {:?}{doubt}", hip.backend, hip.semaphore_handles)
    };
    BTreeMap::from([
        ("memory".into(), memory),
        ("timeline semaphores".into(), semaphores(vk::SemaphoreType::TIMELINE, vkhip::SemaphoreKind::Timeline)),
        ("binary semaphores".into(), semaphores(vk::SemaphoreType::BINARY, vkhip::SemaphoreKind::Binary)),
    ])
}
