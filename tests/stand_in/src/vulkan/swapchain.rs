//! Every result that the specification allows from making a swapchain, acquiring and presenting, and a window with no area.

use std::sync::Mutex;

use ash::vk::{self, Result as Code};

use super::wrappers;
use crate::habits::habit;

const ANYWHERE: [Code; 4] = [
    Code::ERROR_OUT_OF_HOST_MEMORY,
    Code::ERROR_OUT_OF_DEVICE_MEMORY,
    Code::ERROR_SURFACE_LOST_KHR,
    Code::ERROR_UNKNOWN,
];
const OF_CREATE: [Code; 4] = [
    Code::ERROR_INITIALIZATION_FAILED,
    Code::ERROR_NATIVE_WINDOW_IN_USE_KHR,
    Code::ERROR_COMPRESSION_EXHAUSTED_EXT,
    Code::ERROR_OUT_OF_DATE_KHR,
];
const OF_PRESENT: [Code; 3] =
    [Code::SUBOPTIMAL_KHR, Code::ERROR_OUT_OF_DATE_KHR, Code::ERROR_FULL_SCREEN_EXCLUSIVE_MODE_LOST_EXT];
const OF_ACQUIRE_ALONE: [Code; 2] = [Code::TIMEOUT, Code::NOT_READY];

/// What this call gives in place of the driver's own result, if anything. `call` is its word in the habits.
fn injected(call: &'static str, allowed: &[&[Code]]) -> Option<Code> {
    /// The call that each fault so far was in, and a generator's state.
    static STATE: Mutex<(Vec<&str>, Option<fastrand::Rng>)> = Mutex::new((Vec::new(), None));
    static PRESENTS: Mutex<usize> = Mutex::new(0);
    let presents = {
        let mut presents = PRESENTS.lock().unwrap();
        *presents += usize::from(call == "present");
        *presents
    };
    let code = if let Some(seed) = habit("swapchain-seed") {
        // The results come in turn, so that a short run has them all.
        let (faults, random) = &mut *STATE.lock().unwrap();
        let random = random.get_or_insert_with(|| fastrand::Rng::with_seed(seed.parse().unwrap()));
        (presents > 0 && random.f32() < 0.15).then_some(())?;
        let (codes, turn) = (allowed.concat(), faults.iter().filter(|&&earlier| earlier == call).count());
        faults.push(call);
        codes[turn % codes.len()]
    } else {
        let code = Code::from_raw(habit(&format!("swapchain-{call}"))?.parse().unwrap());
        (presents >= 5).then_some(code)?
    };
    eprintln!("stand-in: {call} gives {code:?}");
    Some(code)
}

wrappers! {
    inner;

    fn vkGetPhysicalDeviceSurfaceCapabilitiesKHR(
        device: vk::PhysicalDevice, surface: vk::SurfaceKHR, limits: *mut vk::SurfaceCapabilitiesKHR,
    ) -> Code {
        let result = inner()(device, surface, limits);
        // Here success stands for a window with no area.
        match injected("extent", &[&[Code::SUCCESS, Code::ERROR_SURFACE_LOST_KHR]]) {
            Some(Code::SUCCESS) => {
                let none = vk::Extent2D::default();
                *limits = vk::SurfaceCapabilitiesKHR { current_extent: none, min_image_extent: none, max_image_extent: none, ..*limits };
                result
            }
            code => code.unwrap_or(result),
        }
    }

    fn vkCreateSwapchainKHR(
        device: vk::Device, info: *const vk::SwapchainCreateInfoKHR, host: *const vk::AllocationCallbacks, to: *mut vk::SwapchainKHR,
    ) -> Code {
        assert!((*info).image_extent.width > 0, "stand-in: misuse: a swapchain with no area");
        injected("create", &[&OF_CREATE, &ANYWHERE]).unwrap_or_else(|| inner()(device, info, host, to))
    }

    fn vkAcquireNextImageKHR(
        device: vk::Device, swapchain: vk::SwapchainKHR, timeout: u64, semaphore: vk::Semaphore, fence: vk::Fence, index: *mut u32,
    ) -> Code {
        let acquire = || inner()(device, swapchain, timeout, semaphore, fence, index);
        match injected("acquire", &[&OF_PRESENT, &OF_ACQUIRE_ALONE, &ANYWHERE]) {
            Some(Code::SUBOPTIMAL_KHR) => suboptimal(acquire()),
            code => code.unwrap_or_else(acquire),
        }
    }

    fn vkQueuePresentKHR(queue: vk::Queue, info: *const vk::PresentInfoKHR) -> Code {
        match injected("present", &[&OF_PRESENT, &ANYWHERE]) {
            Some(Code::SUBOPTIMAL_KHR) => suboptimal(inner()(queue, info)),
            code => code.unwrap_or_else(|| inner()(queue, info)),
        }
    }
}

/// The call was made, and its result stands if it failed.
fn suboptimal(result: Code) -> Code {
    if result == Code::SUCCESS { Code::SUBOPTIMAL_KHR } else { result }
}
