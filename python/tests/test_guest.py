"""The program that we are in comes to no harm: its forks, its other X connections, and its frameworks."""

import importlib.util

import pytest
from conftest import ON_GPU, picture_in

FORK = 'import multiprocessing, os; forking = multiprocessing.get_context("fork")\n'
DEVICE = f"device = {'cuda' if ON_GPU else 'cpu'!r}\n"


def needs(framework):
    return pytest.mark.skipif(not ON_GPU and not importlib.util.find_spec(framework), reason=f"needs {framework}")


def test_a_forked_child_exits_cleanly_and_leaves_the_viewer_to_its_parent(script, tmp_path):
    source = """
with vkhip.Viewer() as viewer:
    viewer.show(np.zeros((2, 2)), "gray", vmin=0, vmax=1)
    if os.fork() == 0:
        vkhip.wait()
        sys.exit(0)
    assert os.wait()[1] == 0
    viewer.show(np.ones((2, 2)), "gray", vmin=0, vmax=1)
"""
    assert "panic" not in script(FORK + source).end()[1] and (picture_in(tmp_path / "vkhip-imshow.png") == 255).all()


def test_a_forked_child_does_not_wait_in_a_drivers_exit_handler(script):
    source = """
import ctypes
vkhip.render(np.eye(2))
libc = ctypes.CDLL(None)
libc.on_exit(libc.pause, None)
if os.fork() == 0:
    libc.printf(b"buffered")
    sys.exit(3)
os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert script(FORK + source).end(3)[0] == "buffered"


def test_a_forked_child_is_told_to_spawn(script):
    source = """
x = np.eye(4); vkhip.render(x); viewer = vkhip.Viewer(); viewer.show(x)
def child():
    for call in [vkhip.render, vkhip.imshow, viewer.show, vkhip.Viewer("new").show]:
        try:
            call(x)
        except RuntimeError as error:
            print(error)
process = forking.Process(target=child); process.start(); process.join()
"""
    assert script(FORK + source).end()[0].count("start the process with spawn") == 4


def test_a_forked_child_holds_no_video_or_display_of_its_parents(script, desktop, tmp_path):
    source = """
def open_files():
    links = [f"/proc/self/fd/{number}" for number in os.listdir("/proc/self/fd")]
    return {os.readlink(link) for link in links if os.path.exists(link)}
forking.Pool(1).terminate()
before = open_files()
viewers = [vkhip.Viewer(record=name) for name in ["c.mp4", "c.y4m"]]
for viewer in viewers:
    viewer.show(np.eye(64))
ours = {name for name in open_files() - before if name.startswith("socket:") or name.endswith(".y4m")}
with forking.Pool(1) as pool:
    print(len(ours), ours & pool.apply(open_files))
    vkhip.close()
"""
    count, inherited = script(FORK + source, DISPLAY=desktop.display).end()[0].split(maxsplit=1)
    # NVIDIA's driver has sockets of its own.
    assert int(count) >= 2 and (inherited == "set()\n" or ON_GPU and "y4m" not in inherited)
    assert (tmp_path / "c.mp4").stat().st_size > 1000


def test_a_forked_child_that_is_the_first_user_finishes_its_recording(script, tmp_path):
    source = """
process = forking.Process(target=lambda: vkhip.Viewer(record="child.y4m").show(np.eye(64)))
process.start(); process.join(); sys.exit(process.exitcode)
"""
    script(FORK + source).end()
    assert (tmp_path / "child.y4m").read_bytes().count(b"FRAME\n") == 1


@pytest.mark.parametrize("call", ["vkhip.imshow(a)", "vkhip.render(a)", "vkhip.imshow(a); vkhip.close()"])
@pytest.mark.parametrize("seconds", [0, 0.3])
def test_a_daemon_thread_may_be_in_a_call_when_python_ends(script, call, seconds):
    source = f"""
import threading, warnings
warnings.simplefilter("ignore")
a = np.random.rand(256, 256)
def loop():
    while True:
        {call}
for _ in range(2):
    threading.Thread(target=loop, daemon=True).start()
time.sleep({seconds})
"""
    for _ in range(3):
        assert script(source).end() == ("", "")


def test_a_daemon_thread_may_be_converting_an_argument_when_python_ends(script):
    source = """
import threading
is_converting = threading.Event()
class SlowNumber:
    def __float__(self):
        is_converting.set()
        time.sleep(0.5)
        return 0.0
class SlowToGo:
    def __del__(self, sleep=time.sleep):
        sleep(1.5)
sys.keeps_python_ending = SlowToGo()
threading.Thread(target=lambda: vkhip.render(np.eye(2), vmin=SlowNumber()), daemon=True).start()
is_converting.wait()
"""
    assert script(source).end() == ("", "")


def test_several_threads_may_make_the_first_call_at_once(script, tmp_path):
    source = """
from concurrent.futures import ThreadPoolExecutor
list(ThreadPoolExecutor(4).map(vkhip.imshow, [np.random.rand(256, 256)] * 16))
"""
    for _ in range(5):
        script(source).end()
    assert [file.name for file in tmp_path.glob("*.png")] == ["vkhip-imshow.png"]


@pytest.mark.parametrize("spare", range(120, 400, 40))
def test_a_lack_of_memory_is_an_exception(script, spare):
    source = f"""
import resource
a = np.random.default_rng(0).random((4096, 4096), "f4")
vkhip.imshow(a[:8, :8]); vkhip.wait()
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + ({spare} << 20), -1))
try:
    vkhip.imshow(a); vkhip.wait()
except MemoryError:
    pass
"""
    assert "panicked" not in script(source).end()[1]


def test_another_connections_x_errors_stay_with_its_own_handler(script, desktop):
    """Tk causes such errors whenever it closes a figure."""
    source = """
import ctypes as c
xlib = c.CDLL("libX11.so.6"); xlib.XOpenDisplay.restype = c.c_void_p
theirs, errors = c.c_void_p(xlib.XOpenDisplay(None)), []
handler = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_void_p)(lambda *_: errors.append(1) or 0)
xlib.XSetErrorHandler(handler)
for name in ["one", "two", "three"]:
    vkhip.imshow(np.eye(8), name=name)
    xlib.XDestroyWindow(theirs, c.c_ulong(0x7654321)); xlib.XSync(theirs, 0)
print(len(errors)); input()
"""
    program = script(source, DISPLAY=desktop.display)
    assert program.process.stdout.readline() == "3\n"
    desktop.window("three")
    program.go_on()
    assert program.end()[1] == ""


@needs("torch")
def test_a_tensor_without_storage_is_an_ordinary_exception(script):
    source = """
import torch
shrunk, half = torch.ones(9, 64, 64, device=device)[1], torch.ones(64, 64, device=device)
shrunk.untyped_storage().resize_(0); half.untyped_storage().resize_(8192)
calls = [lambda: vkhip.imshow(shrunk), lambda: vkhip.render(half), lambda: vkhip.imshow(torch.ones(4, 4, device="meta"))]
calls += [lambda: vkhip.imshow(torch.eye(4, device=device).to_sparse()), lambda: torch.vmap(vkhip.imshow)(torch.ones(2, 4, 4, device=device))]
for call in calls:
    try:
        call()
    except (ValueError, TypeError, RuntimeError, BufferError) as error:
        print("refused:", error)
assert torch.ones(8, device=device).sum() == 8
"""
    out = script(DEVICE + source).end()[0]
    assert out.count("refused:") == 5 and "its storage has 0" in out and "its storage has 8192" in out


@needs("torch")
def test_it_works_in_a_function_that_pytorch_compiles(script, tmp_path):
    source = """
import torch
viewer = vkhip.Viewer("object")
@torch.compile(backend="aot_eager")
def step(x):
    x = x + 1
    vkhip.imshow(x.byte()); viewer.show(x.byte())
    return x + int(vkhip.render(x.byte()).max())
x = torch.zeros(4, 4, 3, device=device)
print(step(step(step(x))).max().item())
"""
    out, errors = script(DEVICE + source).end()
    assert out == "14.0\n" and errors.count("Warning") == 2, errors
    assert all((picture_in(tmp_path / f"vkhip-{name}.png") == 7).all() for name in ["imshow", "object"])


@needs("jax")
def test_jax_may_donate_the_array_next_and_show_one_while_it_is_traced(script, tmp_path):
    source = """
import jax, jax.numpy as jnp
step = jax.jit(lambda x: x + 1, donate_argnums=0)
x = jnp.zeros((512, 512, 3), "u1")
for _ in range(50):
    vkhip.imshow(x); old, x = x, step(x)
    assert old.is_deleted()

@jax.jit
def traced(y):
    vkhip.imshow(y * 2, name="traced"); vkhip.imshow(x, name="constant")
    return y + 1
traced(traced(x))
"""
    script(source).end()
    levels = [picture_in(tmp_path / f"vkhip-{name}.png") for name in ["imshow", "traced", "constant"]]
    assert [set(level.flat) for level in levels] == [{49}, {102}, {50}]
