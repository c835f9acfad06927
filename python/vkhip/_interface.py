"""Arrays that describe their own memory, by NumPy's array interface or by CUDA's."""

import inspect
import sys
from typing import Any, NamedTuple

import numpy as np

_KINDS = {"b": "bool", "i": "int", "u": "uint", "f": "float", "c": "complex"}
# The modes of a Pillow image whose numbers are grey levels, or red, green, blue and alpha.
_PLAIN_MODES = ("1", "L", "I", "I;16", "I;16L", "I;16B", "I;16N", "F", "RGB", "RGBA")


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
    if interface.get("mask") is not None or mask_of(owner) is not None:
        raise TypeError("cannot show a masked array on a GPU\nhelp: fill what is masked with NaN")
    address, shape, strides = interface["data"][0] or 0, interface["shape"], interface.get("strides")
    return Described(address, kind, 8 * dtype.itemsize, shape, strides, not dtype.isnative, owner)


def on_the_host(anything: Any) -> Described:
    """Whatever `numpy.asarray` takes."""
    array = _as_array(anything)
    array = np.asarray(_unmasked(array) if isinstance(array, np.ma.MaskedArray) else array)
    if array.dtype.char in "gG":
        array = array.astype(complex if array.dtype.kind == "c" else float)
    elif array.dtype.type.__module__ == "ml_dtypes" and array.dtype.name != "bfloat16":
        array = array.astype(np.float32)
    # Nobody can resize an array while there is a view of it.
    view = array.view()
    return describe(view.__array_interface__, view)


def mask_of(anything: Any) -> Any:
    """The array that marks an object's bad elements, as astropy's types have, or else None."""
    # xarray and pandas make attributes of their coordinates and labels, which mask nothing. This does not find those.
    if inspect.getattr_static(type(anything), "mask", None) is None and "mask" not in getattr(anything, "__dict__", ()):
        return None
    mask = anything.mask
    return mask if hasattr(mask, "dtype") and hasattr(mask, "shape") else None


def _as_array(anything: Any) -> Any:
    """A NumPy array of what `anything` means. It is a masked array if anything in it has a mask."""
    if isinstance(anything, list | tuple):
        if all(isinstance(each, int | float | complex | np.generic) for each in anything):
            return np.asarray(anything)
        parts = [_as_array(each) for each in anything]
        is_masked = any(isinstance(part, np.ma.MaskedArray) for part in parts)
        return np.ma.stack(parts) if is_masked else np.asarray(parts)

    pillow = sys.modules.get("PIL.Image")
    if pillow and isinstance(anything, pillow.Image) and anything.mode not in _PLAIN_MODES:
        anything = anything.convert("RGBA")
    # A type's own `__array__` may give a masked array, whose mask `asarray` would drop.
    array = np.asanyarray(anything)
    mask = mask_of(anything)
    if mask is None or isinstance(anything, np.ma.MaskedArray):
        return array
    if tuple(mask.shape) not in ((), array.shape):
        raise ValueError(
            f"an array of {list(array.shape)} has a mask of {list(mask.shape)}\nhelp: fill what is masked with NaN"
        )
    return np.ma.masked_array(np.asarray(array), np.asarray(mask, bool))


def _unmasked(array: Any) -> Any:
    """What is masked becomes NaN."""
    if not np.ma.is_masked(array) or array.dtype.kind not in "biufc":
        return array.data
    if array.dtype.kind in "iu" and array.ndim > 2:
        raise ValueError("a masked integer array may be colours from 0 to 255\nhelp: make it floats, from 0 to 1")
    return array.astype(np.result_type(array.dtype, float)).filled(np.nan)
