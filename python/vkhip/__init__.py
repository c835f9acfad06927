"""imshow for arrays on AMD and NVIDIA GPUs, with no copy to the host.

    import vkhip
    vkhip.imshow(x)  # returns at once
    vkhip.wait()     # blocks until the windows are closed

`x` is from PyTorch, CuPy, JAX or NumPy, or has `__cuda_array_interface__`, or is what `numpy.asarray` takes.
In a notebook it is shown under the cell, and after `vkhip.serve()` in a browser.
"""

import atexit
import functools
import multiprocessing.util
import os
import sys
import threading
import time
import warnings
from typing import Any, NamedTuple, Self, TypedDict, Unpack

import numpy as np

from . import _notebook, _vkhip
from ._compilers import are_traced, finish_callbacks, uncompiled, when_computed
from ._export import export, side_by_side

__all__ = ["Look", "Picture", "Pointer", "Viewer", "close", "imshow", "render", "serve", "wait"]

_viewers: set["Viewer"] = set()
_by_name: dict[str, "Viewer"] = {}
_naming = threading.RLock()
_said: set[str] = set()
_is_serving = False


class Look(TypedDict, total=False):
    """The keywords that say how an array looks. `imshow` describes them."""

    vmin: float | None
    vmax: float | None
    norm: str | None
    robust: bool
    center: float | None
    layout: str | None
    aspect: str | float | None
    origin: str | None


class Pointer(NamedTuple):
    """The column and the row of the element under the pointer, and which of "left", "middle" and "right" are down."""

    x: int
    y: int
    buttons: frozenset[str]


def _style(cmap: str | None, look: Look) -> _vkhip.Style:
    if unknown := look.keys() - Look.__optional_keys__:
        raise TypeError(
            f"there is no keyword {min(unknown)!r}\nhelp: those for the look are {', '.join(Look.__annotations__)}"
        )
    with _vkhip.Calling():
        return _vkhip.Style(cmap, **look)


class Viewer:
    """A window with a thread of its own, which opens at the first `show`, and lasts until it is closed.

    In a notebook it is a picture under each cell that shows with it.
    With no display it warns once, and keeps `vkhip-NAME.png` up to date instead. `record` names a video file that
    gets a frame for every array: `.mp4` needs ffmpeg, and `.y4m` does not. It goes on until `close`, even if the
    window is paused, hidden or gone, and `show` waits for it. If an exception ends the program or a `with` block, an
    older file of that name stays. `size` is the window's initial width and height; by default it fits the first array.
    """

    def __init__(
        self, name: str = "imshow", *, record: str | os.PathLike[str] | None = None, size: tuple[int, int] | None = None
    ) -> None:
        self._is_in_a_notebook = _notebook.is_here() and not _is_serving
        # A notebook's picture has no title bar to show its name.
        self._default_title = name if self._is_in_a_notebook and name != "imshow" else None
        path = None if record is None else os.path.abspath(record)
        with _vkhip.Calling():
            self._viewer = _vkhip.Viewer(name, size, path, self._is_in_a_notebook)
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

    @property
    def pointer(self) -> Pointer | None:
        """Where the pointer is, if it is over an element. Once this has been read, only the middle button pans."""
        found = self._viewer.pointer()
        return None if found is None else Pointer(found[0], found[1], frozenset(found[2]))

    def keys(self) -> list[str]:
        """The keys that were pressed since the last call, such as "a", " ", "left" or "enter". It never waits."""
        return self._viewer.keys()

    @uncompiled
    def show(
        self,
        array: object,
        cmap: str | None = None,
        *,
        title: object = None,
        stream: object = None,
        **look: Unpack[Look],
    ) -> None:
        """Shows `array` in this window, with the arguments of `imshow`. After `close`, it does nothing."""
        self._show(side_by_side(array), _style(cmap, look), title, stream)

    def _show(self, arrays: list[object], style: _vkhip.Style, title: object, stream: object) -> None:
        _vkhip.refuse_a_forked_child()
        if self not in _viewers:
            return
        _close_all_at_exit(os.getpid())
        if are_traced(arrays):
            when_computed(arrays, lambda values: self._show(values, style, title, None))
            return
        exported = export(arrays, stream)
        with _vkhip.Calling():
            notices = self._viewer.show(exported, style, self._default_title if title is None else str(title))
        for source in exported.sources:
            if source.current is not None and source.current != exported.stream:
                # The caller's next line may overwrite the array there.
                exported.device.hold_back(source.current)
        if self._is_in_a_notebook:
            _notebook.follow(self._viewer)
        for notice in notices:
            if notice not in _said:
                _said.add(notice)
                warnings.warn(f"vkhip: {notice}", RuntimeWarning, stacklevel=4)

    def close(self) -> None:
        """Draws the last array, closes the window, and finishes the recording."""
        self._end(None)

    def _end(self, error: BaseException | None) -> None:
        """After a failure, the recording does not replace an older file."""
        if self not in _viewers:
            return
        _viewers.discard(self)
        _notebook.finish(self._viewer)
        with _vkhip.Calling():
            frames = self._viewer.close(_is_a_failure(error))
        if frames is not None:
            print(f"vkhip: the frames so far are in {frames}", file=sys.stderr)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._end(error)


def _is_a_failure(error: BaseException | None) -> bool:
    """Ctrl-C and `sys.exit(0)` are ordinary ways to end a recording."""
    if isinstance(error, SystemExit):
        return error.code not in (None, 0)
    return isinstance(error, Exception)


@uncompiled
def imshow(
    array: object,
    cmap: str | None = None,
    *,
    name: str = "imshow",
    title: object = None,
    stream: object = None,
    **look: Unpack[Look],
) -> None:
    """Shows `array` as it is now in the window called `name`, which opens if need be. It does not wait for the GPU.

    array: an image, [H, W], [H, W, C] or [C, H, W], where C is 1, 3 or 4; or one row. Axes in front of an image's make
        tiles, up to six axes in all. A list of up to eight such arrays is shown side by side. It is copied on its
        device, so you may overwrite it straight after the call.
    cmap: viridis, magma, inferno, plasma, cividis, turbo, gray, coolwarm or RdBu. Add `_r` to reverse it.
    vmin, vmax: the ends of the scale; by default the least and greatest finite values. Colour runs from 0 to 1, or for
        integers to 255, unless over a tenth of its values lie outside that.
    norm: "linear" or "log".
    robust: whether the ends are by default the 2nd and 98th percentiles.
    center: the value in the middle of the scale. The map is then RdBu_r by default.
    layout: "hw", "hwc" or "chw". By default the channels are the last axis if that has 1, 3 or 4 elements, or else
        the third from last if that has.
    aspect: "equal", "auto" to fill the window, or an element's height over its width.
    origin: "upper" or "lower", for where row 0 is.
    title: a caption, such as the step or the loss.
    stream: the PyTorch or CuPy stream to copy the array on, or its address; by default the framework's current one.
    """
    arrays, style = side_by_side(array), _style(cmap, look)
    if are_traced(arrays):
        _close_all_at_exit(os.getpid())
        when_computed(arrays, lambda values: _named(name)._show(values, style, title, None))
    else:
        _named(name)._show(arrays, style, title, stream)


def serve(port: int = 0) -> str:
    """From now on, windows are shown in a browser. It prints their address and the way there by SSH, and returns the first.

    It listens on 127.0.0.1 only, and the address has a secret token. Port 0 takes a free one.
    """
    global _is_serving
    if not 0 <= port <= 65535:
        raise ValueError(f"there is no port {port}\nhelp: give one up to 65535, or 0 for a free one")
    with _vkhip.Calling():
        url, lines = _vkhip.serve(port)
    _is_serving = True
    # Those of `imshow` that are a file or a notebook's picture open again, as pages.
    for viewer in list(_by_name.values()):
        if not viewer._viewer.has_open_window():
            viewer.close()
    print(lines, flush=True)
    return url


def _named(name: str) -> Viewer:
    # A forked child may have inherited the lock while another thread held it.
    _vkhip.refuse_a_forked_child()
    with _naming:
        viewer = _by_name.get(name)
        if viewer is None or not viewer.is_open:
            viewer = _by_name[name] = Viewer(name)
        return viewer


def wait() -> None:
    """Waits until the user has closed every window. With no display, it waits until the pictures are up to date."""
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
    """A NumPy array of uint8, [height, width, 3], which shows itself in Jupyter at a readable size."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        # A maximum or a mean is a number, not a picture with no axes. torch.compile would take that for a constant.
        return array[()] if array.ndim == 0 else array.view(Picture)

    def _repr_png_(self) -> bytes | None:
        # A slice or a sum of one has this class too.
        if self.dtype != np.uint8 or self.ndim != 3 or self.shape[2] != 3 or self.size == 0:
            return None
        pixels: Any = np.asarray(self)
        # Magenta was a NaN, and as one again it survives being shrunk.
        was_nan = (pixels[..., 0] == 255) & (pixels[..., 1] == 0) & (pixels[..., 2] == 255)
        if was_nan.any():
            pixels = np.where(was_nan[..., None], np.float16("nan"), pixels)
        exported = export([pixels], None)
        with _vkhip.Calling():
            return exported.device.preview(exported, _vkhip.Style(None, vmin=0, vmax=255, layout="hwc"))


@uncompiled
def render(array: object, cmap: str | None = None, *, stream: object = None, **look: Unpack[Look]) -> Picture:
    """The colours that `imshow` would show, with a pixel for each element. It needs no window, and waits for the GPU."""
    arrays, style = side_by_side(array), _style(cmap, look)
    _vkhip.refuse_a_forked_child()
    if are_traced(arrays):
        raise TypeError("a function that JAX traces has no values to render yet\nhelp: use imshow there")
    exported = export(arrays, stream)
    with _vkhip.Calling():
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


@atexit.register
def _end_other_threads_calls() -> None:
    """Python kills a daemon thread that wakes after the exit handlers, and that would crash inside the library."""
    _close_all()
    _vkhip.end_other_threads_calls()


def _error_that_ends_the_program() -> BaseException | None:
    # At a prompt or in a notebook, the last exception ended only its own command.
    is_interactive = hasattr(sys, "ps1") or _notebook.is_here()
    return sys.exception() or (None if is_interactive else getattr(sys, "last_value", None))


def _close_all() -> None:
    """The viewers' threads must not outlive the interpreter."""
    finish_callbacks()
    ending = _error_that_ends_the_program()
    for viewer in list(_viewers):
        try:
            viewer._end(ending)
        except (OSError, RuntimeError, ValueError, MemoryError) as error:
            warnings.warn(f"vkhip: {error}", RuntimeWarning, stacklevel=1)
