"""imshow for arrays on AMD and NVIDIA GPUs, with no copy to the host.

    import vkhip
    vkhip.imshow(x)  # returns at once
    vkhip.wait()     # blocks until the windows are closed

`x` is from PyTorch, CuPy, JAX or NumPy, or anything else with DLPack or the buffer protocol.
"""

import functools
import multiprocessing.util
import os
import time
import warnings
from typing import Any, Self

import numpy as np

from . import _vkhip
from ._compilers import finish_callbacks, is_traced, uncompiled, when_computed
from ._export import export

__all__ = ["Picture", "Viewer", "close", "imshow", "render", "wait"]

_viewers: set["Viewer"] = set()
_by_name: dict[str, "Viewer"] = {}
_said: set[str] = set()


class Viewer:
    """A window with a thread of its own, which opens at the first `show`, and lasts until it is closed.

    With no display it warns once, and keeps `vkhip-NAME.png` up to date instead. `record` names a video file that
    gets every frame that it draws: `.mp4` needs ffmpeg, and `.y4m` does not. It goes on until `close`, even if the
    window is hidden or has gone. `size` is the window's initial width and height; by default it fits the first array.
    """

    def __init__(
        self, name: str = "imshow", *, record: str | os.PathLike[str] | None = None, size: tuple[int, int] | None = None
    ) -> None:
        self._viewer = _vkhip.Viewer(name, size, None if record is None else os.path.abspath(record))
        _viewers.add(self)

    @property
    def is_open(self) -> bool:
        """False once it has been closed, by the user or by `close`."""
        if self not in _viewers:
            return False
        has_ended = self._viewer.has_ended()
        if has_ended and not self._viewer.is_recording():
            self.close()
        return not has_ended

    @uncompiled
    def show(
        self,
        array: object,
        cmap: str | None = None,
        *,
        vmin: float | None = None,
        vmax: float | None = None,
        layout: str | None = None,
        stream: object = None,
    ) -> None:
        """Shows `array` in this window, with the arguments of `imshow`. After `close`, it does nothing."""
        self._show(array, _vkhip.Style(cmap or "viridis", vmin, vmax, layout), stream)

    def _show(self, array: object, style: _vkhip.Style, stream: object) -> None:
        _vkhip.refuse_a_forked_child()
        if self not in _viewers:
            return
        _close_all_at_exit(os.getpid())
        if is_traced(array):
            when_computed(array, lambda values: self._show(values, style, None))
            return
        exported = export(array, stream)
        notices = self._viewer.show(exported, style)
        if exported.current is not None:
            # The caller's next line may overwrite the array there.
            exported.device.hold_back(exported.current)
        for notice in notices:
            if notice not in _said:
                _said.add(notice)
                warnings.warn(f"vkhip: {notice}", RuntimeWarning, stacklevel=4)

    def close(self) -> None:
        """Draws the last array, closes the window, and finishes the recording."""
        if self in _viewers:
            _viewers.discard(self)
            self._viewer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@uncompiled
def imshow(
    array: object,
    cmap: str | None = None,
    *,
    name: str = "imshow",
    vmin: float | None = None,
    vmax: float | None = None,
    layout: str | None = None,
    stream: object = None,
) -> None:
    """Shows `array` as it is now in the window called `name`, which opens if need be. It does not wait for the GPU.

    array: of shape [H, W], [H, W, C] or [C, H, W], where C is 1, 3 or 4. One more axis in front makes a batch, which
        is shown as a grid. It is copied on its device, so you may overwrite it straight after the call.
    cmap: viridis (the default), magma, inferno, plasma, cividis, turbo, gray or coolwarm. Add `_r` to reverse it.
    vmin, vmax: the ends of the colour map; by default the least and greatest finite values. As in matplotlib, these
        and `cmap` do not apply to three or four channels, which run from 0 to 1, or for integers to 255.
    layout: "hw", "hwc" or "chw". By default the channels are the last axis if that has 1, 3 or 4 elements, or else
        the third from last if that has.
    stream: the PyTorch or CuPy stream to copy the array on, or its address; by default the framework's current one.
    """
    style = _vkhip.Style(cmap or "viridis", vmin, vmax, layout)
    if is_traced(array):
        _close_all_at_exit(os.getpid())
        when_computed(array, lambda values: _named(name)._show(values, style, None))
    else:
        _named(name)._show(array, style, stream)


def _named(name: str) -> Viewer:
    viewer = _by_name.get(name)
    if viewer is None or not viewer.is_open:
        viewer = _by_name[name] = Viewer(name)
    return viewer


def wait() -> None:
    """Waits until the user has closed every window. With no display, it waits until the files are up to date."""
    finish_callbacks()
    while any(viewer.is_open and viewer._viewer.has_open_window() for viewer in list(_viewers)):
        time.sleep(0.05)
    for viewer in list(_viewers):
        if viewer.is_open:
            viewer._viewer.flush()
        else:
            viewer.close()


def close(name: str | None = None) -> None:
    """Closes the window of `imshow` that is called `name`, or else every window."""
    for viewer in list(_viewers):
        if name is None or viewer is _by_name.get(name):
            viewer.close()


class Picture(np.ndarray[Any, np.dtype[np.uint8]]):
    """A NumPy array of uint8, [height, width, 3], which shows itself in Jupyter."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        # A maximum or a mean is a number, not a picture with no axes. torch.compile would take that for a constant.
        return array[()] if array.ndim == 0 else array.view(Picture)

    def _repr_png_(self) -> bytes | None:
        # A slice or a sum of one has this class too.
        if self.dtype != np.uint8 or self.ndim != 3 or self.shape[2] != 3 or self.size == 0:
            return None
        return _vkhip.png(self.shape[1], self.shape[0], self.tobytes())


@uncompiled
def render(
    array: object,
    cmap: str | None = None,
    *,
    vmin: float | None = None,
    vmax: float | None = None,
    layout: str | None = None,
    stream: object = None,
) -> Picture:
    """The picture that `imshow` would show, with a pixel for each element. It needs no window, and waits for the GPU."""
    style = _vkhip.Style(cmap or "viridis", vmin, vmax, layout)
    _vkhip.refuse_a_forked_child()
    if is_traced(array):
        raise TypeError("a function that JAX traces has no values to render yet\nhelp: use imshow there")
    exported = export(array, stream)
    width, height, rgb = exported.device.render(exported, style)
    return np.frombuffer(rgb, np.uint8).reshape(height, width, 3).view(Picture)


@functools.cache
def _close_all_at_exit(process: int) -> None:
    """A child of `multiprocessing` runs its finalizers, but not always `atexit`. Any other process runs both."""
    multiprocessing.util.Finalize(None, _close_all, exitpriority=0)


def _leave_the_viewers_to_the_parent() -> None:
    if _vkhip.is_a_forked_child():
        _viewers.clear()
        _vkhip.skip_the_drivers_at_exit()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_the_viewers_to_the_parent)


def _close_all() -> None:
    """Their threads must not outlive the interpreter."""
    finish_callbacks()
    for viewer in list(_viewers):
        try:
            viewer.close()
        except (OSError, RuntimeError, ValueError, MemoryError) as error:
            warnings.warn(f"vkhip: {error}", RuntimeWarning, stacklevel=1)
