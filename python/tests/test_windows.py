"""Windows under Xvfb with real input, files where there is no display, and how programs end."""

import signal

import numpy as np
import pytest
from conftest import HEED_CTRL_C, ON_GPU, eventually, picture_in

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
    program = script(
        HEED_CTRL_C + TABLE + 'vkhip.imshow(put(x)); print("waiting"); vkhip.wait()', DISPLAY=desktop.display
    )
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


def test_what_is_missing_is_named(script):
    assert "install ffmpeg" in script('vkhip.Viewer(record="a.mp4").show(np.eye(2))', PATH="").end(1)[1]


def test_only_a_window_needs_vulkan(script, desktop, tmp_path):
    source = "print(vkhip.render(np.eye(2)).shape); vkhip.imshow(np.eye(2))"
    out, errors = script(source, VK_DRIVER_FILES="/none").end()
    assert (
        out == "(2, 2, 3)\n"
        and "vkhip.serve()" in errors
        and picture_in(tmp_path / "vkhip-imshow.png").shape == (2, 2, 3)
    )
    assert (
        "install your GPU's Vulkan driver" in script(source, VK_DRIVER_FILES="/none", DISPLAY=desktop.display).end(1)[1]
    )


@pytest.mark.parametrize(
    "names", [["x" * 40 + "a", "x" * 40 + "b"], ["é" * 300 + "a", "é" * 300 + "b"], ["a", "a"], [".a", "˪"]]
)
def test_with_no_display_no_two_viewers_share_a_file(script, tmp_path, names):
    script(f"for level, name in enumerate({names!r}): vkhip.Viewer(name).show(np.full((2, 2, 3), level, 'u1'))").end()
    assert sorted(picture_in(file).max() for file in tmp_path.glob("*.png")) == [0, 1]


def shrunk(script, desktop, source, in_title=""):
    """What a window of 640 × 450 shows above its bar, and in it."""
    program = script(
        PUT + source + '; vkhip.Viewer("big", size=(640, 450)).show(put(x), "gray"); input()', DISPLAY=desktop.display
    )
    window = desktop.window("big")
    desktop.until_title(window, in_title)
    shows(desktop, window, (449, 639), [38, 38, 44])
    shot = desktop.shot(window).astype(int)
    program.go_on()
    program.end()
    return shot[:400], shot[400:]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_one_nan_or_infinity_shows_however_far_the_picture_is_shrunk_and_is_counted(script, desktop, dtype):
    source = (
        f'x = np.zeros((2001, 2001), "{dtype}"); x[3, 5] = x[-1, -1] = np.nan; x[0, 999] = np.inf; x[1000, 0] = -np.inf'
    )
    picture, bar = shrunk(script, desktop, source, "2 NaN, 1 +inf, 1 -inf")
    places = [np.argwhere((picture == colour).all(2)) for colour in ([255, 0, 255], [255, 0, 0], [0, 255, 255])]
    for found, wanted in zip(places, [[(0, 121), (399, 519)], [(0, 319)], [(200, 120)]]):
        distances = np.abs(found[:, None] - wanted).max(2)
        assert distances.min(0).max() <= 1 and distances.min(1).max() <= 2
    assert ((bar[..., 0] > 200) & (bar[..., 1] < 130) & (bar[..., 2] > 200)).sum() > 100


@pytest.mark.parametrize("side", [450, 600, 2100])
def test_alternating_rows_shrink_to_an_even_grey(script, desktop, side):
    picture, _ = shrunk(script, desktop, f'x = np.zeros(({side}, {side}), "f4"); x[::2] = 1')
    assert np.abs(picture[2:-2, 122:518] - 127.5).max() < 3


def test_every_element_counts_towards_its_pixel(script, desktop):
    # A pixel is five elements wide, and each bright one lies at another place in its pixel.
    picture, _ = shrunk(script, desktop, 'x = np.zeros((2000, 2000), "u1"); x[50:1950:101, 50:1950:101] = 1')
    light = picture[:, 120:520, 0].reshape(20, 20, 20, 20).sum((1, 3))[:19, :19]
    assert np.abs(light - 255 / 25).max() <= 2


@pytest.mark.parametrize("shape", [(1, 5000), (5000, 1)])
def test_a_thin_array_is_stretched_until_it_can_be_seen(script, desktop, shape):
    picture, _ = shrunk(script, desktop, f"x = np.linspace(0, 1, 5000).reshape({shape})")
    line = picture[:, 630] if shape[0] == 1 else picture[395]
    assert (line > 240).all(1).sum() == 16


def test_keys_change_the_look_and_step_through_the_tiles(script, desktop):
    source = """
x = np.ones((4, 32, 32), "f4") * np.float32([1, 10, 100, 1000])[:, None, None]; x[3, 0, 0] = 1e5
vkhip.Viewer("keys", size=(650, 700)).show(put(x), "gray", title="step 7"); input()
"""
    program = script(PUT + source, DISPLAY=desktop.display)
    window = desktop.window("keys")
    desktop.until_title(window, "step 7")
    centres = lambda: desktop.shot(window)[160:650:330, 160:650:330].reshape(4, 3).tolist()
    greys = lambda *levels: eventually(f"{levels}", lambda: centres() == [[level] * 3 for level in levels])
    desktop.do("key", "x")
    greys(0, 0, 0, 2)
    assert desktop.shot(window)[100, 325].tolist() == [24, 24, 28], "there is a gap between tiles"
    desktop.do("key", "l")
    greys(0, 51, 102, 153)
    desktop.do("key", "p")
    greys(0, 85, 170, 255)
    desktop.do("key", "Right", "Right", "mousemove", "--window", window, 640, 5)
    greys(85, 85, 85, 85)
    desktop.until_title(window, "[1, 0, 31] = 10.0")
    desktop.do("key", "Left", "Left", "c")
    eventually("coolwarm", lambda: centres()[0] == vkhip.render([0], "coolwarm")[0, 0].tolist())
    program.go_on()
    assert program.end() == ("", "")


def test_panes_have_one_zoom_and_the_program_hears_the_pointer_and_the_keys(script, desktop):
    source = """
x = np.arange(400).reshape(4, 100)
viewer = vkhip.Viewer("pair", size=(808, 450))
assert viewer.pointer is None and viewer.keys() == []
viewer.show([put(x), put(x / 2)], "gray", aspect="auto", origin="lower")
keys = []
while not (viewer.pointer and viewer.pointer.buttons):
    keys += viewer.keys(); time.sleep(0.01)
print(*viewer.pointer[:2], *viewer.pointer.buttons, keys + viewer.keys()); input()
"""
    program = script(PUT + source, DISPLAY=desktop.display)
    window = desktop.window("pair")
    shows(desktop, window, (10, 398), WHITE)
    desktop.do("mousemove", "--window", window, 408 + 42, 50)
    desktop.until_title(window, "[3, 10] = 155.0 | 310")
    desktop.do("click", "--repeat", 9, "--delay", 10, 4)
    eventually("the zoom", lambda: len(np.unique(desktop.shot(window)[50, :400, 0])) < 20)
    desktop.do("mousemove", "--window", window, 42, 50)
    desktop.until_title(window, "[3, 10] = 310 | 155.0")
    desktop.do("key", "a", "Return", "mousedown", 3)
    assert program.process.stdout.readline() == "10 3 right ['a', 'enter']\n"
    desktop.do("mouseup", 3)
    program.go_on()
    assert program.end() == ("", "")


def test_a_program_that_looks_late_gets_every_click_and_the_characters_that_were_typed(script, desktop):
    source = """
viewer = vkhip.Viewer("late", size=(640, 450))
viewer.show(put(np.arange(20).reshape(1, 20)), aspect="auto"); viewer.pointer; input()
print([viewer.pointer[::2] for _ in range(21)] == [(x, {"left"}) for x in range(20)] + [(19, set())], *viewer.keys())
"""
    program = script(PUT + source, DISPLAY=desktop.display)
    window = desktop.window("late")
    shows(desktop, window, (449, 639), [38, 38, 44])
    for column in range(20):
        desktop.do("mousemove", "--window", window, 32 * column + 16, 99, "click", 1)
    desktop.do("type", "Hi!@#( ")
    desktop.until_title(window, "paused")
    program.go_on()
    assert program.end() == ("True H i ! @ # (  \n", "")


def test_a_smaller_array_after_a_zoom_is_in_view_and_c_leaves_a_colour_array_alone(script, desktop):
    source = """
viewer = vkhip.Viewer("shrinks", size=(640, 450))
viewer.show(put(np.zeros((400, 640, 3)))); input()
viewer.show(put(np.ones((8, 8))), "gray", vmin=0); input()
"""
    program = script(PUT + source, DISPLAY=desktop.display)
    window = desktop.window("shrinks")
    shows(desktop, window, (200, 320), BLACK)
    desktop.do("mousemove", "--window", window, 600, 380, "click", "--repeat", 9, "--delay", 10, 4, "key", "c", "space")
    desktop.until_title(window, "paused")
    desktop.do("key", "space")
    program.go_on()
    shows(desktop, window, (200, 320), WHITE)


def test_with_a_title_or_an_aspect_the_file_is_a_windows_picture_in_which_each_array_fills_its_pane(script, tmp_path):
    source = """
vkhip.imshow([put(np.ones((10, 1000, 3))), put(np.ones((90, 90, 3)))], title="t", name="pair")
vkhip.imshow(put(np.arange(2e6)), "gray", aspect="auto", name="row")
"""
    script(PUT + source).end()
    pair, row = (picture_in(tmp_path / f"vkhip-{name}.png")[:-50, :, 0] for name in ["pair", "row"])
    assert (pair[:, 644:] == 255).sum() == 120 * 120
    assert row.shape == (720, 1280) and np.abs(row - np.linspace(0, 255, 1280)).max() < 2


def test_the_bar_says_when_a_few_colours_are_clamped(script, tmp_path):
    source = """
for name, brightest, keywords in [("within", 1, {}), ("beyond", 1000, {}), ("asked", 1000, {"vmin": 0, "vmax": 1})]:
    photo = np.zeros((20, 20, 3), "f4")
    photo[0] = brightest
    vkhip.imshow(put(photo), title="t", name=name, **keywords)
"""
    script(PUT + source).end()
    within, beyond, asked = (picture_in(tmp_path / f"vkhip-{name}.png") for name in ["within", "beyond", "asked"])
    assert (beyond[:-50] == within[:-50]).all() and (asked == within).all()
    assert (beyond[-50:] != within[-50:]).any(2).sum() > 100
