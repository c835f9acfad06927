"""Ordering, captures and memory, with the real frameworks."""

import pytest
from conftest import needs_gpu, picture_in

import vkhip

pytestmark = needs_gpu

# Each has `late(level)`, an array that is still being made, and `spoil(x)`, which overwrites or frees it.
FRAMEWORKS = {
    "torch": """
import torch
def late(level):
    x = torch.zeros(64, 64, 3, dtype=torch.uint8, device="cuda"); torch.cuda._sleep(600_000_000); return x.fill_(level)
spoil, on_a_stream, is_busy = lambda x: x.fill_(1), lambda: torch.cuda.stream(torch.cuda.Stream()), lambda: not torch.cuda.current_stream().query()
""",
    "cupy": """
import cupy
spin = cupy.RawKernel('extern "C" __global__ void spin() { long long end = clock64() + 600000000; while (clock64() < end) {} }', "spin")
def late(level):
    x = cupy.zeros((64, 64, 3), "u1"); spin((1,), (1,), ()); x.fill(level); return x
spoil, on_a_stream, is_busy = lambda x: x.fill(1), lambda: cupy.cuda.Stream(non_blocking=True), lambda: not cupy.cuda.get_current_stream().done
""",
    "interface": """
import cupy
spin = cupy.RawKernel('extern "C" __global__ void spin() { long long end = clock64() + 600000000; while (clock64() < end) {} }', "spin")
class Bare:
    def __init__(self, x):
        self.x, self.__cuda_array_interface__ = x, x.__cuda_array_interface__
def late(level):
    x = cupy.zeros((64, 64, 3), "u1"); spin((1,), (1,), ()); x.fill(level); return Bare(x)
spoil, on_a_stream, is_busy = lambda x: x.x.fill(1), lambda: cupy.cuda.Stream(non_blocking=True), lambda: not cupy.cuda.get_current_stream().done
""",
    "jax": """
import contextlib, jax, jax.numpy as jnp
@jax.jit
def late(level):
    a = jax.lax.fori_loop(0, 100, lambda _, a: jnp.tanh(a @ a), jnp.full((4096, 4096), level / 9.0))
    return jnp.broadcast_to((a[:64, :64, None] > 0) * level, (64, 64, 3)).astype("u1")
spoil, on_a_stream, is_busy = lambda x: x.delete(), contextlib.nullcontext, lambda: True
""",
}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_picture_is_the_array_at_the_call_and_the_caller_does_not_wait(script, tmp_path, framework):
    source = """
def show(name, level):
    for warming_up in range(3):
        x = late(5); vkhip.imshow(x, name=name); spoil(x); vkhip.wait()
    x = late(level); vkhip.imshow(x, name=name)
    assert is_busy(), "the caller waited"
    spoil(x); del x; late(2)
show("default", 70)
with on_a_stream():
    show("side", 90)
"""
    script(FRAMEWORKS[framework] + source).end()
    assert (picture_in(tmp_path / "vkhip-default.png") == 70).all() and (
        picture_in(tmp_path / "vkhip-side.png") == 90
    ).all()


def test_torchs_own_kinds_of_tensor_and_a_given_stream():
    import torch

    x = torch.linspace(-1, 1, 64, device="cuda").reshape(8, 8).bfloat16().float()
    wanted = vkhip.render(x.cpu().numpy())
    variants = [
        x.bfloat16(),
        x.clone().requires_grad_() * 1,
        x.cpu().bfloat16(),
        x.cpu().pin_memory(),
        torch._neg_view(-x),
    ]
    assert all((vkhip.render(variant) == wanted).all() for variant in variants)
    assert (vkhip.render(x[:1].expand(8, 8)) == vkhip.render(x[:1])).all()
    for stream in [torch.cuda.Stream(), torch.cuda.Stream().cuda_stream]:
        y = torch.zeros_like(x)
        torch.cuda._sleep(200_000_000)
        assert (vkhip.render(y.copy_(x), stream=stream) == wanted).all()


def test_a_capture_is_refused_and_an_open_window_does_not_spoil_one(script, desktop):
    source = """
import torch
x = torch.zeros(512, 512, device="cuda")
for attempt in range(20):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x += 1
        try:
            vkhip.imshow(x)
        except ValueError as error:
            print(error)
        time.sleep(0.03)
    graph.replay()
    vkhip.imshow(x)
assert x.mean() == 20
"""
    assert script(source, DISPLAY=desktop.display).end()[0].count("being captured") == 20


def test_memory_is_flat_over_100_000_calls_with_changing_shapes(script, desktop):
    source = """
import random, resource, torch
def calls(count):
    for _ in range(count):
        kind = random.choice([torch.float32, torch.bfloat16, torch.uint8])
        vkhip.imshow(torch.ones(random.choice([1, 3]), random.randint(5, 700), random.randint(5, 700), dtype=kind, device="cuda"))
    torch.cuda.synchronize(); time.sleep(0.2); torch.cuda.empty_cache()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, -torch.cuda.mem_get_info()[0] / 2**20
before = calls(5000)
print(*(after - before for after, before in zip(calls(100_000), before)), torch.cuda.memory_allocated())
"""
    host, device, held = map(float, script(source, DISPLAY=desktop.display).end()[0].split())
    print(f"the host's memory grew by {host} MiB, and the device's by {device}")
    assert host < 8 and device < 8 and held == 0


LOOPS = {
    "torch": """
import torch
x, a, side = torch.zeros(4096, 4096, device="cuda"), torch.rand(8192, 8192, device="cuda"), torch.cuda.Stream()
slow, finish, peak = lambda: a @ a, torch.cuda.synchronize, torch.cuda.max_memory_reserved
""",
    "cupy": """
import cupy
x, a, side = cupy.zeros((4096, 4096), "f4"), cupy.ones((8192, 8192), "f4"), cupy.cuda.Stream(non_blocking=True)
slow, finish, peak = lambda: a @ a, cupy.cuda.runtime.deviceSynchronize, cupy.get_default_memory_pool().total_bytes
""",
}


@pytest.mark.parametrize("stream", ["None", "side"])
@pytest.mark.parametrize("framework", LOOPS)
def test_a_host_that_runs_far_ahead_costs_a_few_arrays_and_does_not_wait(script, tmp_path, framework, stream):
    source = f"""
def loop(rounds, show):
    global x
    start = time.monotonic()
    for _ in range(rounds):
        slow(); x = x + 1; show(x)
    queued = time.monotonic(); finish()
    return peak() / 2**26, (queued - start) / (time.monotonic() - start)
show = lambda x: vkhip.imshow(x, "gray", vmin=0, vmax=256, stream={stream})
without, _ = loop(5, id); loop(5, show)
with_us, queueing = loop(150, show)
print(with_us - without, queueing)
"""
    arrays, share_of_the_time = map(float, script(LOOPS[framework] + source).end()[0].split())
    print(f"{arrays} more arrays, and the host was done after {share_of_the_time:.0%} of the time")
    assert arrays <= 3 and share_of_the_time < 0.5
    assert (picture_in(tmp_path / "vkhip-imshow.png") == 160).all()
