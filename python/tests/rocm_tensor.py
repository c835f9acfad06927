"""A framework for ROCm in miniature, on the stand-in: a tensor of bytes, with DLPack."""

import ctypes as c
import os
import time

hip = c.CDLL(os.path.join(os.environ["ROCM_PATH"], "lib/libamdhip64.so.6"))
new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(("PyCapsule_New", c.pythonapi))
NAME = b"dltensor"
DAWDLE = c.CFUNCTYPE(None, c.c_void_p)(lambda _: time.sleep(0.1))


class Managed(c.Structure):
    _fields_ = [
        *[("data", c.c_void_p), ("device", c.c_int * 2), ("axes", c.c_int), ("type", c.c_uint8 * 4)],
        *[("shape", c.POINTER(c.c_int64)), ("strides_offset_context_deleter", c.c_void_p * 4)],
    ]


class Tensor:
    """6 × 5 × 3, with a stream of its own."""

    def __init__(self, index):
        self.index, self.stream, address = index, c.c_void_p(), c.c_void_p()
        assert not hip.hipSetDevice(index) and not hip.hipMalloc(c.byref(address), c.c_size_t(90))
        assert not hip.hipStreamCreateWithFlags(c.byref(self.stream), 1)
        self.managed = Managed(address, (10, index), 3, (1, 8, 1, 0), (c.c_int64 * 3)(6, 5, 3))
        self.asked = []

    def fill_late(self, value):
        hip.hipSetDevice(self.index)
        hip.hipLaunchHostFunc(self.stream, DAWDLE, None)
        hip.hipMemsetD8Async(c.c_void_p(self.managed.data), value, c.c_size_t(90), self.stream)

    def __dlpack_device__(self):
        return 10, self.index

    def __dlpack__(self, stream):
        self.asked.append(stream)
        return new_capsule(c.addressof(self.managed), NAME, None)
