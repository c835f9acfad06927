"""Finding an array's device and stream, and asking its framework for its memory."""

import contextlib
import functools
import sys
from typing import Any, NamedTuple

import numpy as np

from ._vkhip import Device

# By DLPack's numbers for devices. The host has its own memory and both vendors' pinned memory.
_BACKENDS = {1: "cpu", 3: "cpu", 11: "cpu", 2: "nvidia", 13: "nvidia", 10: "amd"}
_NO_ORDERING = -1


class Export(NamedTuple):
    device: Device
    source: object
    """A DLPack capsule or a memoryview."""
    stream: int | None
    """The stream to copy it on, or None for the device's own."""
    is_pooled: bool = False
    """Whether its memory stays readable after its framework has taken it back, as PyTorch's, CuPy's and JAX's does."""
    current: int | None = None
    """The framework's current stream, if that is another one."""


_device = functools.cache(Device)


def export(array: Any, stream: object) -> Export:
    if not hasattr(array, "__dlpack_device__"):
        return _from_host(array, stream)
    torch, jax = _framework_of(array, "torch", "Tensor"), _framework_of(array, "jax", "Array")
    if torch:
        array = array.detach() if array.requires_grad else array
        _require_storage(array)
        array = array.resolve_neg()
    if jax:
        # JAX refuses to donate an array that has been exported, and would overwrite a donated one before our copy.
        with jax.ensure_compile_time_eval():
            array = array.copy()

    kind, index = array.__dlpack_device__()
    backend = _BACKENDS.get(kind)
    if backend is None:
        raise TypeError(f"cannot show an array on DLPack's device type {int(kind)}\nhelp: move it to the CPU first")
    if backend == "cpu":
        return _from_host(array, stream)

    device = _device(backend, index)
    current, on_its_device = _current_stream(array, index, torch)
    chosen = current if stream is None else _address_of(stream)
    if chosen != current:
        # Exporting then records events, which would become part of a graph.
        for each in (current, chosen):
            if each is not None:
                device.refuse_capture(each)

    if chosen is None:
        number = device.stream
    elif chosen == current:
        number = _NO_ORDERING
    else:
        # DLPack calls CUDA's default stream 1, and ROCm's 0.
        number = 1 if chosen == 0 and backend == "nvidia" else chosen
    with on_its_device:
        capsule = array.__dlpack__(stream=number)
    is_pooled = current is not None or jax is not None
    return Export(device, capsule, chosen, is_pooled, None if current == chosen else current)


def _framework_of(array: object, name: str, kind: str) -> Any:
    """The module of that name, if `array` is of that class of it. Nothing is imported."""
    module = sys.modules.get(name)
    return module if module and isinstance(array, getattr(module, kind, ())) else None


def _require_storage(tensor: Any) -> None:
    """Sharded training shrinks a tensor's storage and leaves its shape, and PyTorch exports that all the same."""
    last = tensor.storage_offset() + sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride()))
    needed, held = (last + 1) * tensor.element_size(), tensor.untyped_storage().nbytes()
    if tensor.numel() and held < needed:
        raise ValueError(
            f"a tensor of {list(tensor.shape)} needs {needed} bytes, and its storage has {held}\n"
            "help: show it while it holds its values; a sharded parameter must be gathered first"
        )


def _current_stream(array: Any, index: int, torch: Any) -> tuple[int | None, contextlib.AbstractContextManager[object]]:
    """Also gives what selects the array's device meanwhile, which both frameworks need in order to export it."""
    if torch:
        # The public call makes an object, and takes several times as long.
        raw = getattr(torch._C, "_cuda_getCurrentRawStream", None)
        stream = raw(index) if raw else torch.cuda.current_stream(index).cuda_stream
        return stream, contextlib.nullcontext() if torch.cuda.current_device() == index else torch.cuda.device(index)
    if cupy := _framework_of(array, "cupy", "ndarray"):
        with array.device:
            return cupy.cuda.get_current_stream().ptr, array.device
    return None, contextlib.nullcontext()


def _address_of(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    address = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(address, int) or isinstance(address, bool) or address < 0:
        raise TypeError(f"stream must be a stream of PyTorch's or CuPy's, or the address of one, not {stream!r}")
    return address


def _unmasked(array: Any) -> Any:
    """What is masked becomes NaN."""
    if not np.ma.is_masked(array) or array.dtype.kind not in "biuf":
        return array.data
    if array.dtype.kind in "iu" and array.ndim > 2:
        raise ValueError("a masked integer array may be colours from 0 to 255\nhelp: make it floats, from 0 to 1")
    return array.astype(float).filled(np.nan)


def _from_host(array: Any, stream: object) -> Export:
    if stream is not None:
        raise ValueError("an array on the host has no stream")
    if isinstance(array, np.ma.MaskedArray):
        array = _unmasked(array)
    refusal = None
    if hasattr(array, "__dlpack__"):
        try:
            return Export(_device("cpu", 0), array.__dlpack__(), None)
        except (BufferError, TypeError) as error:
            # NumPy does not export what is read-only, unaligned or in the other byte order.
            refusal = error
    try:
        return Export(_device("cpu", 0), memoryview(array), None)
    except (TypeError, ValueError) as error:
        cause = refusal or "it has neither __dlpack__ nor a buffer"
        raise TypeError(f"cannot show this {type(array).__name__}: {cause}\nhelp: try numpy.asarray") from error
