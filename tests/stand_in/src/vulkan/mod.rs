//! The card's Vulkan driver. It is lavapipe, with each file here wrapping some of its functions.

mod card;
mod faults;
pub mod semaphores;
mod swapchain;

use std::ffi::c_char;
use std::fs::File;
use std::os::fd::FromRawFd;
use std::sync::LazyLock;

use ash::vk;

static LAVAPIPE: LazyLock<libloading::Library> = LazyLock::new(|| {
    // SAFETY: it is Mesa's driver, which is there to be loaded.
    unsafe { libloading::Library::new("libvulkan_lvp.so") }.expect("the stand-in needs lavapipe")
});

fn new_file() -> File {
    // SAFETY: the name is a C string, and the descriptor is new.
    unsafe { File::from_raw_fd(libc::memfd_create(c"stand-in".as_ptr(), libc::MFD_CLOEXEC)) }
}

/// # Safety
/// `head` starts a valid chain.
unsafe fn find<T: vk::TaggedStructure>(head: *const impl Sized) -> Option<*mut T> {
    // SAFETY: the caller's promise.
    unsafe {
        let chain = std::iter::successors(Some(head as *mut vk::BaseOutStructure), |link| {
            Some((**link).p_next).filter(|next| !next.is_null())
        });
        chain.into_iter().find(|link| (**link).s_type == T::STRUCTURE_TYPE).map(|link| link.cast())
    }
}

/// Defines wrappers, and `wrap`, which puts one in place of the function that it wraps. That is `$inner` in each body.
macro_rules! wrappers {
    ($inner:ident; $(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {
        static INNER: std::sync::Mutex<std::collections::BTreeMap<&str, usize>> =
            std::sync::Mutex::new(std::collections::BTreeMap::new());

        $(unsafe extern "system" fn $name($($argument: $type),*) $(-> $result)? {
            let found = INNER.lock().unwrap().get(stringify!($name)).copied();
            // SAFETY: that is the function of this name, and the loader keeps to Vulkan's rules for each pointer.
            unsafe {
                let $inner = || std::mem::transmute::<usize, unsafe extern "system" fn($($type),*) $(-> $result)?>(found.unwrap());
                let _ = &$inner;
                $body
            }
        })*

        pub(super) fn wrap(name: &str, inner: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
            $(if name == stringify!($name) {
                INNER.lock().unwrap().extend(inner.map(|inner| (stringify!($name), inner as usize)));
                // SAFETY: whoever asked for a function casts it back to the type of that name.
                return unsafe { std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>($name as *const ()) };
            })*
            inner
        }
    };
}
use wrappers;

/// Puts every wrapper around lavapipe's function.
///
/// # Safety
/// `name` is a C string.
unsafe fn wrap(name: *const c_char, lavapipes: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller's promise.
    let name = unsafe { std::ffi::CStr::from_ptr(name) }.to_str().unwrap();
    let working = semaphores::wrap(name, card::wrap(name, lavapipes));
    working.and(swapchain::wrap(name, faults::wrap(name, working)))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: *mut u32) -> vk::Result {
    type Negotiate = unsafe extern "system" fn(*mut u32) -> vk::Result;
    // SAFETY: that is its type, and the loader gives a valid pointer.
    unsafe { LAVAPIPE.get::<Negotiate>(b"vk_icdNegotiateLoaderICDInterfaceVersion").unwrap()(version) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn vk_icdGetInstanceProcAddr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: that is its type, and the loader gives a C string.
    unsafe {
        wrap(name, LAVAPIPE.get::<vk::PFN_vkGetInstanceProcAddr>(b"vk_icdGetInstanceProcAddr").unwrap()(instance, name))
    }
}
