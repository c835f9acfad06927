// Mesa's driver that does nothing lacks the two calls that turn a handle into a descriptor, and leaves the answers to two
// others unwritten. This supplies them.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>

enum { DRM = 'd', PRIME_HANDLE_TO_FD = 0x2d, GEM_USERPTR = 0x51, SYNCOBJ_HANDLE_TO_FD = 0xc1, SYNCOBJ_QUERY = 0xcb };

union Request {
    struct { uint32_t handle, flags; int descriptor; } export;
    struct { uint64_t address, size; uint32_t flags, handle; } host_memory;
    struct { uint32_t* handles; uint64_t* values; uint32_t count; } timelines;
};

int ioctl(int device, unsigned long code, union Request* request) {
    // Above those that Mesa's driver gives out.
    static _Atomic uint32_t next_handle = 1 << 16;
    switch ((code >> 8 & 0xff) == DRM ? code & 0xff : 0) {
    case PRIME_HANDLE_TO_FD:
    case SYNCOBJ_HANDLE_TO_FD:
        request->export.descriptor = memfd_create("exported", MFD_CLOEXEC);
        return 0;
    case GEM_USERPTR:
        // libdrm grows a table to this index, which for a stray value is gigabytes.
        request->host_memory.handle = next_handle++;
        return 0;
    case SYNCOBJ_QUERY:
        // Every wait returns at once, so every value has been reached.
        for (uint32_t index = 0; index < request->timelines.count; index++) {
            request->timelines.values[index] = INT64_MAX;
        }
        return 0;
    }
    int (*next)(int, unsigned long, void*) = dlsym(RTLD_NEXT, "ioctl");
    return next(device, code, request);
}
