"""A ROCm tensor, played by the stand-in in tests/stand_in. Vulkan sees its second GPU, and not its first."""

import json

import pytest
from conftest import ON_GPU, TARGET, eventually, picture_in

pytestmark = pytest.mark.skipif(ON_GPU, reason="the stand-in is for runs without a GPU")
START = "import ctypes, rocm_tensor; from rocm_tensor import hip\n"


def machine(folder, libraries=("libamdhip64.so.6", "libhiprtc.so.6")):
    (folder / "lib").mkdir()
    for name in [*libraries, "driver.so"]:
        (folder / "lib" / name).symlink_to((TARGET / "debug/deps/libhip_stand_in.so").resolve(strict=True))
    driver = {"file_format_version": "1.0.0", "ICD": {"library_path": "./lib/driver.so", "api_version": "1.3.0"}}
    (folder / "driver.json").write_text(json.dumps(driver))
    places = {"ROCM_PATH": folder, "VK_DRIVER_FILES": folder / "driver.json", "STAND_IN_CACHE": TARGET / "tmp"}
    return {name: str(place) for name, place in places.items()} | {"STAND_IN": ""}


def test_the_picture_is_the_tensor_at_the_call_and_the_callers_device_and_capture_are_left_alone(script, tmp_path):
    source = """
x = rocm_tensor.Tensor(1)
vkhip.imshow(x, stream=x.stream.value)
x.fill_late(70); hip.hipSetDevice(0)
vkhip.imshow(x, stream=x.stream.value)
assert hip.hipStreamQuery(x.stream) != 0, "the caller waited"
current = ctypes.c_int(); hip.hipGetDevice(ctypes.byref(current))
x.fill_late(90)
assert current.value == 0 and x.asked == [x.stream.value] * 2
assert (vkhip.render(x, stream=x.stream.value) == 90).all()

hip.hipStreamBeginCapture(x.stream, 2)
try:
    vkhip.imshow(x, stream=x.stream.value)
except ValueError as error:
    print(error)
assert not hip.hipStreamEndCapture(x.stream, ctypes.byref(ctypes.c_void_p())) and len(x.asked) == 3
hip.hipStreamDestroy(x.stream)
"""
    out, errors = script(START + source, **machine(tmp_path)).end()
    assert "being captured" in out and "misuse" not in errors
    assert (picture_in(tmp_path / "vkhip-imshow.png") == 70).all()


@pytest.mark.parametrize("index", [0, 1])
def test_a_gpu_that_vulkan_cannot_see_is_staged_and_says_so_once(script, desktop, tmp_path, index):
    source = f"""
x = rocm_tensor.Tensor({index}); x.fill_late(200)
for name in ["first", "second"]:
    vkhip.imshow(x, name=name, stream=x.stream.value)
input()
"""
    program = script(START + source, DISPLAY=desktop.display, **machine(tmp_path))
    window = desktop.window("second")
    eventually("the picture", lambda: (desktop.shot(window)[300, 300] == 200).all())
    program.go_on()
    assert program.end()[1].count("staged through the host") == 1 - index


def test_a_missing_compiler_is_named(script, tmp_path):
    errors = script(START + "vkhip.imshow(rocm_tensor.Tensor(1))", **machine(tmp_path, ["libamdhip64.so.6"])).end(1)[1]
    assert "RuntimeError" in errors and "hipRTC" in errors and "install the hipRTC" in errors


def test_a_compiler_among_the_wheels_of_an_environment_that_is_not_activated_is_found(script, tmp_path):
    wheel = tmp_path / "site/_rocm_sdk_core/lib"
    wheel.mkdir(parents=True)
    (wheel / "libhiprtc.so.6").symlink_to((TARGET / "debug/deps/libhip_stand_in.so").resolve(strict=True))
    source = f"""
sys.path.append("{tmp_path}/site")
x = rocm_tensor.Tensor(1); x.fill_late(90)
assert (vkhip.render(x, stream=x.stream.value) == 90).all()
"""
    script(START + source, **machine(tmp_path, ["libamdhip64.so.6"])).end()


@pytest.mark.parametrize("index", [0, 1])
def test_an_array_with_only_cudas_interface_is_found_on_its_device_and_read_in_its_streams_order(
    script, tmp_path, index
):
    source = f"""
x = rocm_tensor.Tensor({index})
class Bare:
    __cuda_array_interface__ = dict(shape=(6, 5, 3), typestr="|u1", data=(x.managed.data, False), stream=x.stream.value, version=3)
x.fill_late(90)
assert (vkhip.render(Bare()) == 90).all()
x.fill_late(70)
assert (vkhip.render([x, Bare()]) == 70).sum() >= 90
Bare.__cuda_array_interface__["data"] = (64, False)
vkhip.render(Bare())
"""
    errors = script(START + source, **machine(tmp_path)).end(1)[1]
    assert "cannot find the array's GPU" in errors and "misuse" not in errors
