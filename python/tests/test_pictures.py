"""`render` against matplotlib, for every framework at hand."""

import array
import io

import numpy as np
import pytest
from conftest import agrees, expected, picture_in

import vkhip

MAPS = ["viridis", "magma", "inferno", "plasma", "cividis", "turbo", "gray", "coolwarm", "RdBu", "magma_r"]
TYPES = [
    "bool",
    "uint8",
    "int8",
    "uint16",
    "int16",
    "uint32",
    "int32",
    "uint64",
    "int64",
    "float16",
    "float32",
    "float64",
]
random = np.random.default_rng(0)


@pytest.mark.parametrize("cmap", MAPS)
def test_every_colour_of_every_map(cmap):
    ramp = np.arange(256.0).reshape(16, 16)
    agrees(vkhip.render(ramp, cmap), expected(ramp, cmap))


@pytest.mark.parametrize("dtype", TYPES)
def test_every_type(move, dtype):
    x = random.integers(0 if dtype[0] in "ub" else -100, 2 if dtype == "bool" else 100, (37, 53)).astype(dtype)
    agrees(vkhip.render(move(x)), expected(x))


def test_ranges(move):
    x = random.normal(size=(600, 700))
    for vmin, vmax in [(None, None), (-1, None), (None, 0.5), (-1, 2), (3, 3)]:
        agrees(vkhip.render(move(x), vmin=vmin, vmax=vmax), expected(x, vmin=vmin, vmax=vmax))
    agrees(vkhip.render(move(np.full((2, 2), 7.0))), expected(np.full((2, 2), 7.0)))
    assert vkhip.render(move(np.array([[-1.7e308, 0, 1.7e308]])), "gray")[0, :, 0].tolist() == [0, 128, 255]
    assert vkhip.render(move(np.array([[0, 6e-8, 1.2e-7]], "f2")), "gray")[0, :, 0].tolist() == [0, 128, 255]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_nan_and_infinity_have_their_own_colours_and_leave_the_range_alone(move, dtype):
    picture = vkhip.render(move(np.array([[np.nan, np.inf, -np.inf, 1, 2]], dtype)), "gray")
    assert picture[0].tolist() == [[255, 0, 255], [255, 0, 0], [0, 255, 255], [0] * 3, [255] * 3]
    assert (vkhip.render(move(np.full((2, 2), np.nan, dtype))) == [255, 0, 255]).all()


def test_channels_and_batches(move):
    floats, whole = random.random((9, 11, 3), "f4"), random.integers(0, 256, (9, 11, 4), "u1")
    agrees(vkhip.render(move(floats)), expected(floats))
    agrees(vkhip.render(move(floats.transpose(2, 0, 1).copy())), expected(floats))
    agrees(vkhip.render(move(floats[..., :1].copy())), expected(floats[..., 0]))
    alpha = whole[..., 3:] / 255
    agrees(vkhip.render(move(whole)), whole[..., :3] * alpha + 255 * (1 - alpha))

    batch = random.random((5, 3, 6, 7), "f4")
    grid = vkhip.render(move(batch))
    assert grid.shape == (12, 21, 3) and (grid[6:, 14:] == grid[-1, -1]).all()
    agrees(grid[6:, 7:14], expected(batch[4].transpose(1, 2, 0)))
    cube = move(random.random((3, 5, 4)))
    shapes = [vkhip.render(cube, layout=layout).shape[:2] for layout in [None, "CHW", "nhw"]]
    assert shapes == [(3, 5), (5, 4), (10, 8)]


def test_any_strides(move):
    x = random.random((40, 50, 6))
    views = [lambda a: a[3:, ::2, 1], lambda a: a[:, :, 0].T, lambda a: a[1:, 1:, 2:5], lambda a: a[:1, 7:8, 5]]
    if "torch" not in str(type(move(x))):
        views += [lambda a: a[::-1, ::-3, 4], lambda a: a[::-1, ::-1, 2::-1]]
    for view in views:
        agrees(vkhip.render(view(move(x))), expected(view(x)))


def test_however_the_host_holds_it():
    x = random.random((5, 8))
    unaligned = np.frombuffer(b"-" + x.tobytes(), offset=1).reshape(5, 8)
    plain = memoryview(array.array("d", x.flat)).cast("B").cast("d", (5, 8))
    for variant in [x.astype(">f8"), unaligned, plain, np.asfortranarray(x)]:
        agrees(vkhip.render(variant), expected(x))
    agrees(vkhip.render(np.broadcast_to(x[0], (5, 8))), expected(np.tile(x[0], (5, 1))))
    assert vkhip.render(np.ma.masked_equal([[1, 2]], 2))[0, 1].tolist() == [255, 0, 255]


def test_a_picture_shows_itself_in_jupyter_at_a_readable_size():
    small = vkhip.render(random.random((14, 14)))
    assert (picture_in(io.BytesIO(small._repr_png_())) == small.repeat(42, 0).repeat(42, 1)).all()
    assert small[0]._repr_png_() is None

    noise = random.random((4096, 4096), "f4")
    noise[2048, 1024] = np.nan
    png = vkhip.render(noise)._repr_png_()
    large = picture_in(io.BytesIO(png))
    assert len(png) < 1 << 20 and large.shape == (600, 600, 3) and large[300, 150].tolist() == [255, 0, 255]


@pytest.mark.parametrize("call", [vkhip.render, vkhip.imshow])
@pytest.mark.parametrize(
    ("x", "keywords", "error", "words"),
    [
        (np.zeros((0, 4)), {}, ValueError, "empty"),
        (np.zeros((1,) * 7), {}, ValueError, "1 to 6 axes"),
        (np.zeros(()), {}, ValueError, "1 to 6 axes"),
        (np.broadcast_to(0.0, (1 << 15, 1 << 14)), {}, ValueError, "more than 268,435,456"),
        (np.zeros((5, 5, 2)), {"layout": "hwc"}, ValueError, "as hwc"),
        (np.zeros((2, 2)), {"layout": "xyz"}, ValueError, "no layout"),
        (np.zeros((2, 2)), {"cmap": "jett"}, ValueError, "viridis, magma"),
        (np.zeros((2, 2)), {"vmin": 2, "vmax": 1}, ValueError, "from 2 to 1"),
        (np.zeros((2, 2)), {"vmax": np.nan}, ValueError, "NaN"),
        (np.zeros((2, 2)), {"stream": 0}, ValueError, "has no stream"),
        (np.zeros((2, 2, 3), complex), {"layout": "hwc"}, ValueError, "as hwc"),
        (np.zeros((2, 2)), {"norm": "log", "vmin": 0}, ValueError, "log scale cannot run from 0"),
        (np.zeros((2, 2)), {"norm": "log", "center": 1}, ValueError, "center cannot be 1"),
        (np.zeros((2, 2)), {"norm": "logg"}, ValueError, "linear or log"),
        (np.zeros((2, 2)), {"aspect": 0}, ValueError, "aspect cannot be 0"),
        (np.zeros((2, 2)), {"origin": "bottom"}, ValueError, "upper or lower"),
        (np.zeros((2, 2)), {"colour": "red"}, TypeError, "colour"),
        ([[1, 2], [3]], {}, ValueError, "inhomogeneous"),
        ([], {}, ValueError, "empty"),
        (np.zeros((2, 2), object), {}, TypeError, "not numbers"),
        ("text", {}, TypeError, "not numbers"),
    ],
)
def test_refusals(call, x, keywords, error, words):
    with pytest.raises(error, match=words):
        call(x, **keywords)


def test_a_mask_changes_no_colours():
    colours = np.arange(24, dtype=np.uint8).reshape(2, 4, 3) * 10
    assert (vkhip.render(np.ma.masked_array(colours)) == colours).all()
    with pytest.raises(ValueError, match="masked integer"):
        vkhip.render(np.ma.masked_greater(colours, 100))
