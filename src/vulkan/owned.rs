//! Freeing what Vulkan's queue may be using.

use std::ops::{Deref, DerefMut};

use ash::vk;

use super::Device;
use crate::freeing::unless_in_use;

/// Holds a value, and drops it only once all work submitted to the device's queue has run, so objects may be dropped in any
/// order. If that wait fails the value is leaked, with a warning in the log.
///
/// Dropping a `Kept` waits for the whole queue, so do not drop one in every frame.
#[derive(Debug)]
pub struct Kept<T> {
    device: Device,
    /// `None` only once `Drop` has taken the value.
    value: Option<T>,
}

/// A raw handle that is destroyed once the queue has finished with it, as a [`Kept`] value is.
#[derive(Debug)]
pub struct Owned<H: Destroy>(Kept<Destroyer<H>>);

#[derive(Debug)]
struct Destroyer<H: Destroy> {
    device: Device,
    handle: H,
}

/// A kind of handle that can be [`Owned`].
pub trait Destroy: Copy {
    /// # Safety
    /// The handle belongs to `device`, and is no longer in use.
    unsafe fn destroy(self, device: &ash::Device);
}

impl Device {
    /// Holds back the drop of `value`, such as a [`Buffer`](super::Buffer), until the queue has finished with it.
    pub fn keep<T>(&self, value: T) -> Kept<T> {
        Kept { device: self.clone(), value: Some(value) }
    }

    /// Takes ownership of a raw handle, to destroy it once the queue has finished with it.
    ///
    /// # Safety
    /// The handle belongs to this device, no other queue uses it, and nothing else destroys it.
    pub unsafe fn own<H: Destroy>(&self, handle: H) -> Owned<H> {
        Owned(self.keep(Destroyer { device: self.clone(), handle }))
    }
}

impl<T> Drop for Kept<T> {
    fn drop(&mut self) {
        let parts = (self.value.take(), self.device.clone());
        unless_in_use(self.device.drain(), "a Vulkan object", parts);
    }
}

impl<H: Destroy> Drop for Destroyer<H> {
    fn drop(&mut self) {
        // SAFETY: the caller of `own` promised that the handle is this device's, and `Kept` has waited for the queue.
        unsafe { self.handle.destroy(self.device.raw()) };
    }
}

impl<T> Deref for Kept<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("only `Drop` takes it")
    }
}

impl<T> DerefMut for Kept<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("only `Drop` takes it")
    }
}

impl<H: Destroy> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.0.handle
    }
}

macro_rules! destroy {
    ($($type:ident: $function:ident),*) => {$(
        impl Destroy for vk::$type {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$function(self, None) }
            }
        }
    )*};
}
destroy!(
    Buffer: destroy_buffer, CommandPool: destroy_command_pool, DescriptorPool: destroy_descriptor_pool,
    DescriptorSetLayout: destroy_descriptor_set_layout, Fence: destroy_fence, Framebuffer: destroy_framebuffer,
    Image: destroy_image, ImageView: destroy_image_view, Pipeline: destroy_pipeline,
    PipelineLayout: destroy_pipeline_layout, QueryPool: destroy_query_pool, RenderPass: destroy_render_pass,
    DeviceMemory: free_memory, Sampler: destroy_sampler, Semaphore: destroy_semaphore, ShaderModule: destroy_shader_module
);
