"""What watching a 4K tensor costs a PyTorch training loop, by vkhip and by the usual ways. It needs a GPU and a display."""

import statistics
import time
from collections.abc import Callable

import torch
import vkhip

SECONDS = 2.0
RUNS = 3
WIDTH = 4096

network = torch.nn.Sequential(*(torch.nn.Linear(WIDTH, WIDTH) for _ in range(4))).cuda().bfloat16()
optimiser = torch.optim.SGD(network.parameters(), 1e-4)
batch = torch.randn(WIDTH, WIDTH, device="cuda", dtype=torch.bfloat16)
picture = torch.rand(3, 2160, 3840, device="cuda")
pinned = torch.empty(2160, 3840, 3, dtype=torch.uint8).pin_memory()


def steps_a_second(watch: Callable[[], object], interval: float) -> float:
    """Like most loops, it runs ahead of the GPU, but not far: it waits for the step before last."""
    torch.cuda.synchronize()
    start = due = time.perf_counter()
    steps, events = 0, [torch.cuda.Event() for _ in range(2)]
    while (now := time.perf_counter()) < start + SECONDS:
        events[steps % 2].synchronize()
        optimiser.zero_grad()
        network(batch).square().mean().backward()
        optimiser.step()
        events[steps % 2].record()
        steps += 1
        if now >= due:
            due += interval
            watch()
    torch.cuda.synchronize()
    return steps / (time.perf_counter() - start)


def as_bytes() -> torch.Tensor:
    return (picture.clamp(0, 1) * 255).to(torch.uint8).permute(1, 2, 0).contiguous()


def microseconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(2000):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


def report(name: str, watch: Callable[[], object], interval: float) -> None:
    # Each run is beside one with no watching, since the GPU's clock drifts.
    runs = [(steps_a_second(lambda: None, 0), steps_a_second(watch, interval)) for _ in range(RUNS)]
    losses = sorted(100 * (1 - watched / alone) for alone, watched in runs)
    print(f"{name:36} loses {losses[RUNS // 2]:.1f}% ({losses[0]:.1f}–{losses[-1]:.1f}) of {runs[0][0]:.0f} steps/s")


def main() -> None:
    with vkhip.Viewer("watching", size=(1920, 1080)) as viewer:
        ways: dict[str, tuple[Callable[[], object], float]] = {
            "x.cpu()": (picture.cpu, 1 / 60),
            "to bytes, then .cpu()": (lambda: as_bytes().cpu(), 1 / 60),
            "to bytes, then into pinned memory": (lambda: pinned.copy_(as_bytes(), non_blocking=True), 1 / 60),
            "vkhip": (lambda: viewer.show(picture), 1 / 60),
            "vkhip, one channel with its range": (lambda: viewer.show(picture[0]), 1 / 60),
            "vkhip at every step": (lambda: viewer.show(picture), 0),
        }
        for _ in range(3):
            viewer.show(picture)
            steps_a_second(lambda: None, 0)
        for name, (watch, interval) in ways.items():
            report(name, watch, interval)
        call, export = microseconds(lambda: viewer.show(picture)), microseconds(lambda: picture.__dlpack__(stream=-1))
        print(f"a call takes {call:.1f} µs of the host's time, of which __dlpack__ is {export:.1f}")
    # What is left with a tiny window is the copy at the call. The difference is painting, and presenting by copy.
    with vkhip.Viewer("watching", size=(160, 90)) as small:
        small.show(picture)
        report("vkhip in a window of 160 × 90", lambda: small.show(picture), 1 / 60)


main()
