"""The vortex's peers, for peers.py: its own scheme in compiled PyTorch, and a periodic solver on cuFFT."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from graph_timing import microseconds
from vkhip_runner import Vkhip

DT, VISCOSITY, STEPS = 0.004, 1 / 1600, 10
# Whether each component is a sine along x, y and z. The velocity's come first, and then the vorticity's.
SINES = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 0)]
Vectors = list[Tensor]


def cross(a: Vectors, b: Vectors) -> Vectors:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


def dot(a: Vectors, b: Vectors) -> Tensor:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def step(u: Tensor, k: Vectors, rhs: Callable[[Tensor], Tensor]) -> Tensor:
    """Runge and Kutta's step with exact damping, in place, for modes `u` with wavenumbers `k`."""
    half = torch.exp(-VISCOSITY * DT / 2 * dot(k, k))

    def project(field: Tensor) -> Tensor:
        along = dot(k, list(field)) / dot(k, k).clamp(min=1)
        return torch.stack([part - wave * along for part, wave in zip(field, k, strict=True)])

    a = rhs(u)
    b = rhs(project(half * (u + DT / 2 * a)))
    c = rhs(project(half * u + DT / 2 * b))
    d = rhs(project(half * (half * u + DT * c)))
    return u.copy_(project(half * (half * (u + DT / 6 * a) + DT / 3 * (b + c)) + DT / 6 * d))


class ByMatmuls:
    """As vkhip has it: f16, one batch of products for each axis, and no transposing in memory."""

    SCALE = 256.0

    def __init__(self, velocity: Tensor) -> None:
        self.size = size = velocity.shape[-1]
        self.modes = modes = 2 * size // 3 // 8 * 8
        k = torch.arange(modes, dtype=torch.float32)
        angle = k[:, None].double() * (torch.arange(size) + 0.5) * math.pi / size
        waves = [angle.cos().float(), angle.sin().float()]
        self.exact = [torch.stack([waves[sines[axis]] for sines in SINES]) for axis in range(3)]
        analysis = [bases[:3] * torch.where(k > 0, 2, 1)[:, None] / size for bases in self.exact]
        self.synthesis, self.analysis = [bases.half() for bases in self.exact], [bases.half() for bases in analysis]
        self.k = [k, k[:, None], k[:, None, None]]
        self.state = self.to_modes(velocity, analysis)

    def to_cells(self, fields: Tensor, bases: Vectors) -> Tensor:
        count = len(fields)
        for axis in (2, 1, 0):
            fields = fields.view(count, self.modes, -1).mT @ bases[axis][:count]
        return fields.view(count, self.size, self.size, self.size)

    def to_modes(self, fields: Tensor, bases: Vectors) -> Tensor:
        for axis in (0, 1, 2):
            fields = bases[axis] @ fields.view(3, -1, self.size).mT
        return fields.view(3, self.modes, self.modes, self.modes)

    def rhs(self, u: Tensor) -> Tensor:
        cells = self.to_cells((torch.stack([*u, *cross(list(u), self.k)]) * self.SCALE).half(), self.synthesis).float()
        product = (torch.stack(cross(list(cells[:3]), list(cells[3:]))) / self.SCALE).half()
        return self.to_modes(product, self.analysis).float() / self.SCALE

    def step(self) -> Tensor:
        return step(self.state, self.k, self.rhs)

    def velocity(self) -> Tensor:
        return self.to_cells(self.state, self.exact)


class ByFfts:
    """A periodic cube of side 2π, in f32. Complex numbers are kept as pairs, which torch.compile can fuse."""

    def __init__(self, velocity: Tensor) -> None:
        self.size = size = velocity.shape[-1]
        k = torch.fft.fftfreq(size, 1 / size)
        self.k = [k[: size // 2 + 1, None].abs(), k[:, None, None], k[:, None, None, None]]
        self.state = self.to_modes(velocity) / size**3

    @staticmethod
    def to_modes(fields: Tensor) -> Tensor:
        return torch.view_as_real(torch.fft.rfftn(fields, dim=(1, 2, 3)))

    def to_cells(self, fields: Tensor) -> Tensor:
        cells: Tensor = torch.fft.irfftn(torch.view_as_complex(fields), [self.size] * 3, norm="forward")
        return cells

    def rhs(self, u: Tensor) -> Tensor:
        times_i = torch.stack([-u[..., 1], u[..., 0]], -1)
        cells = self.to_cells(torch.stack([*u, *cross(self.k, list(times_i))]))
        x, y, z = (wave.abs() < self.size / 3 for wave in self.k)
        return self.to_modes(torch.stack(cross(list(cells[:3]), list(cells[3:])))) * (x & y & z) / self.size**3

    def step(self) -> Tensor:
        return step(self.state, self.k, self.rhs)

    def velocity(self) -> Tensor:
        return self.to_cells(self.state)


def taylor_green(size: int, side: float) -> Tensor:
    x = (torch.arange(size) + 0.5) * side / size
    y, z = x[:, None], x[:, None, None]
    u, v = x.sin() * y.cos() * z.cos(), -x.cos() * y.sin() * z.cos()
    return torch.stack([u, v, torch.zeros_like(u)])


def race(vkhip: Vkhip) -> None:
    """Checks each peer by how far ten steps move the flow, then times it."""
    settings = f"dt={DT} viscosity={VISCOSITY} filter=0"
    for size in (192, 256):
        print(f"vortex {size}, a step of four right-hand sides: vkhip {vkhip.step_times('vortex', size)}", flush=True)
        start = taylor_green(size, math.pi)
        expected = torch.from_numpy(vkhip.dump("vortex", start.cpu().numpy(), settings, STEPS)).to(start.device) - start
        peers: list[tuple[str, type[ByMatmuls | ByFfts], int, float]] = [
            ("matmuls", ByMatmuls, size, math.pi),
            ("FFTs of N, which resolve half as much", ByFfts, size, 2 * math.pi),
            ("FFTs of 2N, which resolve as much", ByFfts, 2 * size, 2 * math.pi),
        ]
        for name, make, cells, side in peers:
            torch.compiler.reset()
            peer = make(taylor_green(cells, side))
            compiled = torch.compile(peer.step, dynamic=False)
            for _ in range(STEPS):
                compiled()
            # The peer's cells within our box, and the mean of ours in each of those.
            within = round(cells * math.pi / side)
            moved = (peer.velocity() - taylor_green(cells, side))[:, :within, :within, :within]
            ours = torch.nn.functional.avg_pool3d(expected, size // within)
            error = float((moved - ours).abs().max() / ours.abs().max())
            if not error < 1e-2:
                raise SystemExit(f"{name} is {error:.1e} from vkhip's numbers")
            print(f"  {name}: {microseconds(compiled, 1, 4):.0f} µs; {error:.1e} from vkhip's numbers", flush=True)
            del peer, compiled
            torch.cuda.empty_cache()
