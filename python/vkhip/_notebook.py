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


def _may_ignore_updates() -> bool:
    """Whether the cell may be from a console, such as qtconsole or Spyder's, which cannot change what it has shown.

    No message says so. But a console numbers no cells as a notebook does, and takes input as a batch run does not.
    """
    request = _shell().kernel.get_parent()
    return "cellId" not in request.get("metadata", {}) and request.get("content", {}).get("allow_stdin", False)


def _display(data: dict[str, str]) -> Any:
    return importlib.import_module("IPython.display").display(data, raw=True, display_id=True)


def _data(kind: str, picture: bytes) -> dict[str, str]:
    return {kind: base64.b64encode(picture).decode(), "text/plain": "<vkhip picture>"}


_NOTHING = {"text/plain": ""}


class _Cell:
    """The running cell's pictures. A thread sends the new ones, so the cell's own code never waits for that."""

    def __init__(self) -> None:
        self.handles: dict[_vkhip.Viewer, Any] = {}
        self.latest: dict[_vkhip.Viewer, dict[str, str]] = {}
        # The viewers whose places `clear_output` has taken away since their last array.
        self.cleared: set[_vkhip.Viewer] = set()
        self.may_ignore_updates = _may_ignore_updates()
        self.sending = threading.Lock()
        self.has_ended = threading.Event()
        threading.Thread(target=self.follow, name="vkhip notebook", daemon=True).start()
        _shell().events.register("post_execute", self.end)
        publisher = _shell().display_pub
        self.clear_output = publisher.clear_output
        publisher.clear_output = self.note_clear_output

    def note_clear_output(self, *arguments: Any, **keywords: Any) -> None:
        self.cleared = set(self.handles)
        self.clear_output(*arguments, **keywords)

    def place(self, viewer: _vkhip.Viewer) -> None:
        if viewer in self.handles and viewer not in self.cleared:
            return
        self.cleared.discard(viewer)
        # The new place starts with the latest picture, so that the cell does not flicker.
        self.handles[viewer] = _display(_NOTHING if self.may_ignore_updates else self.latest.get(viewer, _NOTHING))

    def follow(self) -> None:
        while not self.has_ended.wait(_SECONDS_BETWEEN_LOOKS):
            with self.sending:
                for viewer in list(self.handles):
                    if picture := viewer.picture(False):
                        self.latest[viewer] = _data("image/jpeg", picture)
                        self.handles[viewer].update(self.latest[viewer], raw=True)

    def finish(self, viewer: _vkhip.Viewer) -> None:
        with self.sending:
            handle = self.handles.pop(viewer, None)
        if handle is None:
            return
        viewer.flush()
        picture = viewer.picture(True)
        if picture and self.may_ignore_updates and viewer not in self.cleared:
            handle.update(_NOTHING, raw=True)
            _display(_data("image/png", picture))
        elif picture:
            handle.update(_data("image/png", picture), raw=True)

    def end(self) -> None:
        global _cell
        _cell = None
        _shell().events.unregister("post_execute", self.end)
        _shell().display_pub.clear_output = self.clear_output
        self.has_ended.set()
        for viewer in list(self.handles):
            self.finish(viewer)


_cell: _Cell | None = None
_placing = threading.RLock()


def follow(viewer: _vkhip.Viewer) -> None:
    """Gives a viewer a place under the running cell, unless it has one."""
    global _cell
    with _placing:
        _cell = _cell or _Cell()
        _cell.place(viewer)


def finish(viewer: _vkhip.Viewer) -> None:
    """Leaves its last array under the cell, without loss."""
    if _cell:
        _cell.finish(viewer)
