"""Running vkhip from the other scripts of this folder."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class Vkhip:
    program: str
    backend: str
    precision: str

    def run(self, arguments: list[str]) -> str:
        command = [self.program, "--backend", self.backend, "--precision", self.precision, *arguments]
        ended = subprocess.run(command, capture_output=True, text=True, check=False)
        if ended.returncode != 0:
            raise SystemExit(ended.stderr)
        return ended.stdout

    def dump(self, scene: str, start: NDArray[Any], settings: str, frames: int = 10) -> NDArray[Any]:
        """The main field, some frames after `start`. `settings` are --set pairs, split at spaces."""
        with tempfile.TemporaryDirectory() as folder:
            field, picture = Path(folder, "field.npy"), Path(folder, "picture.png")
            np.save(field, start)
            files = [f"--load={field}", f"--dump={field}", f"--out={picture}", "--resolution=8x8"]
            pairs = [f"--set={pair}" for pair in settings.split()]
            self.run(["render", f"--scene={scene}", f"--frames={frames}", *files, *pairs])
            return np.array(np.load(field))

    def step_times(self, scene: str, size: int) -> str:
        rows = json.loads(self.run(["bench", "--json", f"--scene={scene}", f"--size={size}"]))["results"]
        # The peers carry no ink, so the row of the plumes is left out.
        rows = [row for row in rows if row.get("flow") != "plumes"]
        if not rows:
            raise RuntimeError(f"vkhip bench timed no step of {scene}")
        return ", ".join(f"{row['step_us']['median']:.1f} µs{' loaded' if row['loaded'] else ''}" for row in rows)
