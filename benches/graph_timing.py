"""Timing PyTorch in a CUDA graph."""

import statistics
from collections.abc import Callable

import torch
from torch import Tensor


def microseconds(step: Callable[[], Tensor], steps_in_a_graph: int, steps: int = 200) -> float:
    """The median of five runs of that many `steps`."""
    for _ in range(3):
        step()
    graph, times = torch.cuda.CUDAGraph(), []
    with torch.cuda.graph(graph):
        for _ in range(steps_in_a_graph):
            step()
    for _ in range(6):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        for _ in range(steps // steps_in_a_graph):
            graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) * 1000 / steps)
    return float(statistics.median(times[1:]))
