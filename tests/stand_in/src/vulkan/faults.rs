//! Failing any Vulkan call that can fail, as a driver does when it runs out of memory.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use ash::vk;

use super::wrappers;
use crate::habits::{self, habit};

/// Calls that are made again and again while waiting. A run of them counts as one.
const POLLS: [&str; 3] = ["vkWaitSemaphores", "vkWaitForFences", "vkGetSemaphoreCounterValue"];

/// The loader and its layers make these calls too, and crash if they fail. So they fail only by name.
const LISTS: [&str; 2] = ["vkEnumeratePhysicalDevices", "vkEnumerateDeviceExtensionProperties"];

fn around(name: &'static str, call: impl FnOnce() -> vk::Result) -> vk::Result {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    thread_local! {
        static LATEST: Cell<&str> = const { Cell::new("") };
    }
    habits::before_call(name);
    let repeated = LATEST.replace(name) == name && POLLS.contains(&name);
    let number = if repeated || LISTS.contains(&name) || habit("except").is_some_and(|names| names.contains(name)) {
        0
    } else {
        CALLS.fetch_add(1, SeqCst) + 1
    };
    if habit("fail-vulkan").is_some_and(|value| value == name || value.parse() == Ok(number)) {
        eprintln!("stand-in: failing {name}");
        return vk::Result::ERROR_OUT_OF_HOST_MEMORY;
    }
    call()
}

/// The arguments are only passed on, so each is named by its size: a pointer or a handle, or a 32-bit number.
type Word = *const c_void;
type Number = u32;

/// A pipeline that could not be made must be null, so its handle is cleared first.
macro_rules! can_fail {
    ($($name:ident($($argument:ident: $type:ty),*) $(, clearing $cleared:ident)?;)*) => {
        wrappers! {
            inner;
            $(fn $name($($argument: $type),*) -> vk::Result {
                $($cleared.cast_mut().cast::<u64>().write(0);)?
                around(stringify!($name), || inner()($($argument),*))
            })*
        }
    };
}

can_fail! {
    vkCreateInstance(info: Word, host: Word, to: Word);
    vkEnumeratePhysicalDevices(instance: Word, count: Word, to: Word);
    vkEnumerateDeviceExtensionProperties(device: Word, layer: Word, count: Word, to: Word);
    vkCreateDevice(device: Word, info: Word, host: Word, to: Word);
    vkAllocateMemory(device: Word, info: Word, host: Word, to: Word);
    vkMapMemory(device: Word, memory: Word, offset: u64, bytes: u64, flags: Number, to: Word);
    vkGetMemoryFdKHR(device: Word, info: Word, to: Word);
    vkGetMemoryHostPointerPropertiesEXT(device: Word, kind: Number, pointer: Word, to: Word);
    vkCreateBuffer(device: Word, info: Word, host: Word, to: Word);
    vkBindBufferMemory(device: Word, buffer: Word, memory: Word, offset: u64);
    vkCreateImage(device: Word, info: Word, host: Word, to: Word);
    vkBindImageMemory(device: Word, image: Word, memory: Word, offset: u64);
    vkCreateImageView(device: Word, info: Word, host: Word, to: Word);
    vkCreateSampler(device: Word, info: Word, host: Word, to: Word);
    vkCreateShaderModule(device: Word, info: Word, host: Word, to: Word);
    vkCreateDescriptorSetLayout(device: Word, info: Word, host: Word, to: Word);
    vkCreateDescriptorPool(device: Word, info: Word, host: Word, to: Word);
    vkAllocateDescriptorSets(device: Word, info: Word, to: Word);
    vkCreatePipelineLayout(device: Word, info: Word, host: Word, to: Word);
    vkCreateComputePipelines(device: Word, cache: Word, count: Number, infos: Word, host: Word, to: Word), clearing to;
    vkCreateQueryPool(device: Word, info: Word, host: Word, to: Word);
    vkCreateCommandPool(device: Word, info: Word, host: Word, to: Word);
    vkAllocateCommandBuffers(device: Word, info: Word, to: Word);
    vkBeginCommandBuffer(commands: Word, info: Word);
    vkEndCommandBuffer(commands: Word);
    vkCreateSemaphore(device: Word, info: Word, host: Word, to: Word);
    vkGetSemaphoreFdKHR(device: Word, info: Word, to: Word);
    vkGetSemaphoreCounterValue(device: Word, semaphore: Word, to: Word);
    vkSignalSemaphore(device: Word, info: Word);
    vkWaitSemaphores(device: Word, info: Word, timeout: u64);
    vkCreateFence(device: Word, info: Word, host: Word, to: Word);
    vkWaitForFences(device: Word, count: Number, fences: Word, all: Number, timeout: u64);
    vkQueueSubmit(queue: Word, count: Number, submits: Word, fence: Word);
}
