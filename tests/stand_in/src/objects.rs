//! Everything that a handle stands for, so that a stale handle or a leak is caught.

use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::faults::misuse;

type Object = (&'static str, Arc<dyn Any + Send + Sync>);

static OBJECTS: Mutex<BTreeMap<usize, Object>> = Mutex::new(BTreeMap::new());

/// A handle that has never been used before, and points at nothing.
pub fn create<T: Any + Send + Sync, H>(object: T) -> *mut H {
    static NEXT: AtomicUsize = AtomicUsize::new(16);
    let handle = NEXT.fetch_add(16, Ordering::Relaxed);
    OBJECTS.lock().unwrap().insert(handle, (type_name::<T>(), Arc::new(object)));
    handle as *mut H
}

pub fn get<T: Any + Send + Sync>(handle: *mut impl Sized) -> Arc<T> {
    let found = OBJECTS.lock().unwrap().get(&(handle as usize)).and_then(|(_, object)| object.clone().downcast().ok());
    found.unwrap_or_else(|| misuse(format_args!("{handle:?} is not a live {}", type_name::<T>())))
}

pub fn destroy<T: Any + Send + Sync>(handle: *mut impl Sized) -> Arc<T> {
    let object = get(handle);
    OBJECTS.lock().unwrap().remove(&(handle as usize));
    object
}

pub fn any<T: Any>(test: impl Fn(&T) -> bool) -> bool {
    OBJECTS.lock().unwrap().values().any(|(_, object)| object.downcast_ref().is_some_and(&test))
}

pub extern "C" fn report_leaks() {
    let mut leaks: Vec<_> = OBJECTS.lock().unwrap().values().map(|(name, _)| name.to_string()).collect();
    // These cannot be destroyed once the device is lost.
    leaks.retain(|name| !(crate::faults::device_is_lost() && name.ends_with("blas::Handle")));
    leaks.extend(crate::memory::allocations());
    let files = std::fs::read_dir("/proc/self/fd").unwrap().filter_map(|entry| entry.ok()?.path().read_link().ok());
    leaks.extend(files.map(|file| file.display().to_string()).filter(|file| file.contains("memfd:stand-in")));
    leaks.iter().for_each(|leak| eprintln!("stand-in: leak: {leak}"));
}
