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
    for level in range(0, 200, 2):
        viewer.show(put(np.full((31, 41 + level // 50, 3), level, "u1")))
"""
    script(PUT + source, **({"DISPLAY": desktop.display} if has_window else {})).end()
    lost_to_compression = 2 if file.endswith("mp4") else 0
    assert levels_in(tmp_path / file) == pytest.approx(range(0, 200, 2), abs=1.5 + lost_to_compression)


def test_a_paused_window_stands_still_while_every_array_is_recorded(script, desktop, tmp_path):
    source = """
with vkhip.Viewer("film", record="run.y4m", size=(200, 150)) as viewer:
    viewer.show(put(np.full((30, 40, 3), 9, "u1"))); input()
    for level in range(10, 250, 6):
        viewer.show(put(np.full((30, 40, 3), level, "u1")))
    viewer._viewer.flush(); print("shown"); input()
"""
    program = script(PUT + source, DISPLAY=desktop.display)
    window = desktop.window("film")
    desktop.do("windowactivate", "--sync", window, "key", "space")
    desktop.until_title(window, "paused")
    program.go_on()
    assert program.process.stdout.readline() == "shown\n" and desktop.shot(window)[50, 100, 0] == 9
    program.go_on()
    program.end()
    assert levels_in(tmp_path / "run.y4m") == pytest.approx([9, *range(10, 250, 6)], abs=1.5)


@pytest.mark.parametrize("opening", ["viewer = {}\nif True:", "with {} as viewer:"])
@pytest.mark.parametrize("ending, status", [("1 / 0", 1), ("sys.exit()", 0), ("raise KeyboardInterrupt", -2)])
def test_an_exception_leaves_the_older_file_with_the_new_frames_beside_it(script, tmp_path, opening, ending, status):
    (tmp_path / "run.mp4").write_text("older")
    source = opening.format('vkhip.Viewer(record="run.mp4")') + f" viewer.show(np.eye(64)); {ending}"
    errors = script(source).end(status)[1]
    if status == 1:
        assert (tmp_path / "run.mp4").read_text() == "older" and "run.partial.mp4" in errors
    assert len(levels_in(tmp_path / ("run.partial.mp4" if status == 1 else "run.mp4"))) == 1


@pytest.mark.parametrize("mishap", ["minimised", "closed", "no server"])
def test_a_recording_goes_on_when_its_window_is_hidden_or_gone(script, desktop, tmp_path, mishap):
    source = """
with vkhip.Viewer("film", record="run.y4m", size=(200, 150)) as viewer:
    viewer.show(put(np.zeros((30, 40, 3), "u1"))); input()
    for level in range(10, 251, 10):
        viewer.is_open
        viewer.show(put(np.full((30, 40, 3), level, "u1")))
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
    assert levels_in(tmp_path / "run.y4m") == pytest.approx(range(0, 251, 10), abs=1.5)


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.avi"])
def test_a_name_that_is_no_videos_is_refused_at_once(name):
    with pytest.raises(ValueError, match="not a video's name"):
        vkhip.Viewer(record=name)


@pytest.mark.parametrize("file", ["full.mkv", "full.y4m"])
def test_a_full_disk_is_an_error(script, tmp_path, file):
    (tmp_path / file).symlink_to("/dev/full")
    errors = script(f"with vkhip.Viewer(record={file!r}) as viewer: viewer.show(np.eye(64))").end(1)[1]
    assert "OSError" in errors and "No space left" in errors


def make_a_stalling_ffmpeg(folder):
    (folder / "ffmpeg").write_text("#!/bin/sh\necho $$ > pid; head -c 1 > /dev/null; touch stalled; exec sleep 200\n")
    (folder / "ffmpeg").chmod(0o755)


@pytest.mark.parametrize("side", [8, 2000])
def test_ctrl_c_ends_the_wait_for_an_ffmpeg_that_has_stalled(script, tmp_path, side):
    """A small frame fits the pipe, so the wait is for ffmpeg's end. With a large one it is for the viewer's thread."""
    make_a_stalling_ffmpeg(tmp_path)
    source = f'viewer = vkhip.Viewer(record="a.mp4"); viewer.show(np.eye({side})); print("closing"); viewer.close()'
    program = script(HEED_CTRL_C + source, PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert program.process.stdout.readline() == "closing\n"
    eventually("the stall", (tmp_path / "stalled").exists)
    program.process.send_signal(signal.SIGINT)
    try:
        assert "KeyboardInterrupt" in program.end(-signal.SIGINT)[1]
    finally:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)


def test_ctrl_c_ends_the_wait_of_show_for_the_recorder(script, tmp_path):
    make_a_stalling_ffmpeg(tmp_path)
    source = """
import os
viewer = vkhip.Viewer(record="a.mp4"); viewer.show(np.eye(2000))
try:
    print("waiting"); viewer.show(np.eye(2000))
except KeyboardInterrupt:
    os._exit(7)
"""
    program = script(HEED_CTRL_C + source, PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert program.process.stdout.readline() == "waiting\n"
    eventually("the stall", (tmp_path / "stalled").exists)
    program.process.send_signal(signal.SIGINT)
    status = program.process.wait(60)
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    assert status == 7
