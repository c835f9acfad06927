"""The tests run on the installed wheel. With VKHIP_TEST_GPU set, they use PyTorch, CuPy and JAX on a GPU too."""

import os
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import matplotlib.cm
import numpy as np
import pytest
from PIL import Image, ImageGrab

ON_GPU = "VKHIP_TEST_GPU" in os.environ
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target"))
needs_gpu = pytest.mark.skipif(not ON_GPU, reason="needs a GPU: run scripts/test --gpu")
# A test run in the background inherits an order to ignore it.
HEED_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def eventually(what, test, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := test()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def picture_in(path):
    return np.asarray(Image.open(path))


def without_a_display():
    return {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY")}


class Script:
    """A Python program in a folder of its own, with no display unless it is given one."""

    def __init__(self, folder, source, **variables):
        (folder / "script.py").write_text("import sys, time, numpy as np, vkhip\n" + textwrap.dedent(source))
        environment = without_a_display()
        environment |= {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path])} | variables
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([sys.executable, "-u", "script.py"], cwd=folder, env=environment, **pipes)

    def go_on(self):
        """Answers one `input()`."""
        print(file=self.process.stdin, flush=True)

    def end(self, status=0):
        out, errors = self.process.communicate(timeout=100)
        assert self.process.returncode == status, errors
        # NVIDIA's driver has Xlib complain of a display without GLX, and cannot present to one.
        return out, re.sub(r"Xlib:.*\n|.*presents by copy\n.*\n", "", errors)


@pytest.fixture
def script(tmp_path):
    started = []
    yield lambda source, **variables: started.append(Script(tmp_path, source, **variables)) or started[-1]
    for each in started:
        each.process.kill()


class Desktop:
    def __init__(self, home):
        arguments = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1100x24", "-nolisten", "tcp", "-noreset"]
        self.server = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True)
        self.display = ":" + self.server.stdout.readline().strip()
        self.corners = {}
        self.variables = os.environ | {"DISPLAY": self.display, "HOME": str(home)}
        self.manager = subprocess.Popen(["openbox", "--startup", "touch ready"], env=self.variables)
        eventually("the window manager", (home / "ready").exists)

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.variables, capture_output=True, text=True, check=False).stdout.strip()

    def window(self, title):
        return eventually(f"the window {title}", lambda: self.do("search", "--onlyvisible", "--name", f"^{title}"))

    def shot(self, window):
        size = dict(line.split("=") for line in self.do("getwindowgeometry", "--shell", window).splitlines())
        # The window's own corner is best found by putting the pointer there, since a frame shifts what xdotool reports.
        if window not in self.corners:
            self.do("mousemove", "--window", window, 0, 0)
            self.corners[window] = [int(word[2:]) for word in self.do("getmouselocation").split()[:2]]
        x, y = self.corners[window]
        box = (x, y, x + int(size["WIDTH"]), y + int(size["HEIGHT"]))
        return np.asarray(ImageGrab.grab(box, xdisplay=self.display).convert("RGB"))

    def until_title(self, window, words):
        eventually(f"{words!r} in the title", lambda: words in self.do("getwindowname", window))


@pytest.fixture
def desktop(tmp_path_factory):
    desktop = Desktop(tmp_path_factory.mktemp("home"))
    yield desktop
    desktop.manager.kill()
    desktop.server.kill()


@pytest.fixture(params=["numpy", *(pytest.param(name, marks=needs_gpu) for name in ["torch", "cupy", "jax"])])
def move(request):
    """Puts a NumPy array where the framework keeps its own."""
    framework = __import__(request.param)
    if request.param == "jax":
        framework.config.update("jax_enable_x64", True)
        return framework.numpy.asarray
    return (lambda x: framework.from_numpy(x).cuda()) if request.param == "torch" else framework.asarray


def expected(x, cmap="viridis", vmin=None, vmax=None, norm=matplotlib.colors.Normalize):
    mappable = matplotlib.cm.ScalarMappable(norm(vmin, vmax), cmap)
    return mappable.to_rgba(x.astype(float) if x.ndim == 2 else x, bytes=True)[..., :3]


def agrees(picture, wanted):
    """matplotlib rounds its colours down, and some of ours are rounded to the nearest."""
    assert picture.shape == wanted.shape and picture.dtype == np.uint8
    assert np.abs(picture.astype(int) - wanted).max() <= 1
