//! Importing memory, as ROCm on Linux does it.

use std::ffi::c_void;
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;

use rocmrc::hip::sys::*;

use crate::habits::habit;
use crate::memory::{self, Kind};
use crate::objects::{self, create, destroy, get};
use crate::{devices, export, require};

struct Import(File);

pub fn inode(file: &File) -> u64 {
    file.metadata().unwrap().ino()
}

/// Whether an import or a mapping still holds on to this file.
pub fn is_imported(file: &File) -> bool {
    objects::any(|import: &Import| inode(&import.0) == inode(file)) || memory::any_of(Kind::Imported(inode(file)))
}

export! {
    rocmrc::hip -> hipError_t;

    fn hipImportExternalMemory(import: *mut hipExternalMemory_t, desc: *const hipExternalMemoryHandleDesc) {
        let desc = &*desc;
        require!(desc.type_ == hipExternalMemoryHandleType::hipExternalMemoryHandleTypeOpaqueFd, "it is not an fd");
        require!(desc.flags == 1 && desc.reserved == [0; 16], "the allocation is dedicated, and the import must say so");
        if habit("no-import").is_some() || devices::current() != devices::BUS_WITH_VULKAN {
            return hipError_t::hipErrorOutOfMemory;
        }
        let file = File::from(BorrowedFd::borrow_raw(desc.handle.fd).try_clone_to_owned().unwrap());
        require!(file.metadata().unwrap().len() == desc.size, "an import's size must be the allocation's");
        if habit("closes-descriptor").is_some() {
            libc::close(desc.handle.fd);
        }
        *import = create(Import(file));
    }

    fn hipExternalMemoryGetMappedBuffer(
        to: *mut *mut c_void, import: hipExternalMemory_t, range: *const hipExternalMemoryBufferDesc,
    ) {
        let (file, range) = (&get::<Import>(import).0, &*range);
        require!(range.offset == 0 && range.flags == 0 && range.size <= file.metadata().unwrap().len(), "a bad range");
        *to = memory::allocate(file.as_raw_fd(), range.size as usize, Kind::Imported(inode(file)));
    }

    fn hipDestroyExternalMemory(import: hipExternalMemory_t) {
        destroy::<Import>(import);
    }
}
