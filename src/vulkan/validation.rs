//! Khronos's validation layer, and counting what it says.

use std::ffi::{CStr, c_void};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ash::vk;

pub(super) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
/// The ID of a warning to ignore: older layers advise against copying an image in the layout `GENERAL`, and an
/// [`Image`](super::Image) is always in that layout.
const GENERAL_LAYOUT_HINT: &CStr = c"UNASSIGNED-CoreValidation-DrawState-InvalidImageLayout";

/// Counts the validation layer's warnings and errors, which also go to the log.
///
/// Give one to [`Instance::with`](super::Instance::with) to turn validation on, synchronisation checks included.
/// Read it after dropping the instance, since leaks are reported last.
#[derive(Clone, Debug, Default)]
pub struct Validation(Arc<AtomicUsize>);

impl Validation {
    /// How many messages there have been.
    pub fn messages(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }

    /// Describes a messenger that counts into `self`, which must outlive it.
    pub(super) fn messenger(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type};
        // General messages are the loader's remarks on other drivers, and say nothing of this program.
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(report))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn report(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    count: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan's data is valid during the call, and the instance keeps the counter alive.
    let (id, message, count) =
        unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*count.cast::<AtomicUsize>()) };
    if kind == vk::DebugUtilsMessageTypeFlagsEXT::PERFORMANCE && id == Some(GENERAL_LAYOUT_HINT) {
        return vk::FALSE;
    }
    count.fetch_add(1, Ordering::SeqCst);
    log::error!("Vulkan validation: {}", message.unwrap_or_default().to_string_lossy());
    vk::FALSE
}
