"""Runs the lid-driven cavity at Re 1000, and plots its centrelines against Botella and Peyret's table.

python3 benches/cavity.py [--vkhip PATH] [--field DUMP.npy] [--out FILE.png]
"""

import argparse
import csv
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from vkhip_runner import Vkhip

SETTINGS = "lid=1 drag=0 stir=0 clamp=0 viscosity=0.001 dt=1/511 steps=511"
TABLE = Path(__file__).parent.parent / "assets/data/botella1998.csv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vkhip", default="target/release/vkhip")
    parser.add_argument("--field", help="a dump of that run, in place of running it")
    parser.add_argument("--out", default="assets/cavity.png")
    arguments = parser.parse_args()
    vkhip = Vkhip(arguments.vkhip, "auto", "f16")
    psi = np.load(arguments.field) if arguments.field else vkhip.dump("fluid", np.zeros((512, 512)), SETTINGS, 60)

    # The side is even, so each centreline runs between two rows of nodes.
    along, middle = np.linspace(0, 1, len(psi)), slice(len(psi) // 2 - 1, len(psi) // 2 + 1)
    lines = {"u": np.gradient(psi[:, middle].mean(1), along), "v": -np.gradient(psi[middle].mean(0), along)}
    rows = list(csv.DictReader(line for line in TABLE.read_text().splitlines() if not line.startswith("#")))
    _, axes = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    for (name, line), position, label in zip(lines.items(), "yx", ["u at x = ½", "v at y = ½"], strict=True):
        at, values = np.array(
            [[float(row[position]), float(row["value"])] for row in rows if row["quantity"] == name]
        ).T
        print(f"{name} is within {np.abs(np.interp(at, along, line) - values).max():.4f}")
        axes.plot(along[1:-1], line[1:-1], label=f"vkhip, {label}")
        axes.plot(at, values, "ko", markersize=3.5, label="Botella and Peyret (1998)" if name == "v" else None)
    print(f"the least ψ is {psi.min():.5f}")
    axes.set(xlabel="position along the centreline", ylabel="velocity", title=f"The cavity at Re 1000, size {len(psi)}")
    axes.legend(frameon=False)
    axes.grid(alpha=0.3)
    plt.savefig(arguments.out, dpi=110)


if __name__ == "__main__":
    main()
