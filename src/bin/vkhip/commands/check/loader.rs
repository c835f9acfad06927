//! What the Vulkan loader says while it looks for drivers. Unless asked for its messages, it skips a broken driver silently.

use std::ffi::c_void;
use std::sync::Mutex;

use vkhip::ash::{self, vk};

static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());
const MOST_COMPLAINTS: usize = 20;

unsafe extern "system" fn record_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the loader gives a valid description, whose message is a C string.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy().into_owned();
    if let Ok(mut heard) = MESSAGES.lock()
        && !heard.contains(&message)
        && heard.len() < MOST_COMPLAINTS
    {
        heard.push(message);
    }
    vk::FALSE
}

/// Returns the loader's warnings and errors, each once. With no loader there are none.
pub fn complaints() -> Vec<String> {
    use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
    let mut messenger = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::GENERAL)
        .pfn_user_callback(Some(record_message));
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
    let extensions = [ash::ext::debug_utils::NAME.as_ptr()];
    let info = vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&extensions);
    // SAFETY: this loads the system's loader, and all that `info` points to is alive. The loader is never unloaded, since drivers
    // leave threads behind.
    unsafe {
        let Ok(entry) = ash::Entry::load().map(std::mem::ManuallyDrop::new) else { return Vec::new() };
        if let Ok(instance) = entry.create_instance(&info.push_next(&mut messenger), None) {
            instance.destroy_instance(None);
        }
    }
    MESSAGES.lock().map_or(Vec::new(), |heard| heard.clone())
}
