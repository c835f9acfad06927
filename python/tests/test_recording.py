"""`record`: nothing that was shown is lost, and no older file is harmed."""

import os
import signal
import subprocess

import pytest
from conftest import HEED_CTRL_C, ON_GPU, eventually

import vkhip

PUT = "import cupy; put = cupy.asarray\n" if ON_GPU else "put = np.asarray\n"


def levels_in(file):
    """The grey in the middle of each frame."""
    decode = ["ffmpeg", "-i", file, "-vf", "crop=2:2:iw/2:ih/3", "-pix_fmt", "gray", "-f", "rawvideo", "-"]
    return list(subprocess.run(decode, capture_output=True, check=True).stdout[::4])


@pytest.mark.parametrize("file", ["run.y4m", "-run.mp4"])
@pytest.mark.parametrize("has_window", [False, True])
def test_recording(script, desktop, tmp_path, file, has_window):
    source = f"""
with vkhip.Viewer(record={file!r}, size=(201, 151)) as viewer:
    for level in range(0, 251, 50):
        viewer.show(put(np.full((31, 41 + level // 50, 3), level, "u1")))
        time.sleep(0.05)
"""
    script(PUT + source, **({"DISPLAY": desktop.display} if has_window else {})).end()
    levels = levels_in(tmp_path / file)
    assert len(set(levels)) > 1 and abs(levels[-1] - 250) < 4


@pytest.mark.parametrize("mishap", ["minimised", "closed", "no server"])
def test_a_recording_goes_on_when_its_window_is_hidden_or_gone(script, desktop, tmp_path, mishap):
    source = """
with vkhip.Viewer("film", record="run.y4m", size=(200, 150)) as viewer:
    viewer.show(put(np.zeros((30, 40, 3), "u1"))); input()
    for level in range(10, 251, 10):
        viewer.is_open
        viewer.show(put(np.full((30, 40, 3), level, "u1"))); viewer._viewer.flush()
"""
    program = script(PUT + source, DISPLAY=desktop.display)
    window = desktop.window("film")
    eventually("a frame", lambda: (tmp_path / "run.y4m").stat().st_size > 3 * 200 * 150)
    if mishap == "no server":
        desktop.server.kill()
    elif mishap == "closed":
        desktop.do("windowactivate", "--sync", window, "key", "q")
    else:
        desktop.do("windowminimize", "--sync", window)
    program.go_on()
    program.end()
    assert {round(level, -1) for level in levels_in(tmp_path / "run.y4m")} == set(range(0, 251, 10))


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.avi"])
def test_a_name_that_is_no_videos_is_refused_at_once(name):
    with pytest.raises(ValueError, match="not a video's name"):
        vkhip.Viewer(record=name)


@pytest.mark.parametrize("file", ["full.mkv", "full.y4m"])
def test_a_full_disk_is_an_error(script, tmp_path, file):
    (tmp_path / file).symlink_to("/dev/full")
    errors = script(f"with vkhip.Viewer(record={file!r}) as viewer: viewer.show(np.eye(64))").end(1)[1]
    assert "OSError" in errors and "No space left" in errors


@pytest.mark.parametrize("side", [8, 2000])
def test_ctrl_c_ends_the_wait_for_an_ffmpeg_that_has_stalled(script, tmp_path, side):
    """A small frame fits the pipe, so the wait is for ffmpeg's end. With a large one it is for the viewer's thread."""
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\necho $$ > pid; exec sleep 200\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    source = f'viewer = vkhip.Viewer(record="a.mp4"); viewer.show(np.eye({side})); print("closing"); viewer.close()'
    program = script(HEED_CTRL_C + source, PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert program.process.stdout.readline() == "closing\n"
    eventually("the picture", (tmp_path / "vkhip-imshow.png").exists)
    program.process.send_signal(signal.SIGINT)
    try:
        assert "KeyboardInterrupt" in program.end(-signal.SIGINT)[1]
    finally:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
