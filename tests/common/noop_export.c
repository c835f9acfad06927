// Mesa's driver that does nothing lacks the two calls that turn a handle into a descriptor. This gives an empty file for each.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/mman.h>

enum { DRM = 'd', PRIME_HANDLE_TO_FD = 0x2d, SYNCOBJ_HANDLE_TO_FD = 0xc1 };

struct Request {
    unsigned handle, flags;
    int descriptor;
};

int ioctl(int device, unsigned long code, struct Request* request) {
    int number = code & 0xff;
    if ((code >> 8 & 0xff) == DRM && (number == PRIME_HANDLE_TO_FD || number == SYNCOBJ_HANDLE_TO_FD)) {
        request->descriptor = memfd_create("exported", MFD_CLOEXEC);
        return 0;
    }
    int (*next)(int, unsigned long, void*) = dlsym(RTLD_NEXT, "ioctl");
    return next(device, code, request);
}
