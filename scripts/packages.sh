# shellcheck shell=bash
# Installs system packages for the other scripts, which source this file.

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "error: installing packages needs root, and there is no sudo" >&2
        echo "help: run this as root, then try again: $*" >&2
        return 1
    fi
}

# need_packages NAME...: on Debian and Ubuntu, installs those that are missing. Elsewhere, names them.
# Everything goes to standard error, since standard output may be carrying a video.
need_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. You need your system's versions of: $*" >&2
        return
    fi
    local name missing=()
    for name in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$name" 2>/dev/null | grep -qx installed || missing+=("$name")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing with apt-get: ${missing[*]}" >&2
    as_root apt-get update -qq >&2 || echo "warning: apt-get update failed; trying the package lists at hand" >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# A C compiler, the Vulkan loader with Mesa's drivers, and what winit opens at run time. NVIDIA's driver opens libEGL.
# shellcheck disable=SC2034
demo_packages=(gcc libc6-dev libvulkan1 mesa-vulkan-drivers libegl1 libwayland-client0 libx11-xcb1 libxcursor1 libxi6
    libxkbcommon-x11-0)
# The stand-in for ROCm compiles kernels as C++, and the window is tested on virtual X11 and Wayland displays.
# shellcheck disable=SC2034
test_packages=("${demo_packages[@]}" g++ vulkan-validationlayers xvfb xauth xdotool openbox weston ffmpeg
    x11-xkb-utils python3-venv)
# Ubuntu has Chromium only as a snap. Without it, the browser's tests say that they did not run.
if grep -sqx ID=debian /etc/os-release; then
    test_packages+=(chromium chromium-driver)
fi

# need_nvidia_libraries MANIFEST: where there is an NVIDIA card but no cuBLASLt or NVRTC, fetches NVIDIA's wheels.
need_nvidia_libraries() {
    local report wheels folder=${XDG_DATA_HOME:-$HOME/.local/share}/vkhip/wheels
    cargo build --manifest-path "$1"
    # vkhip knows best where it looks. It fails if there is no card, and its advice for these two libraries names us.
    report=$(cargo run --quiet --manifest-path "$1" -- devices --backend nvidia 2>/dev/null) || return 0
    [[ $report == *scripts/demo* ]] || return 0

    # CUDA 13 needs its own driver, and has dropped the cards before sm_75.
    if [[ $report =~ CUDA\ +12\. || $report =~ sm_([56].|7[02])\  ]]; then
        wheels=(nvidia-cublas-cu12 nvidia-cuda-nvrtc-cu12)
    else
        wheels=('nvidia-cublas==13.0.*' 'nvidia-cuda-nvrtc==13.0.*')
    fi
    python3 -m pip --version >/dev/null 2>&1 || need_packages python3-pip
    echo "Fetching NVIDIA's wheels, up to 700 MB, into $folder: ${wheels[*]}" >&2
    python3 -m pip install --no-deps --only-binary=:all: --upgrade --target "$folder" "${wheels[@]}" >&2 ||
        echo "warning: they could not be fetched, so vkhip will pass over this card" >&2
}
