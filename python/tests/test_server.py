"""Who can reach the server, and what a bad client can do to the program. All of it is on loopback."""

import http.client
import io
import os
import socket
import struct
from urllib.parse import urlsplit

import numpy as np
import pytest
from conftest import eventually, picture_in
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

NOISE = """
vkhip.serve()
import select
while not select.select([sys.stdin], [], [], 0.005)[0]:
    vkhip.imshow(np.random.rand(200, 300), name="noise")
input(); vkhip.imshow(np.full((2, 3, 3), 77, "u1"), name="noise"); input()
"""


class Served:
    def __init__(self, program):
        self.program, self.url = program, urlsplit(program.process.stdout.readline().split()[1])
        self.ssh = program.process.stdout.readline()

    def get(self, target, **headers):
        connection = http.client.HTTPConnection(self.url.netloc, timeout=20)
        connection.request("GET", target, headers=headers)
        return connection.getresponse()

    def page(self, query=None, **keywords):
        address = f"ws://{self.url.netloc}/socket?{query or self.url.query}"
        return connect(address, max_size=None, proxy=None, **keywords)

    def end(self):
        self.program.go_on()
        self.program.go_on()
        assert self.program.end() == ("", "")


def watch(page):
    window = page.recv(60).split()[0]
    page.send(f"{window} size 300 250 1")
    return window


def next_frame(page, seconds=60):
    while not isinstance(message := page.recv(seconds), bytes):
        pass
    return message


@pytest.fixture
def served(script):
    return Served(script(NOISE))


def test_only_our_own_page_with_the_token_gets_in(served):
    port, query = served.url.port, served.url.query
    assert served.url.hostname == "127.0.0.1" and f"ssh -L {port}:127.0.0.1:{port} " in served.ssh
    with open("/proc/net/tcp") as table:
        assert [line.split()[1] for line in table if f":{port:04X} 00000000:0000 0A" in line] == [
            f"0100007F:{port:04X}"
        ]
    page = served.get(f"/?{query}", Host="localhost:9")
    assert (
        page.status == 200
        and b"http" not in page.read()
        and "frame-ancestors 'none'" in page.headers["content-security-policy"]
    )

    for target in ["/", "/?token=", f"/?{query}0", f"/?{query[:-1]}", "/socket", "/../script.py"]:
        assert served.get(target).status == 403
    assert served.get(f"/../script.py?{query}").status == 404
    assert served.get(f"/?{query}", Host=f"example.test:{port}").status == 403
    others = ["http://example.test", "null", f"http://127.0.0.1:{port + 1}"]
    for keywords in [{"query": "token=0"}, *({"origin": origin} for origin in others)]:
        with pytest.raises(InvalidStatus, match="403"), served.page(**keywords):
            pass
    served.end()


def test_a_bad_message_ends_only_its_own_connection_and_a_stalled_page_is_sent_two_frames(served):
    with served.page() as stalled, served.page() as good:
        watch(stalled)
        window = watch(good)
        for message in [
            "",
            "1 size 5000 10 1",
            "1 move nan 0",
            "1 drop script.py",
            b"\0",
            "1 key false A " + "a" * 300,
        ]:
            with served.page() as bad, pytest.raises(ConnectionClosed):
                bad.send(message)
                next_frame(bad)
        for _ in range(10):
            assert next_frame(good).startswith(b"\xff\xd8")
            good.send(f"{window} shown")
        next_frame(stalled), next_frame(stalled)
        with pytest.raises(TimeoutError):
            next_frame(stalled, 0.5)

        served.program.go_on()
        while not (frame := next_frame(good)).startswith(b"\x89PNG") or picture_in(io.BytesIO(frame))[0, 0, 0] != 77:
            good.send(f"{window} shown")
        assert np.all(picture_in(io.BytesIO(frame))[:200] == 77)
    served.program.go_on()
    assert served.program.end() == ("", "")


def test_an_escaped_address_gets_in_and_a_close_is_answered(served):
    assert served.get("/?" + served.url.query.replace("=", "%3D")).status == 200
    with served.page() as page:
        watch(page)
    assert page.protocol.close_rcvd.code == 1000
    served.end()


def test_past_a_limit_it_refuses_at_once(served):
    address = (served.url.hostname, served.url.port)
    silent = [socket.create_connection(address, 20) for _ in range(33)]
    assert silent[0].recv(100) == b"" and served.get(f"/?{served.url.query}").status == 200
    with socket.create_connection(address, 20) as endless:
        endless.sendall((b"GET / HTTP/1.1\r\nA: ").ljust(32 << 10, b"a"))
        assert endless.recv(100).startswith(b"HTTP/1.1 400")

    pages = [served.page().__enter__() for _ in range(16)]
    with pytest.raises(InvalidStatus, match="503"), served.page():
        pass
    # This one is reset, as by a tab that has crashed.
    pages[0].socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    for page in pages:
        page.close()
    served.end()


def test_a_recording_goes_on_when_the_page_that_paused_it_has_gone(script, tmp_path):
    source = NOISE.replace('vkhip.imshow(np.random.rand(200, 300), name="noise")', "viewer.show(np.eye(3))")
    served = Served(
        script(source.replace("import select", "import select; viewer = vkhip.Viewer(record='a.y4m', size=(99, 99))"))
    )
    with served.page() as page:
        window = watch(page)
        page.send(f"{window} key false Space  ")
        while "paused" not in str(page.recv(60)):
            page.send(f"{window} shown")
    size = (tmp_path / "a.y4m").stat().st_size
    eventually("more frames", lambda: (tmp_path / "a.y4m").stat().st_size > size + 1e6)
    served.end()


def test_a_port_in_use_is_an_error_and_a_forked_child_does_not_keep_one(script):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert (
            f"OSError: cannot listen on port {port}: Address already in use" in script(f"vkhip.serve({port})").end(1)[1]
        )
    source = f"""
import os, warnings; warnings.simplefilter("ignore")
assert vkhip.serve({port}) == vkhip.serve()
if child := os.fork():
    print(child)
else:
    os.close(1); os.close(2); time.sleep(100)
"""
    child = int(script(source).end()[0].split()[-1])
    try:
        socket.create_server(("127.0.0.1", port)).close()
    finally:
        os.kill(child, 9)
