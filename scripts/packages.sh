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
