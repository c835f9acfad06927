"""Times the ripple step in NumPy beside vkhip's on the CPU, after checking that both give the same numbers.

python3 benches/numpy_peer.py [--vkhip PATH] [--size N]
"""

import argparse
import statistics
import timeit

import numpy as np

from vkhip_runner import Vkhip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vkhip", default="target/release/vkhip", help="the program to compare with")
    parser.add_argument("--size", type=int, default=256)
    arguments = parser.parse_args()
    vkhip, size = Vkhip(arguments.vkhip, "cpu", "f32"), arguments.size
    # First, since NumPy's threads spin for a while after each product.
    print(f"ripple {size}: vkhip {vkhip.step_times('ripple', size)}")

    x, k = (np.arange(size) + 0.5) / size, np.pi * np.arange(size)
    hump = np.exp(-((x - 0.48) ** 2 + (x[:, None] - 0.53) ** 2) / (2 * 0.012**2))
    cosines = np.cos(x[:, None] * k)
    bases = np.concatenate([cosines, -np.sin(x[:, None] * k) * k / (np.pi * size)]).astype(np.float32)
    analysis, length = cosines * np.where(k > 0, 2, 1) / size, np.hypot(k[:, None], k)
    omega = np.sqrt((9.81 + 7.3e-5 * length**2) * length * np.tanh(0.3 * length))
    turn = np.exp((-1j * omega - 4e-5 * length**2) / 240).astype(np.complex64)
    state = (analysis.T @ hump @ analysis).astype(np.complex64)
    halfway, along_x, slope_y = (np.empty(shape, np.float32) for shape in (bases.shape, bases.T.shape, hump.shape))

    def step() -> None:
        np.multiply(state, turn, out=state)
        np.matmul(bases, np.ascontiguousarray(state.real), out=halfway)
        np.matmul(halfway[:size], bases.T, out=along_x)
        np.matmul(halfway[size:], bases[:size].T, out=slope_y)

    for _ in range(10):
        step()
    expected = vkhip.dump("ripple", hump, "rain=0")
    error = np.abs(along_x[:, :size] - expected).max() / np.abs(expected).max()
    if not error < 1e-5:
        raise SystemExit(f"NumPy is {error:.1e} from vkhip's numbers")
    # Left to decay, the state would sink into subnormal numbers and be timed unfairly.
    turn /= np.abs(turn).clip(1e-30)
    seconds = statistics.median(timeit.repeat(step, number=20, repeat=5)) / 20
    print(f"  NumPy, all modes: {1e6 * seconds:.1f} µs, {error:.1e} from vkhip's numbers")


if __name__ == "__main__":
    main()
