"""The demo and `imshow` in Chromium, with real input."""

import contextlib
import io
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from urllib.parse import urlsplit

import numpy as np
import pytest
from conftest import TARGET, eventually, picture_in, without_a_display
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and chromedriver")
DEMO = os.environ.get("VKHIP_BIN", TARGET / "debug/vkhip")


class Browser(webdriver.Chrome):
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        for option in ["headless", "no-sandbox", "no-proxy-server", "disable-gpu", "disable-background-networking"]:
            options.add_argument(f"--{option}")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        super().__init__(options, webdriver.ChromeService(shutil.which("chromedriver")))

    def resize(self, width, height, density=1):
        metrics = {"width": width, "height": height, "deviceScaleFactor": density, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def shot(self):
        return picture_in(io.BytesIO(self.get_screenshot_as_png()))[..., :3].astype(int)

    def canvases(self):
        return self.execute_script("return [...document.querySelectorAll('canvas')].map(c => [c.width, c.height])")

    def says(self, words):
        eventually(words, lambda: words in self.find_element("tag name", "body").text)

    def pointer(self, *places, drag=False):
        actions = ActionBuilder(self, duration=60)
        actions.pointer_action.move_to_location(*places[0])
        if drag:
            actions.pointer_action.pointer_down()
            for place in places[1:]:
                actions.pointer_action.move_to_location(*place).pause(0.1)
            actions.pointer_action.pointer_up()
        actions.perform()

    def keys(self, keys):
        webdriver.ActionChains(self).send_keys(keys).perform()


class Tunnel:
    """Forwards a port of its own to the program's, as `ssh -L` does, until it is closed."""

    def __init__(self, to_port, port=0):
        self.listener = socket.create_server(("127.0.0.1", port))
        self.port = self.listener.getsockname()[1]
        self.sockets = [self.listener]
        threading.Thread(target=self.accept, args=[to_port], daemon=True).start()

    def accept(self, to_port):
        with contextlib.suppress(OSError):
            while True:
                ends = [self.listener.accept()[0], socket.create_connection(("127.0.0.1", to_port))]
                self.sockets += ends
                for way in (ends, ends[::-1]):
                    threading.Thread(target=self.forward, args=way, daemon=True).start()

    def forward(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def close(self):
        for each in self.sockets:
            with each, contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def browser(tmp_path):
    with Browser(tmp_path / "downloads") as browser:
        yield browser


@pytest.fixture
def demo(tmp_path):
    """Gives its address, what it has said so far, and the process."""
    environment = without_a_display()
    environment["VKHIP_LOG"] = "vkhip=warn,vkhip::window::overlay=trace"
    command = [DEMO, "--serve", "0", "--scene", "ripple", "--size", "64", "--set", "rain=0", "--validate"]
    with open(tmp_path / "log", "w") as log:
        process = subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
        )
    yield process.stdout.readline().split()[1], (tmp_path / "log").read_text, process
    process.kill()


def test_the_demo_is_stirred_and_set_and_outlives_a_reload(browser, demo, tmp_path):
    url, said, process = demo
    browser.resize(720, 600)
    browser.get(url[:-1] + "x")
    browser.says("with its token")
    assert "control" not in said(), "nothing is drawn while nobody watches"

    browser.get(url)
    eventually("a frame", lambda: browser.canvases() == [[720, 600]] and browser.title == "vkhip: ripple")
    scene = lambda: browser.shot()[200:450, 380:660]
    calm = scene()
    browser.pointer((450, 300), (500, 320), (550, 340), drag=True)
    eventually("ripples", lambda: (np.abs(scene() - calm) > 40).mean() > 0.005)

    browser.keys(" ")
    eventually("the pause", lambda: "paused" in browser.title)
    x, y = map(int, re.findall(r'control "rain" is at (\d+) (\d+)', said())[-1])
    before = browser.shot()[y - 8 : y + 8, :330]
    browser.pointer((x, y), (x + 10, y), drag=True)
    browser.pointer((700, 20))
    eventually("the slider", lambda: (np.abs(browser.shot()[y - 8 : y + 8, :330] - before).max(2) > 60).sum() > 100)

    browser.refresh()
    browser.resize(400, 300, 2)
    eventually("the new size", lambda: browser.canvases() == [[800, 600]] and "paused" in browser.title)
    browser.keys("s")
    file = tmp_path / "downloads/vkhip-ripple.png"
    eventually("the screenshot", lambda: file.exists() and file.stat().st_size)
    assert picture_in(file).shape == (600, 800, 3) and not list(tmp_path.glob("*.png"))

    browser.keys(webdriver.Keys.ESCAPE)
    assert process.wait(60) == 0
    browser.says("The program has ended")


def test_arrays_are_zoomed_and_read_and_the_program_hears_the_page(browser, script):
    source = """
vkhip.serve()
x = np.arange(64).reshape(8, 8) * 3
viewer = vkhip.Viewer("<img src=x>")
viewer.show(x, "gray", vmin=0, vmax=256)
while viewer.keys() != ["a"]:
    time.sleep(0.01)
print(*viewer.pointer[:2])
vkhip.imshow(x, name="second"); vkhip.wait()
"""
    program = script(source)
    browser.resize(640, 690)
    browser.get(program.process.stdout.readline().split()[1])
    eventually(
        "an exact picture",
        lambda: (browser.shot()[:640, :, 0] == np.kron(np.arange(64).reshape(8, 8) * 3, np.ones((80, 80)))).all(),
    )
    browser.pointer((250, 90))
    eventually("the value", lambda: browser.title == "<img src=x> — [1, 3] = 33")
    webdriver.ActionChains(browser).scroll_from_origin(ScrollOrigin.from_viewport(250, 90), 0, -700).perform()
    eventually("the zoom", lambda: len(np.unique(browser.shot()[100, :, 0])) <= 4)
    browser.pointer((400, 100))
    browser.keys("a")
    assert program.process.stdout.readline().startswith("on another") and program.process.stdout.readline() == "3 1\n"

    eventually("both windows", lambda: browser.canvases() == [[318, 666]] * 2)
    browser.says("<img src=x>")
    assert not browser.find_elements("tag name", "img")
    browser.keys("q")
    eventually("one window", lambda: browser.canvases() == [[640, 690]])
    browser.pointer((10, 10), (11, 11), drag=True)
    browser.keys("q")
    assert program.end() == ("", "")


def test_the_page_outlives_a_broken_tunnel_and_shows_what_came_meanwhile(browser, script):
    source = """
vkhip.serve()
for value in (50, 200):
    vkhip.imshow(np.full((8, 8), value), "gray", vmin=0, vmax=256)
    input()
"""
    program = script(source)
    url = program.process.stdout.readline().split()[1]
    port = urlsplit(url).port
    browser.resize(400, 400)
    shows = lambda value: eventually(f"the value {value}", lambda: (browser.shot()[150, 200] == value).all())

    with contextlib.closing(Tunnel(port)) as first:
        browser.get(url.replace(f":{port}/", f":{first.port}/"))
        shows(50)
    browser.says("cannot be reached")

    program.go_on()
    with contextlib.closing(Tunnel(port, first.port)):
        shows(200)
        assert browser.canvases() == [[400, 400]]
        assert "cannot be reached" not in browser.find_element("tag name", "body").text


TABLE = """
vkhip.serve(int(input() or 0))
vkhip.imshow(np.arange(100).reshape(10, 10), name="table", aspect="auto"); input()
vkhip.imshow(np.eye(2), name="second"); vkhip.wait()
"""


def serving(script, port=0):
    program = script(TABLE)
    print(port, file=program.process.stdin, flush=True)
    return program, program.process.stdout.readline().split()[1]


def test_a_page_that_has_been_idle_can_be_reloaded(browser, script):
    url = serving(script)[1]
    browser.get(url)
    eventually("the window", lambda: browser.title == "table")
    # A browser opens a spare connection when it likes. This one is certain, and outlasts the limit on a request.
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), 20) as spare:
        assert spare.recv(100) == b""
    time.sleep(2)
    browser.refresh()
    eventually("the window again", lambda: browser.title == "table")


def test_the_pointer_is_at_its_element_when_another_page_sets_the_size(browser, script, tmp_path):
    url = serving(script)[1]
    browser.resize(500, 550)
    browser.get(url)
    eventually("a frame", lambda: browser.canvases() == [[500, 550]])
    browser.pointer((375, 125))
    eventually("the value", lambda: "[2, 7] = 27" in browser.title)
    with Browser(tmp_path) as other:
        other.resize(700, 550, 2)
        other.get(url)
        eventually("the other's size", lambda: browser.canvases() == [[1400, 1100]])
        eventually("the same value", lambda: "[2, 7] = 27" in browser.title)
        browser.pointer((425, 325))
        eventually("the next value", lambda: "[6, 8] = 68" in browser.title)


def test_after_a_restart_the_old_page_leaves_the_full_screen_and_asks_for_the_new_address(browser, script):
    program, url = serving(script)
    browser.get(url)
    eventually("the window", lambda: browser.title == "table")
    request = {"expression": "document.querySelector('canvas').requestFullscreen()", "userGesture": True}
    browser.execute_cdp_cmd("Runtime.evaluate", request | {"awaitPromise": True})
    program.process.kill()
    program.process.wait()
    eventually("the notice to be seen", lambda: not browser.execute_script("return document.fullscreenElement"))
    new_url = serving(script, urlsplit(url).port)[1]
    browser.says("Open the new address")
    browser.get(new_url)
    eventually("the new window", lambda: browser.title == "table")


def test_a_new_window_does_not_take_the_keys_and_a_closed_one_passes_them_on(browser, script):
    program, url = serving(script)
    browser.resize(800, 500)
    browser.get(url)
    eventually("the window", lambda: browser.title == "table")
    browser.pointer((100, 100))
    program.go_on()
    eventually("both windows", lambda: len(browser.canvases()) == 2)
    browser.keys("q")
    eventually("the first to close", lambda: browser.title.startswith("second") and len(browser.canvases()) == 1)
    browser.keys("q")
    program.end()


def test_a_sign_that_is_typed_with_option_arrives_and_a_dead_key_closes_nothing(browser, script):
    source = """
vkhip.serve()
viewer, keys = vkhip.Viewer(), []
viewer.show(np.eye(2))
while "z" not in keys and viewer.is_open:
    keys += viewer.keys(); time.sleep(0.01)
print(*keys)
"""
    program = script(source, PYTHONIOENCODING="utf-8")
    browser.get(program.process.stdout.readline().split()[1])
    eventually("the window", lambda: browser.title == "imshow")
    alt = 1
    for key, code, held in [("Dead", "KeyQ", 0), ("@", "KeyL", alt), ("«", "KeyQ", alt), ("z", "KeyZ", 0)]:
        event = {"type": "rawKeyDown", "key": key, "code": code, "modifiers": held}
        browser.execute_cdp_cmd("Input.dispatchKeyEvent", event)
    assert program.end()[0].endswith("@ « z\n")
