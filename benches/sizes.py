"""Plots how each flat scene's step and memory grow with its size.

for size in 256 512 1024 2048 4096 8192; do
    vkhip bench --json --only scenes --precision f16 --size $size > $size.json
done
python3 benches/sizes.py [0-9]*.json
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--out", default="assets/sizes.png")
    arguments = parser.parse_args()
    reports = [json.loads(path.read_text()) for path in arguments.reports]
    lines = defaultdict(list)
    for row in (
        row for report in reports for row in report["results"] if "step_us" in row and row["scene"] != "vortex"
    ):
        name = row["scene"] + (", loaded" if row["loaded"] else "")
        lines[name].append((row["size"], row["step_us"]["median"], row.get("used_mib", row["arrays_mib"])))

    sizes = sorted({point[0] for points in lines.values() for point in points})
    figure, both = plt.subplots(1, 2, figsize=(8.4, 3.4), layout="constrained")
    for column, (axes, label) in enumerate(zip(both, ["step, µs", "device memory, MiB"], strict=True), 1):
        for name, points in lines.items():
            columns = list(zip(*sorted(points), strict=True))
            axes.loglog(columns[0], columns[column], "o-", markersize=3.5, label=name)
        axes.set_xticks(sizes, [str(size) for size in sizes])
        axes.set_xticks([], minor=True)
        axes.set(xlabel="size", ylabel=label)
        axes.grid(alpha=0.3)
    both[0].legend(frameon=False)
    figure.suptitle(reports[0]["device"]["name"])
    plt.savefig(arguments.out, dpi=110)


if __name__ == "__main__":
    main()
