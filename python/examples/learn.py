"""A small network learns a picture, live: `python learn.py PICTURE [STEPS]`. It needs PyTorch and Pillow.

One window shows its guess beside the picture, and another where that is wrong.
"""

import sys

import numpy as np
import torch
from PIL import Image

import vkhip

device = "cuda" if torch.cuda.is_available() else "cpu"
photo = Image.open(sys.argv[1]).convert("RGB")
photo.thumbnail((640, 640) if device == "cuda" else (128, 128))
target = torch.from_numpy(np.array(photo)).to(device) / 255

# The network maps waves of each pixel's place to its colour.
places = torch.stack(
    torch.meshgrid(*(torch.arange(side) / max(photo.size) for side in target.shape[:2]), indexing="ij"), -1
)
phases = (places @ (torch.randn(2, 128) * torch.logspace(0.5, 2.2, 128))).to(device)
waves = torch.cat([phases.sin(), phases.cos()], -1)
layers = [
    torch.nn.Linear(256, 256),
    torch.nn.GELU(),
    torch.nn.Linear(256, 256),
    torch.nn.GELU(),
    torch.nn.Linear(256, 3),
]
network = torch.nn.Sequential(*layers).to(device)
optimiser = torch.optim.Adam(network.parameters(), 1e-3)

for step in range(int(sys.argv[2]) if len(sys.argv) > 2 else 3000):
    guess = network(waves).sigmoid()
    error = (guess - target).square().mean(-1)
    optimiser.zero_grad()
    error.mean().backward()
    optimiser.step()

    vkhip.imshow([guess, target], name="guess", title=f"step {step}")
    vkhip.imshow(error.sqrt(), "magma", name="error")
vkhip.wait()
