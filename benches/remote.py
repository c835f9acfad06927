"""How the demo feels through `--serve`: its frames a second, and the time from a key to the picture that shows it.

    python remote.py target/release/vkhip [ITS OPTIONS]

The client does what the page does, with Pillow's decoder. It runs directly, and then through a relay that slows the link.
"""

import io
import queue
import random
import socket
import statistics
import subprocess
import sys
import threading
import time
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from websockets.sync.client import ClientConnection, connect

SECONDS = 5
PRESSES = 20
# Bits a second, and the round trip in seconds.
SLOW_LINK = 20e6, 0.05


def relay(source: socket.socket, target: socket.socket, bits_a_second: float, delay: float) -> None:
    """Passes each piece on once it has had its turn on the wire, and its time in flight."""
    pieces: queue.Queue[tuple[float, bytes]] = queue.Queue()

    def deliver() -> None:
        while True:
            due, piece = pieces.get()
            time.sleep(max(0, due - time.perf_counter()))
            target.sendall(piece)

    threading.Thread(target=deliver, daemon=True).start()
    free = 0.0
    while piece := source.recv(8192):
        free = max(free, time.perf_counter()) + 8 * len(piece) / bits_a_second
        pieces.put((free + delay, piece))


def slowed(far: socket.socket) -> socket.socket:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        near = socket.create_connection(listener.getsockname())
        middle, _ = listener.accept()
    for source, target in [(middle, far), (far, middle)]:
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        threading.Thread(target=relay, args=(source, target, SLOW_LINK[0], SLOW_LINK[1] / 2), daemon=True).start()
    return near


class Page:
    def __init__(self, connection: ClientConnection) -> None:
        self.connection, self.window = connection, str(connection.recv()).split()[0]
        self.bytes = 0
        self.say("size 1280 800 1")

    def say(self, words: str) -> None:
        self.connection.send(f"{self.window} {words}")

    def next_frame(self) -> bool:
        """Says whether it has the overlay, which has white text at its top left."""
        while not isinstance(message := self.connection.recv(), bytes):
            pass
        picture = Image.open(io.BytesIO(message))
        corner = np.asarray(picture.crop((10, 10, 200, 40)).convert("L"))
        self.say("shown")
        self.bytes += len(message)
        return bool(np.abs(np.diff(corner.astype(int))).max() > 90)


def measure(name: str, page: Page) -> None:
    for _ in range(60):
        has_overlay = page.next_frame()
    page.bytes, frames, start = 0, 0, time.perf_counter()
    while time.perf_counter() < start + SECONDS:
        page.next_frame()
        frames += 1
    rate, size = frames / (time.perf_counter() - start), page.bytes / frames

    pressed: list[float] = []
    delays = []

    def press() -> None:
        pressed.append(time.perf_counter())
        page.say("key false KeyH h")

    for _ in range(PRESSES):
        # H hides the overlay or shows it. A user presses at any moment between two frames.
        threading.Timer(random.uniform(0.1, 0.3), press).start()
        while page.next_frame() == has_overlay:
            pass
        delays.append(1e3 * (time.perf_counter() - pressed.pop()))
        has_overlay = not has_overlay
    print(
        f"{name:6} {rate:.1f} frames a second, of {size / 1e3:.0f} kB;",
        f"from a key to its picture {statistics.median(delays):.0f} ms, and at most {max(delays):.0f}",
    )


def main() -> None:
    with subprocess.Popen([*sys.argv[1:], "--serve", "0"], stdout=subprocess.PIPE, text=True) as demo:
        try:
            assert demo.stdout
            url = urlsplit(demo.stdout.readline().split()[1])
            for name in ["local", "slowed"]:
                link = socket.create_connection(("127.0.0.1", url.port or 0))
                link = slowed(link) if name == "slowed" else link
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                with connect(f"ws://{url.netloc}/socket?{url.query}", sock=link, max_size=None) as connection:
                    measure(name, Page(connection))
        finally:
            demo.kill()


main()
