"""The arrays that people really have, and the keywords that make them readable, against matplotlib."""

import matplotlib.colors
import ml_dtypes
import numpy as np
import pytest
from conftest import agrees, expected, needs_gpu
from PIL import Image

import vkhip

random = np.random.default_rng(1)
BACKGROUND = [24, 24, 28]


def tiled(images):
    columns = int(np.ceil(np.sqrt(len(images))))
    images = list(images) + [np.broadcast_to(BACKGROUND, images[0].shape)] * (-len(images) % columns)
    return np.vstack([np.hstack(images[start : start + columns]) for start in range(0, len(images), columns)])


@pytest.mark.parametrize("shape", [(1, 64, 14, 14), (1, 8, 20, 20), (30, 9, 7), (2, 1, 3, 2, 5, 6), (2, 5, 5, 2)])
def test_leading_axes_are_tiles(move, shape):
    x = random.random(shape, "f4")
    images = [expected(image, vmin=x.min(), vmax=x.max()) for image in x.reshape(-1, *shape[-2:]).astype(float)]
    agrees(vkhip.render(move(x)), tiled(images))


def test_videos_with_any_order_in_memory_and_one_axis(move):
    videos = random.integers(0, 256, (3, 2, 3, 6, 7), "u1")
    wanted = tiled(videos.swapaxes(0, 1).reshape(6, 3, 6, 7).transpose(0, 2, 3, 1))
    assert (vkhip.render(move(videos).swapaxes(0, 1)) == wanted).all()
    row = random.random(100)
    agrees(vkhip.render(move(row)), expected(row[None]))


def test_side_by_side_they_share_one_range(move):
    guess, truth, photo = random.random((5, 6), "f4"), random.integers(-2, 3, (4, 7)), random.random((5, 2, 3))
    picture = vkhip.render([move(guess), move(truth), move(photo)])
    agrees(picture[:, :6], expected(guess, vmin=-2, vmax=2))
    agrees(picture[:4, 6:13], expected(truth))
    agrees(picture[:, 13:], expected(photo))
    assert (picture[4, 6:13] == BACKGROUND).all()


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_a_complex_numbers_size_is_brightness_and_its_phase_is_hue(move, dtype):
    z = (random.normal(size=(30, 3, 40)) + 1j * random.normal(size=(30, 3, 40))).astype(dtype)[:, 1]
    hue = np.angle(z) / (2 * np.pi) % 1
    colours = lambda size: 255 * matplotlib.colors.hsv_to_rgb(np.stack([hue, hue * 0 + 1, size.clip(0, 1)], -1))
    picture = vkhip.render(move(z.copy()))
    assert np.abs(picture - colours(abs(z) / abs(z).max())).max() <= 1.5
    assert (
        np.abs(vkhip.render(move(z.copy()), norm="log", vmin=0.1, vmax=10) - colours(np.log10(abs(z)) / 2 + 0.5)).max()
        <= 1.5
    )
    assert (vkhip.render(move(z.conj()).conj()) == picture).all() and (
        vkhip.render(z.astype(">c16")) == picture
    ).mean() > 0.999
    assert vkhip.render(move(np.array([complex(1, np.nan), 1], dtype)))[0].tolist() == [[255, 0, 255], [255, 0, 0]]


def test_colour_takes_a_range_and_is_stretched_when_a_tenth_is_outside_its_own(move):
    levels = random.integers(0, 256, (20, 30, 3))
    levels[0, :2] = [[0], [255]]
    deep = (levels * 257).astype("u2")
    for keywords in [{}, {"vmax": 65535}, {"vmin": 0}]:
        assert (vkhip.render(move(deep), **keywords) == levels).all()
    agrees(vkhip.render(move(deep), vmax=32767), expected((deep / 32767).clip(0, 1)))
    assert (vkhip.render(move(np.dstack([deep, np.full((20, 30), 257 * 51, "u2")])))[0, 0] == 204).all()

    batch = random.normal(size=(20, 30, 3)).astype("f4")
    agrees(vkhip.render(move(batch)), expected((batch - batch.min()) / np.ptp(batch)))
    agrees(vkhip.render(move(batch), vmin=-2, vmax=2), expected((batch / 4 + 0.5).clip(0, 1)))

    photo = (levels / 255).astype("f4")
    photo[-2:] = 3
    assert (vkhip.render(move(photo))[:-2] == levels[:-2]).all()
    photo[-3, 0, 0] = -1
    agrees(vkhip.render(move(photo)), expected((photo + 1) / 4))


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float32", "float64"])
def test_robust_takes_numpys_percentiles(move, dtype):
    for shape in [(1, 1), (3, 5), (301, 299)]:
        x = (random.normal(100, 20, shape) - (0 if dtype == "uint8" else 100)).astype(dtype)
        x.flat[::997] = 255
        agrees(vkhip.render(move(x), robust=True), expected(x, "viridis", *np.percentile(x.astype(float), [2, 98])))


def test_robust_passes_over_what_is_not_finite_however_far_the_outliers(move):
    x = 1 + 1e-6 * random.random((50, 50))
    x[0, :4] = [np.nan, np.inf, 1.7e308, -1.7e308]
    low, high = np.percentile(x[np.isfinite(x)], [2, 98])
    agrees(vkhip.render(move(x), robust=True)[1:], expected(x[1:], vmin=low, vmax=high))
    agrees(vkhip.render(move(x), robust=True, vmin=1)[1:], expected(x[1:], vmin=1, vmax=high))


def test_a_log_scale_leaves_out_what_is_not_positive(move):
    x = 10 ** random.uniform(-20, 20, (40, 50)).astype("f4")
    x[0, :2] = [0, -1]
    for ends in [(None, None), (1e-3, None), (1e-3, 1e3)]:
        picture = vkhip.render(move(x), "gray", norm="log", vmin=ends[0], vmax=ends[1])
        agrees(picture[1:], expected(x, "gray", *ends, matplotlib.colors.LogNorm)[1:])
        assert (picture[0, :2] == BACKGROUND).all()


def test_a_center_is_in_the_middle_of_a_diverging_map_and_the_origin_may_be_lower(move):
    x = random.uniform(-1, 3, (40, 50))
    agrees(vkhip.render(move(x), center=0), expected(x, "RdBu_r", -x.max(), x.max()))
    agrees(vkhip.render(move(x), "gray", center=1, vmin=0.5), expected(x, "gray", 0.5, 1.5))
    agrees(vkhip.render(move(0 * x), center=0), expected(0 * x, "RdBu_r", -1, 1))
    agrees(vkhip.render(move(x), origin="lower", center=False), expected(x)[::-1])


def test_whatever_numpy_takes():
    x = random.integers(0, 16, (9, 8))
    kinds = [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, np.longdouble]
    variants = [x.tolist(), list(x), tuple(map(tuple, x)), Image.fromarray(x.astype("u1")), *map(x.astype, kinds)]
    for variant in variants:
        agrees(vkhip.render(variant), expected(x))
    agrees(vkhip.render([x] * 9), tiled([expected(x)] * 9))


@needs_gpu
def test_frameworks_may_be_mixed_but_not_devices():
    import cupy
    import jax.numpy
    import torch

    x = random.random((5, 6), "f4")
    arrays = [jax.numpy.asarray(x), torch.from_numpy(x).cuda(), cupy.asarray(x)]
    for first in range(3):
        agrees(vkhip.render(arrays[first:] + arrays[:first]), expected(np.hstack([x] * 3)))
    with pytest.raises(ValueError, match="several devices"):
        vkhip.render([arrays[1], x])


@needs_gpu
def test_numbas_arrays():
    from numba import cuda

    x = random.random((40, 50), "f4")
    agrees(vkhip.render(cuda.to_device(x)[1:, ::2]), expected(x[1:, ::2]))
    agrees(vkhip.render(cuda.to_device(x, stream=cuda.stream())), expected(x))


def test_a_range_of_one_value_hides_nothing():
    greys = lambda x, **look: vkhip.render(x, "gray", **look)[0, :, 0].tolist()
    assert greys([np.zeros((1, 1)), np.array([[-1e-3, 0, 1e-3]])], center=0) == [128, 0, 128, 255]
    assert greys([5, 6], vmax=1) == [255, 255] and greys([9] + [0] * 99, robust=True)[:2] == [255, 0]
    assert greys([0, 50, 100], center=0, vmin=0) == [128, 192, 255] and greys([-1, 0, 4], center=0, vmin=1) == [
        0,
        128,
        255,
    ]
    assert vkhip.render([1, -1 + 0j], norm="log")[0].tolist() == [[255, 0, 0], [0, 255, 255]]
    assert (vkhip.render(np.full((2, 2, 3), 200, "u1"), robust=True) == 200).all()


def test_palettes_and_masks_are_heeded():
    colours = np.uint8([[[255, 0, 0], [0, 0, 255]]])
    for mode in ["P", "CMYK"]:
        assert (vkhip.render(Image.fromarray(colours).convert(mode)) == colours).all()
    row = np.ma.masked_greater([0, 1, 1e9], 5)
    assert (vkhip.render([row, row]) == vkhip.render(row)).all()


class Calibrated:
    """It has a mask as astropy's types do, and NumPy sees only its numbers."""

    def __init__(self, data, mask):
        self.data, self.mask = np.asarray(data), np.asarray(mask)

    def __array__(self, dtype=None, copy=None):
        return self.data


def test_a_mask_or_a_palette_is_heeded_whatever_holds_it():
    masked = np.ma.masked_less([[0, 1], [2, -9999.0]], 0)
    wanted = vkhip.render(masked)
    gives_a_masked_array = type("Variable", (), {"mask": True, "__array__": lambda *_, **__: masked})()
    for foreign in [Calibrated(masked.data, masked.mask), gives_a_masked_array, [[masked[0]], [masked[1]]]]:
        assert sorted(vkhip.render(foreign, layout="hw").reshape(4, 3).tolist()) == sorted(
            wanted.reshape(4, 3).tolist()
        )
    with pytest.raises(ValueError, match="has a mask of"):
        vkhip.render(Calibrated(masked.data, [True]))

    colours = np.uint8([[[255, 0, 0], [0, 0, 255]]])
    assert (vkhip.render([Image.fromarray(colours).convert("P")]) == colours).all()


def test_a_label_that_is_called_mask_or_mode_is_only_a_label():
    class Labelled:
        def __array__(self, dtype=None, copy=None):
            return np.eye(2)

        def __getattr__(self, name):
            if name not in ("mask", "mode"):
                raise AttributeError(name)
            return np.ones((2, 2), bool)

    assert (vkhip.render(Labelled()) == vkhip.render(np.eye(2))).all()


@pytest.mark.parametrize("dtype", ["uint16", "int32", "int64"])
@pytest.mark.parametrize("keywords", [{}, {"vmin": 0}])
def test_a_dark_picture_of_wide_integers_is_not_clamped_to_255(move, dtype, keywords):
    dark = np.zeros((20, 20, 3), dtype)
    dark[0, :2] = [[300], [60000]]
    assert vkhip.render(move(dark), **keywords)[0, :3, 0].tolist() == [1, 255, 0]
