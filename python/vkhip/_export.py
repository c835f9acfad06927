"""Finding an array's device and stream, and asking its framework for its memory."""

import contextlib
import sys
from typing import Any, NamedTuple

import numpy as np

from ._interface import describe, mask_of, on_the_host
from ._vkhip import Calling, Device, device_of

# By DLPack's numbers for devices. The host has its own memory and both vendors' pinned memory.
_BACKENDS = {1: "cpu", 3: "cpu", 11: "cpu", 2: "nvidia", 13: "nvidia", 10: "amd"}
_HOST = ("cpu", 0)
_NO_ORDERING = -1
_MOST_SIDE_BY_SIDE = 8


class Source(NamedTuple):
    memory: object
    """A DLPack capsule, or a `Described`."""
    is_pooled: bool = False
    """Whether it stays readable after its framework has taken it back, as PyTorch's, CuPy's and JAX's does."""
    current: int | None = None
    """The stream that the array is in order on, if it has one."""


class Export(NamedTuple):
    device: Device
    sources: list[Source]
    stream: int | None
    """The stream to copy them on, or None for the device's own."""


_devices: dict[tuple[str, int], Device] = {}


def _device(backend: str, index: int) -> Device:
    """Two threads may open a device at once. `setdefault` is atomic, so both then use the same one."""
    place = (backend, index)
    with Calling():
        return _devices.get(place) or _devices.setdefault(place, Device(backend, index))


def side_by_side(anything: Any) -> list[Any]:
    """The arrays of a list such as `[guess, truth]`. Any other list, as of rows or of many images, is one array."""
    if not isinstance(anything, list | tuple) or not anything:
        return [anything]
    are_images = all(len(getattr(each, "shape", ())) >= 2 for each in anything) and len(anything) <= _MOST_SIDE_BY_SIDE
    return list(anything) if are_images or _place_of(anything[0]) != _HOST else [anything]


def export(arrays: list[Any], stream: object) -> Export:
    places = [_place_of(array) for array in arrays]
    if len(set(places)) > 1:
        raise ValueError(f"the arrays are on several devices, {places}\nhelp: move them all to one")
    device = _device(*places[0])
    if places[0] == _HOST:
        if stream is not None:
            raise ValueError("an array on the host has no stream")
        return Export(device, [_from_host(array) for array in arrays], None)

    chosen = None if stream is None else _address_of(stream)
    sources = []
    for array in arrays:
        sources.append((_by_dlpack if _has_dlpack(array) else _by_cuda_interface)(array, places[0], chosen))
        # The first array's stream copies them all.
        chosen = sources[0].current if chosen is None else chosen
        chosen = device.stream if chosen is None and len(arrays) > 1 else chosen
    return Export(device, sources, chosen)


def _has_dlpack(array: object) -> bool:
    return hasattr(array, "__dlpack_device__") and not isinstance(array, np.ndarray)


def _place_of(array: Any) -> tuple[str, int]:
    """Its back end and its device's index."""
    if _has_dlpack(array):
        kind, index = array.__dlpack_device__()
        backend = _BACKENDS.get(kind)
        if backend is None:
            raise TypeError(f"cannot show an array on DLPack's device type {int(kind)}\nhelp: move it to the CPU first")
        return _HOST if backend == "cpu" else (backend, index)
    # An empty array has no address, and is refused later.
    address = getattr(array, "__cuda_array_interface__", {"data": [0]})["data"][0]
    with Calling():
        return device_of(address) if address else _HOST


def _from_host(array: Any) -> Source:
    if _has_dlpack(array) and mask_of(array) is None:
        return Source(_exportable(array).__dlpack__())
    if hasattr(array, "__cuda_array_interface__"):
        return Source(describe(array.__cuda_array_interface__, array))
    return Source(on_the_host(array))


def _by_cuda_interface(array: Any, place: tuple[str, int], chosen: int | None) -> Source:
    interface = array.__cuda_array_interface__
    # 1 is the default stream. With none the array is ready, and its next change is most likely to come there.
    current = 0 if interface.get("stream") in (None, 1) else interface["stream"]
    if chosen not in (None, current):
        _device(*place).wait_for(current)
        _device(*place).hold_back(chosen)
    return Source(describe(interface, array), False, current)


def _by_dlpack(array: Any, place: tuple[str, int], chosen: int | None) -> Source:
    if mask_of(array) is not None:
        raise TypeError("cannot show a masked array on a GPU\nhelp: fill what is masked with NaN")
    (backend, index), device = place, _device(*place)
    array = _exportable(array)
    current, on_its_device = _current_stream(array, index)
    if chosen is None or chosen == current:
        number = device.stream if current is None else _NO_ORDERING
    else:
        # Exporting records events, which would become part of a graph. These refuse a stream that is being captured.
        for each in (current, chosen):
            if each is not None:
                device.wait_for(each)
        # DLPack calls CUDA's default stream 1, and ROCm's 0.
        number = 1 if chosen == 0 and backend == "nvidia" else chosen
    with on_its_device:
        capsule = array.__dlpack__(stream=number)
    return Source(capsule, current is not None or _framework_of(array, "jax", "Array") is not None, current)


def _exportable(array: Any) -> Any:
    if _framework_of(array, "torch", "Tensor"):
        array = array.detach() if array.requires_grad else array
        _require_storage(array)
        return array.resolve_neg().resolve_conj()
    if jax := _framework_of(array, "jax", "Array"):
        # JAX refuses to donate an array that has been exported, and would overwrite a donated one before our copy.
        with jax.ensure_compile_time_eval():
            return array.copy()
    return array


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


def _current_stream(array: Any, index: int) -> tuple[int | None, contextlib.AbstractContextManager[object]]:
    """Also gives what selects the array's device meanwhile, which both frameworks need in order to export it."""
    if torch := _framework_of(array, "torch", "Tensor"):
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
