"""Windows under Xvfb with real input, files where there is no display, and how programs end."""

import shutil
import signal
import subprocess

import numpy as np
import pytest
from conftest import ON_GPU, eventually, picture_in

import vkhip

PUT = "import cupy; put = cupy.asarray\n" if ON_GPU else "put = np.asarray\n"
TABLE = PUT + "x = np.arange(64).reshape(8, 8) + 2**40\n"
WHITE, BLACK = [255] * 3, [0] * 3


def shows(desktop, window, place, colour):
    eventually(f"{colour} at {place}", lambda: desktop.shot(window)[place].tolist() == colour)


def test_a_window_is_zoomed_panned_read_paused_and_saved_while_the_caller_waits_at_a_prompt(script, desktop, tmp_path):
    source = TABLE + 'vkhip.imshow(put(x), "gray", name="table"); input(); vkhip.imshow(put(-x), "gray", name="table")'
    program = script(source + '; print("sent"); vkhip.wait()', DISPLAY=desktop.display)
    window = desktop.window("table")
    # Each element is 96 pixels wide.
    shows(desktop, window, (760, 760), WHITE)
    assert (desktop.shot(window)[48:768:96, 48:768:96] == vkhip.render(np.arange(64).reshape(8, 8), "gray")).all()
    desktop.do("mousemove", "--window", window, 300, 100)
    desktop.until_title(window, f"[1, 3] = {2**40 + 11}")

    desktop.do("click", "--repeat", 6, "--delay", 10, 4, "mousemove", "--window", window, 420, 100)
    eventually("the zoom", lambda: len(np.unique(desktop.shot(window)[100, :, 0])) <= 4)
    desktop.until_title(window, "[1, 3]")
    desktop.do("mousedown", 1, "mousemove", "--window", window, 20, 100, "mouseup", 1)
    desktop.do("mousemove", "--window", window, 300, 100)
    desktop.until_title(window, "[1, 4]")
    desktop.do("key", "r", "space")
    desktop.until_title(window, "paused — [1, 3]")

    program.go_on()
    assert program.process.stdout.readline() == "sent\n"
    desktop.do("key", "s")
    eventually("the screenshot", (tmp_path / "vkhip-table-1.png").exists)
    assert picture_in(tmp_path / "vkhip-table-1.png")[760, 760].tolist() == WHITE
    desktop.do("key", "space")
    shows(desktop, window, (760, 760), BLACK)
    desktop.do("key", "q")
    assert program.end() == ("", "")


def test_several_windows_change_shape_and_open_again_and_the_program_ends_with_them_open(script, desktop):
    source = """
vkhip.imshow(put(np.ones((4, 4, 3))), name="one"); vkhip.imshow(np.zeros((4, 4, 3)), name="two"); input()
vkhip.imshow(np.zeros((3, 90, 70), "f2"), name="one"); vkhip.imshow(put(np.full((5, 5, 3), 255, "u1")), name="two"); input()
"""
    program = script(PUT + source, DISPLAY=desktop.display)
    one, two = desktop.window("one"), desktop.window("two")
    shows(desktop, two, (300, 300), BLACK)
    desktop.do("windowactivate", "--sync", two, "key", "Escape")
    eventually("it to close", lambda: not desktop.do("search", "--name", "^two"))
    shows(desktop, one, (300, 300), WHITE)
    program.go_on()
    shows(desktop, desktop.window("two"), (300, 300), WHITE)
    program.go_on()
    assert program.end() == ("", "")


def test_losing_the_x_server_leaves_the_program_running(script, desktop, tmp_path):
    source = """
with vkhip.Viewer("lost") as viewer:
    while viewer.is_open:
        viewer.show(put(np.random.rand(64, 64)))
vkhip.imshow(put(np.ones((2, 2, 3))))
"""
    program = script(PUT + source, DISPLAY=desktop.display)
    desktop.window("lost")
    desktop.server.kill()
    assert "there is no display" in program.end()[1] and (picture_in(tmp_path / "vkhip-imshow.png") == 255).all()


def test_ctrl_c_ends_a_wait(script, desktop):
    # A test run in the background inherits an order to ignore it.
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    program = script(heed + TABLE + 'vkhip.imshow(put(x)); print("waiting"); vkhip.wait()', DISPLAY=desktop.display)
    assert program.process.stdout.readline() == "waiting\n"
    program.process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in program.end(-signal.SIGINT)[1]


def test_with_no_display_there_is_one_warning_and_a_file_of_the_last_array(script, tmp_path):
    source = """
x = put(np.zeros((30, 40, 3), "u1"))
for level in range(200):
    x[:] = level
    vkhip.imshow(x, name="../a b")
x[:] = 0
"""
    errors = script(PUT + source).end()[1]
    assert errors.count("RuntimeWarning") == 1 and "vkhip-+2e+2e+2fa-b.png" in errors
    assert (picture_in(tmp_path / "vkhip-+2e+2e+2fa-b.png") == np.full((30, 40, 3), 199)).all()


def test_an_array_is_let_go_of_without_another_call(script):
    source = """
import weakref
x = np.ones((4, 4)); gone = weakref.ref(x); vkhip.imshow(x); del x
while gone() is not None:
    time.sleep(0.01)
"""
    script(source).end()


@pytest.mark.parametrize("file", ["run.y4m", "-run.mp4"])
@pytest.mark.parametrize("has_window", [False, True])
def test_recording(script, desktop, tmp_path, file, has_window):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg, to read the video")
    source = f"""
with vkhip.Viewer(record={file!r}, size=(201, 151)) as viewer:
    for level in range(0, 251, 50):
        viewer.show(put(np.full((31, 41 + level // 50, 3), level, "u1")))
        time.sleep(0.05)
"""
    script(PUT + source, **({"DISPLAY": desktop.display} if has_window else {})).end()
    decode = ["ffmpeg", "-i", tmp_path / file, "-vf", "crop=2:2:iw/2:ih/3", "-pix_fmt", "gray", "-f", "rawvideo", "-"]
    levels = list(subprocess.run(decode, capture_output=True, check=True).stdout[::4])
    assert len(set(levels)) > 1 and abs(levels[-1] - 250) < 4


def test_what_is_missing_is_named(script):
    assert "install ffmpeg" in script('vkhip.Viewer(record="a.mp4").show(np.eye(2))', PATH="").end(1)[1]
    out, errors = script("print(vkhip.render(np.eye(2)).shape); vkhip.imshow(np.eye(2))", VK_DRIVER_FILES="/none").end(
        1
    )
    assert out == "(2, 2, 3)\n" and "RuntimeError" in errors and "install your GPU's Vulkan driver" in errors


def test_a_forked_child_exits_cleanly_and_leaves_the_viewer_to_its_parent(script, tmp_path):
    program = script(
        """
        import os, sys
        vkhip.imshow(np.zeros((2, 2)), "gray", vmin=0, vmax=1)
        if os.fork() == 0:
            sys.exit(0)
        assert os.wait()[1] == 0
        vkhip.imshow(np.ones((2, 2)), "gray", vmin=0, vmax=1)
        """
    )
    assert "panic" not in program.end()[1] and (picture_in(tmp_path / "vkhip-imshow.png") == 255).all()
