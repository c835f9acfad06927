"""Arrays that describe their own memory, by NumPy's array interface or by CUDA's."""

from typing import Any, NamedTuple

import numpy as np

_KINDS = {"b": "bool", "i": "int", "u": "uint", "f": "float", "c": "complex"}
# Of Pillow's images.
_MODES_THAT_ARE_NOT_RGB = ("P", "PA", "LA", "CMYK", "YCbCr", "HSV")


class Described(NamedTuple):
    address: int
    kind: str
    bits: int
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None
    """In bytes, or None for packed rows."""
    is_swapped: bool
    owner: object


def describe(interface: dict[str, Any], owner: Any) -> Described:
    dtype = np.dtype(interface["typestr"])
    # The interface has no letter for it.
    is_bfloat16 = dtype.kind == "V" and str(getattr(owner, "dtype", "")) == "bfloat16"
    kind = "bfloat" if is_bfloat16 else _KINDS.get(dtype.kind)
    if kind is None:
        raise TypeError(f"cannot show elements of {dtype}, which are not numbers\nhelp: give an array of numbers")
    if interface.get("mask") is not None:
        raise TypeError("cannot show a masked array on a GPU\nhelp: fill what is masked with NaN")
    address, shape, strides = interface["data"][0] or 0, interface["shape"], interface.get("strides")
    return Described(address, kind, 8 * dtype.itemsize, shape, strides, not dtype.isnative, owner)


def on_the_host(anything: Any) -> Described:
    """Whatever `numpy.asarray` takes."""
    if isinstance(anything, list | tuple) and any(isinstance(each, np.ma.MaskedArray) for each in anything):
        anything = np.ma.stack(anything)
    if getattr(anything, "mode", None) in _MODES_THAT_ARE_NOT_RGB:
        anything = anything.convert("RGBA")
    array = _unmasked(anything) if isinstance(anything, np.ma.MaskedArray) else np.asarray(anything)
    if array.dtype.char in "gG":
        array = array.astype(complex if array.dtype.kind == "c" else float)
    elif array.dtype.type.__module__ == "ml_dtypes" and array.dtype.name != "bfloat16":
        array = array.astype(np.float32)
    # Nobody can resize an array while there is a view of it.
    view = array.view()
    return describe(view.__array_interface__, view)


def _unmasked(array: Any) -> Any:
    """What is masked becomes NaN."""
    if not np.ma.is_masked(array) or array.dtype.kind not in "biufc":
        return array.data
    if array.dtype.kind in "iu" and array.ndim > 2:
        raise ValueError("a masked integer array may be colours from 0 to 255\nhelp: make it floats, from 0 to 1")
    return array.astype(np.result_type(array.dtype, float)).filled(np.nan)
