"""Pictures under a notebook's cell, which change while it runs. IPython's display handles need no port and no extension."""

import base64
import importlib
import sys
import threading
from typing import Any

from . import _vkhip

_SECONDS_BETWEEN_LOOKS = 0.05


def _shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


def is_here() -> bool:
    """IPython in a terminal has no kernel."""
    return getattr(_shell(), "kernel", None) is not None


class _Cell:
    """The running cell's pictures. A thread sends the new ones, so the cell's own code never waits for that."""

    def __init__(self) -> None:
        self.handles: dict[_vkhip.Viewer, Any] = {}
        self.sending = threading.Lock()
        self.has_ended = threading.Event()
        threading.Thread(target=self.follow, name="vkhip notebook", daemon=True).start()
        _shell().events.register("post_execute", self.end)

    def follow(self) -> None:
        while not self.has_ended.wait(_SECONDS_BETWEEN_LOOKS):
            with self.sending:
                for viewer, handle in list(self.handles.items()):
                    _send(handle, "image/jpeg", viewer.picture(False))

    def finish(self, viewer: _vkhip.Viewer) -> None:
        with self.sending:
            handle = self.handles.pop(viewer, None)
        if handle is not None:
            viewer.flush()
            _send(handle, "image/png", viewer.picture(True))

    def end(self) -> None:
        global _cell
        _cell = None
        _shell().events.unregister("post_execute", self.end)
        self.has_ended.set()
        for viewer in list(self.handles):
            self.finish(viewer)


_cell: _Cell | None = None


def _send(handle: Any, kind: str, picture: bytes | None) -> None:
    if picture is not None:
        handle.update({kind: base64.b64encode(picture).decode(), "text/plain": "<vkhip picture>"}, raw=True)


def follow(viewer: _vkhip.Viewer) -> None:
    """Gives it a place under the running cell, unless it has one."""
    global _cell
    cell = _cell = _cell or _Cell()
    if viewer not in cell.handles:
        display = importlib.import_module("IPython.display").display
        cell.handles[viewer] = display({"text/plain": "vkhip: waiting for the array"}, raw=True, display_id=True)


def finish(viewer: _vkhip.Viewer) -> None:
    """Leaves its last array under the cell, without loss."""
    if _cell:
        _cell.finish(viewer)
