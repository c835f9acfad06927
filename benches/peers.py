"""Times each scene's step in PyTorch beside vkhip's, after checking that both give the same numbers.

    python3 benches/peers.py [--vkhip PATH] [--only flat|vortex]

It needs PyTorch 2.8 or later and an NVIDIA GPU. Each peer runs as written and under torch.compile, with a CUDA
graph for each step, as vkhip has.
"""

import argparse
import math
from collections.abc import Callable
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

import vortex_peers
from graph_timing import microseconds
from vkhip_runner import Vkhip

SHORT = torch.float16


class Peer(Protocol):
    def step(self) -> Tensor:
        """Advances the state in place, and gives the main field or a multiple of it."""


def wide_mm(a: Tensor, b: Tensor) -> Tensor:
    """Short inputs and an f32 result."""
    return torch.mm(a, b, out_dtype=torch.float32)


def indices(count: int) -> Tensor:
    return torch.arange(count, dtype=torch.float64)


class Ripple:
    """The five products. With fewer `modes` than cells it leaves out the rest, as vkhip does for rain."""

    SCALE = 2.0**16

    def __init__(self, heights: Tensor, modes: int) -> None:
        self.size = size = len(heights)
        self.k = k = math.pi * indices(modes)
        angle = (indices(size)[:, None] + 0.5) / size * k
        self.bases = torch.cat([angle.cos(), -angle.sin() * k / (math.pi * size)]).to(SHORT)
        self.transposed = self.bases.T.contiguous()
        analysis = angle.cos() * torch.where(k > 0, 2, 1) / size
        self.re = (analysis.T @ heights.double() @ analysis).float()
        self.im = torch.zeros_like(self.re)
        length = torch.hypot(k[:, None], k)
        omega = ((9.81 + 7.3e-5 * length**2) * length * torch.tanh(0.3 * length)).sqrt()
        turn = torch.exp((-1j * omega - 4e-5 * length**2) / 240)
        self.turn_re, self.turn_im = turn.real.float(), turn.imag.float()

    def advance(self) -> Tensor:
        re = self.re * self.turn_re - self.im * self.turn_im
        self.im.copy_(self.re * self.turn_im + self.im * self.turn_re)
        self.re.copy_(re)
        return re

    def step(self) -> Tensor:
        # The scale is left in the result, for a shader to take out.
        halfway = self.bases @ (self.advance() * self.SCALE).to(SHORT)
        self.slope_y = wide_mm(halfway[self.size :], self.transposed[:, : self.size])
        return wide_mm(halfway[: self.size], self.transposed)[:, : self.size]


class RippleByFft(Ripple):
    """Each of the three fields by one real FFT of the same size, with Makhoul's reordering. It is in f32."""

    def __init__(self, heights: Tensor) -> None:
        super().__init__(heights, len(heights))
        size, index = self.size, torch.arange(self.size)
        self.half = torch.where(index > 0, 0.5, 1.0).float()
        self.slope = (-self.k / (math.pi * size)).float()
        angle = (self.k[:, None] + self.k[: size // 2 + 1]) / (2 * size)
        self.cos, self.sin = angle.cos().float(), angle.sin().float()
        self.order = torch.where(index % 2 == 0, index // 2, size - 1 - index // 2)
        self.sign = (1 - 2 * (index % 2)).float()

    @staticmethod
    def mirrored(modes: Tensor, axis: int) -> Tensor:
        """Mode N - m in place of mode m, with 0 for mode N."""
        kept = modes.narrow(axis, 1, modes.shape[axis] - 1).flip(axis)
        return torch.nn.functional.pad(kept, (1, 0) if axis == -1 else (0, 0, 1, 0))

    def step(self) -> Tensor:
        a, width = self.advance(), self.size // 2 + 1
        # A sine series is a cosine series of the mirrored modes, with alternate signs.
        series = [a, self.mirrored(a * self.slope, -1), self.mirrored(a * self.slope[:, None], -2)]
        x = torch.stack(series) * self.half * self.half[:, None]
        across = self.mirrored(x, -1)
        re = (x - self.mirrored(across, -2))[..., :width]
        im = -(across + self.mirrored(x, -2))[..., :width]
        turned = torch.stack([re * self.cos - im * self.sin, re * self.sin + im * self.cos], -1)
        fields = torch.fft.irfft2(torch.view_as_complex(turned), s=(self.size, self.size), norm="forward")
        fields = fields[:, self.order[:, None], self.order]
        self.slope_x, self.slope_y = fields[1] * self.sign, fields[2] * self.sign[:, None]
        return fields[0]


class Fluid:
    """The default settings, with which the walls slip. The brush is computed, with no strength."""

    DT = 1 / 120

    def __init__(self, psi: Tensor) -> None:
        self.last = last = len(psi) - 1
        node = indices(last + 1)
        sines = math.sqrt(2 / last) * torch.sin(math.pi * node[:, None] * node / last)
        eigenvalues = (2 * last * torch.sin(math.pi * node / (2 * last))) ** 2
        self.sines = sines.to(SHORT)
        self.diffusion = (sines / (1 + 2e-5 * self.DT * eigenvalues) @ sines).to(SHORT)
        self.eigenvalues, self.node = eigenvalues.float(), node.float()
        self.s = 2e-5 * self.DT * last**2
        self.psi, self.dye = psi.clone(), torch.rand(3, last + 1, last + 1)
        self.old_psi = psi.clone()
        self.w = self.walled(-self.five(self.psi) * last**2)
        self.brush = torch.tensor([0.5, 0.5, 1.0, 1.0, 0.0, 0.0])
        self.colour = torch.ones(3, 1, 1)

    @staticmethod
    def five(f: Tensor) -> Tensor:
        middle = f[1:-1, 1:-1]
        return (f[1:-1, :-2] - middle) + (f[1:-1, 2:] - middle) + (f[:-2, 1:-1] - middle) + (f[2:, 1:-1] - middle)

    @staticmethod
    def walled(inner: Tensor) -> Tensor:
        return torch.nn.functional.pad(inner, (1, 1, 1, 1))

    def place(self, at: Tensor) -> tuple[Tensor, Tensor]:
        at = at.clamp(0, self.last)
        return at, at.int().clamp(max=self.last - 1)

    def bilinear(self, f: Tensor, x: Tensor, y: Tensor) -> Tensor:
        (x, i), (y, j) = self.place(x), self.place(y)
        rows = [torch.lerp(f[:, j + row, i], f[:, j + row, i + 1], x - i) for row in (0, 1)]
        return torch.lerp(rows[0], rows[1], y - j)

    def cubic(self, f: Tensor, x: Tensor, y: Tensor) -> Tensor:
        def weights(t: Tensor) -> list[Tensor]:
            a, b, c = t - 1, t - 2, t - 3
            return [a * b * c / -6, t * b * c / 2, t * a * c / -2, t * a * b / 6]

        (x, i), (y, j) = self.place(x), self.place(y)
        left, top = (i - 1).clamp(0, self.last - 3), (j - 1).clamp(0, self.last - 3)
        along, down = weights(x - left), weights(y - top)
        total = torch.zeros_like(f)
        for row in range(4):
            total = total + down[row] * sum(along[column] * f[:, top + row, left + column] for column in range(4))
        a, b, c, d = f[:, j, i], f[:, j, i + 1], f[:, j + 1, i], f[:, j + 1, i + 1]
        return total.clamp(a.minimum(b).minimum(c).minimum(d), a.maximum(b).maximum(c).maximum(d))

    def step(self) -> Tensor:
        last, psi, w = self.last, self.psi, self.w
        carrier, inner = psi + 0.5 * (psi - self.old_psi), slice(1, -1)
        self.old_psi.copy_(psi)

        # Beyond a wall, the streamfunction is its own mirror image with the opposite sign.
        rows = torch.cat([-carrier[1:2], carrier, -carrier[-2:-1]])
        columns = torch.cat([-carrier[:, 1:2], carrier, -carrier[:, -2:-1]], 1)
        velocity = torch.stack([rows[2:] - rows[:-2], columns[:, :-2] - columns[:, 2:]])
        velocity, x, y, reach = velocity * (last / 2), self.node, self.node[:, None], self.DT * last
        middle = self.bilinear(velocity, x - reach / 2 * velocity[0], y - reach / 2 * velocity[1])
        from_x, from_y = x - reach * middle[0], y - reach * middle[1]
        carried = self.cubic(w[None], from_x, from_y)[0] * (1 - 0.1 * self.DT)
        dye = self.cubic(self.dye, from_x, from_y) * math.exp(-0.22 * self.DT)

        brush_x, brush_y, brush_u, brush_v, pull, flow = self.brush
        dx, dy = (x / last - brush_x) / 0.028, (y / last - brush_y) / 0.028
        brush = torch.exp(-0.5 * (dx**2 + dy**2))
        self.dye.copy_(dye + flow * brush**2 * (self.colour - dye))
        curl = (dy * (brush_u - velocity[0]) - dx * (brush_v - velocity[1])) / 0.028 - carried

        residual = self.walled((carried - w + pull * brush * curl)[inner, inner] + self.s * self.five(w))
        w += wide_mm(self.diffusion @ residual.to(SHORT), self.diffusion)
        residual = self.walled(w[inner, inner] + self.five(psi) * last**2) / 64
        modes = wide_mm(self.sines @ residual.to(SHORT), self.sines)
        solved = modes * (64 * 8) / (self.eigenvalues + self.eigenvalues[:, None] + 1e-6)
        psi += wide_mm(self.sines @ solved.to(SHORT), self.sines) / 8
        return psi


class Quantum:
    """With vkhip's tricks: four even and odd parts, and U as a high and a low share side by side along the sums."""

    def __init__(self, wave: Tensor) -> None:
        size = len(wave)
        self.half = half = size // 2
        x, m = (indices(size) + 0.5) / size, indices(size) + 1
        sines = torch.sin(math.pi * x[:, None] * m)
        sines = (sines / sines.norm(dim=0)).to(torch.complex128)
        u = (64 * (sines * torch.exp(-0.5j * (math.pi * m) ** 2 * 1e-5)) @ sines.T)[:half]
        u = torch.stack([u[:, :half] + sign * u.flip(1)[:, :half] for sign in (1, -1)])
        # Rows are (i, real or imaginary) and columns (real or imaginary, j), so one product's result is the next's input.
        real = torch.stack([torch.cat([u.real, -u.imag], 2), torch.cat([u.imag, u.real], 2)], 2).view(2, size, size)
        high = real.to(SHORT)
        self.motion = torch.cat([high, (real - high).to(SHORT)], 2).repeat(2, 1, 1)
        rim = ((torch.maximum((x - 0.5).abs(), (x[:, None] - 0.5).abs()) - 0.42) / 0.08).clamp(0, 1)
        self.p_re, self.p_im = self.mirrored(torch.exp(-0.4 * rim**2).float()), self.mirrored(torch.zeros(size, size))
        self.kicked = self.kick(self.mirrored(wave.real), self.mirrored(wave.imag))

    def mirrored(self, field: Tensor) -> Tensor:
        """The four quarters, each flipped onto the first."""
        flips: list[list[int]] = [[], [0], [1], [0, 1]]
        return torch.stack([field.flip(axes)[: self.half, : self.half] for axes in flips])

    @staticmethod
    def fold(four: Tensor) -> Tensor:
        a, b, c, d = four
        return torch.stack([a + b + c + d, a - b + c - d, a + b - c - d, a - b - c + d])

    def kick(self, re: Tensor, im: Tensor) -> Tensor:
        parts = [self.fold(re * self.p_re - im * self.p_im), self.fold(re * self.p_im + im * self.p_re)]
        return torch.cat(parts * 2, 1).to(SHORT)

    def step(self) -> Tensor:
        """It gives the quarters, and leaves putting them in their places to a shader."""
        half = self.half
        halfway = torch.bmm(self.motion, self.kicked).view(2, 2 * half, 2 * half)
        wave = torch.bmm(torch.cat([halfway] * 2, 2), self.motion[:2].mT, out_dtype=torch.float32)
        cells = self.fold(wave.view(4, half, half, 2)) / (4 * 64**2)
        self.kicked.copy_(self.kick(cells[..., 0], cells[..., 1]))
        return cells


def race(name: str, make: Callable[[], Peer], expected: Tensor, scale: float, limit: float) -> None:
    """Checks a peer after ten steps, then times it."""
    for compiled in (False, True):
        peer = make()
        step = torch.compile(peer.step) if compiled else peer.step
        got = [step() for _ in range(10)][-1] / scale
        error = float((got - expected).abs().max() / expected.abs().max())
        if not error < limit:
            raise SystemExit(f"{name} is {error:.1e} from vkhip's numbers")
        way = "compiled" if compiled else "as written"
        times = f"{microseconds(step, 1):.1f} µs, or {microseconds(step, 20):.1f} with 20 steps in a graph"
        print(f"  {name}, {way}: {times}; {error:.1e} from vkhip's numbers", flush=True)


def race_the_flat_scenes(vkhip: Vkhip) -> None:
    def grid(size: int) -> tuple[Tensor, Tensor]:
        x = (indices(size) + 0.5) / size
        return x, x[:, None]

    def ten_steps(scene: str, start: Tensor, settings: str) -> Tensor:
        print(f"{scene} {len(start)}: vkhip {vkhip.step_times(scene, len(start))}", flush=True)
        return torch.from_numpy(np.array(vkhip.dump(scene, start.cpu().numpy(), settings))).to(start.device)

    x, y = grid(2048)
    hump = torch.exp(-((x - 0.48) ** 2 + (y - 0.53) ** 2) / (2 * 0.012**2)).float()
    expected = ten_steps("ripple", hump, "rain=0")
    race("matmuls, 224 modes", lambda: Ripple(hump, 224), expected, Ripple.SCALE, 2e-3)
    race("matmuls, all modes", lambda: Ripple(hump, 2048), expected, Ripple.SCALE, 2e-3)
    race("FFTs", lambda: RippleByFft(hump), expected, 1, 2e-3)

    x, y = grid(1024)
    vortices = (0.02 * (x - 0.5) * torch.exp(-((x - 0.5) ** 2 + (y - 0.45) ** 2) / (2 * 0.06**2)) / 0.06).float()
    race("matmuls", lambda: Fluid(vortices), ten_steps("fluid", vortices, "stir=0"), 1, 1e-3)

    packet = torch.exp(-((x - 0.3) ** 2 + (y - 0.48) ** 2) / (2 * 0.04**2) + 200j * x).to(torch.complex64)
    wave = ten_steps("quantum", packet, "walls=none")
    race("matmuls", lambda: Quantum(packet), torch.view_as_real(Quantum(packet).mirrored(wave)), 1, 4e-3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vkhip", default="target/release/vkhip", help="the program to compare with")
    parser.add_argument("--only", choices=["flat", "vortex"])
    options = parser.parse_args()
    vkhip = Vkhip(options.vkhip, "nvidia", "f16")
    torch.set_default_device("cuda")
    if options.only != "vortex":
        race_the_flat_scenes(vkhip)
    if options.only != "flat":
        vortex_peers.race(vkhip)


if __name__ == "__main__":
    main()
