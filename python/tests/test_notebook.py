"""A notebook in a real kernel, with no display and no Vulkan driver."""

import base64
import io

import nbformat
from conftest import ON_GPU, picture_in
from jupyter_client.manager import run_kernel
from nbclient import NotebookClient

CELLS = [
    "import time, numpy as np, vkhip\n" + ("from cupy import asarray as put" if ON_GPU else "put = np.asarray"),
    """
for level in range(200):
    vkhip.imshow(put(np.full((14, 14, 3), level, "u1")), title=f"step {level}")
    time.sleep(0.01)
""",
    'vkhip.imshow(put(np.random.default_rng(0).random((4096, 4096), "f4")))',
    'with vkhip.Viewer("other") as viewer: viewer.show(put(np.ones((2, 8, 3))))',
]


class Client(NotebookClient):
    updates = 0

    def process_message(self, message, *arguments):
        self.updates += "image/jpeg" in message["content"].get("data", {})
        return super().process_message(message, *arguments)


def test_each_cell_has_its_picture_which_changes_while_it_runs_and_ends_on_the_last_array(tmp_path, monkeypatch):
    monkeypatch.setenv("VK_DRIVER_FILES", "/none")
    monkeypatch.delenv("DISPLAY", raising=False)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    client = Client(notebook, timeout=100, resources={"metadata": {"path": tmp_path}})
    client.execute()

    assert [len(cell.outputs) for cell in notebook.cells] == [0, 1, 1, 1] and client.updates >= 3
    small, large, other = (
        picture_in(io.BytesIO(base64.b64decode(cell.outputs[0].data["image/png"]))) for cell in notebook.cells[1:]
    )
    assert small.shape == (14 * 42 + 50, 640, 3) and (small[:-50, 26:-26] == 199).all() and small[-50:].max() > 200
    assert large.shape == (650, 640, 3) and (other[:-50] == 255).all()
    assert len(nbformat.writes(notebook)) < 1.5e6 and not list(tmp_path.iterdir())


LOOP = """
from IPython.display import clear_output
for level in range(30):
    clear_output(wait=True)
    print(level)
    vkhip.imshow(put(np.full((14, 14, 3), level, "u1")))
"""


def level_in(data):
    return picture_in(io.BytesIO(base64.b64decode(data["image/png"])))[99, 99, 0]


def test_a_loop_that_clears_its_output_ends_on_the_last_picture(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in [CELLS[0], LOOP]])
    NotebookClient(notebook, timeout=100, resources={"metadata": {"path": tmp_path}}).execute()
    text, picture = notebook.cells[1].outputs
    assert text.text == "29\n" and level_in(picture.data) == 29


def test_a_console_that_ignores_updates_gets_the_last_picture(tmp_path):
    messages = []
    with run_kernel(cwd=tmp_path) as console:
        console.execute_interactive(CELLS[0] + CELLS[1], output_hook=messages.append, allow_stdin=True, timeout=100)
    shown = [message["content"]["data"] for message in messages if message["msg_type"] == "display_data"]
    assert shown[:-1] == [{"text/plain": ""}] and level_in(shown[-1]) == 199
