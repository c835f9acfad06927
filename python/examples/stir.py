"""Waves on a pond that the mouse stirs: `python stir.py`. It needs PyTorch. Enter calms the water."""

import time

import torch

import vkhip

device = "cuda" if torch.cuda.is_available() else "cpu"
rows, columns = torch.meshgrid(torch.arange(384, device=device), torch.arange(640, device=device), indexing="ij")
height, speed = torch.zeros(2, 384, 640, device=device)

viewer = vkhip.Viewer("hold a button to stir")
while viewer.is_open:
    if (pointer := viewer.pointer) and pointer.buttons:
        drop = torch.exp(-((columns - pointer.x) ** 2 + (rows - pointer.y) ** 2) / 30)
        height += drop - drop.mean()
    pressed = viewer.keys()
    if "enter" in pressed:
        height, speed = 0 * height, 0 * speed
    for _ in range(4):
        around = sum(height.roll(shift, axis) for shift in (-1, 1) for axis in (0, 1))
        speed = 0.998 * speed + 0.25 * (around - 4 * height)
        height += speed
    viewer.show(height, center=0, vmax=0.5)
    time.sleep(1 / 60)
