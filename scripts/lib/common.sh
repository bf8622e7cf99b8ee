# shellcheck shell=bash
# What the scripts share: the checkout, the tool cache, and installing what is missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=${RTS_TOOL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rocm-torch-select-tools}
jobs=$(nproc 2>/dev/null || echo 2)

say() { printf '%s\n' "$*" >&2; }

die() {
    say "error: $*"
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local log status=0
    log=$(mktemp)
    "$@" >"$log" 2>&1 </dev/null || status=$?
    [ "$status" = 0 ] || tail -n 60 "$log" >&2
    rm -f "$log"
    return "$status"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing.
need_packages() {
    local name missing=()
    command -v apt-get >/dev/null ||
        die "this script knows Debian's packages only; install your distribution's equivalents of: $*"
    for name; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || missing+=("$name")
    done
    [ ${#missing[@]} != 0 ] || return 0
    say "installing ${missing[*]}"
    quietly as_root apt-get update || say "apt-get update failed; trying the package lists at hand"
    quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

need_build_tools() {
    if command -v cc >/dev/null && command -v cmake >/dev/null && command -v make >/dev/null &&
        pkg-config --exists libcurl libcjson zlib libzstd libpci 2>/dev/null; then
        return 0
    fi
    command -v apt-get >/dev/null ||
        die "install a C compiler, make, CMake, pkg-config and the headers of libcurl, cJSON, zlib, zstd and libpci, then run this again.
  Fedora:   dnf install gcc make cmake pkgconf libcurl-devel cjson-devel zlib-devel libzstd-devel pciutils-devel
  Arch:     pacman -S gcc make cmake pkgconf curl cjson zlib zstd pciutils
  openSUSE: zypper install gcc make cmake pkgconf libcurl-devel cJSON-devel zlib-devel libzstd-devel pciutils-devel"
    need_packages gcc libc6-dev make cmake pkg-config libcurl4-openssl-dev libcjson-dev zlib1g-dev libzstd-dev libpci-dev
}

# build FOLDER [CMAKE OPTION...]
build() {
    local folder=$1
    shift
    if [ $# != 0 ] || [ ! -f "$folder/CMakeCache.txt" ]; then
        # Without a line for each file, a compiler error is among the last lines that quietly shows.
        quietly cmake -S "$root" -B "$folder" -DCMAKE_RULE_MESSAGES=OFF "$@"
    fi
    quietly cmake --build "$folder" --parallel "$jobs"
}

# Puts the Python tools of tests/requirements.txt first on PATH.
need_python_tools() {
    local venv=$tools/venv
    if ! cmp -s "$root/tests/requirements.txt" "$venv/.made-from"; then
        python3 -c 'import ensurepip' 2>/dev/null || need_packages python3 python3-venv
        say "installing the Python tools into $venv"
        "$venv/bin/python" -c "import pip" 2>/dev/null || python3 -m venv --clear "$venv"
        quietly "$venv/bin/python" -m pip install -r "$root/tests/requirements.txt"
        cp "$root/tests/requirements.txt" "$venv/.made-from"
    fi
    PATH=$venv/bin:$PATH
}

# need_wheel NAME==VERSION PLATFORM: a real wheel of the default index, in $tools/wheels. It needs the Python tools.
need_wheel() {
    local stem=${1//-/_}
    compgen -G "$tools/wheels/${stem/==/-}-*$2*.whl" >/dev/null ||
        quietly python -m pip download --no-deps --only-binary :all: --python-version 3.12 --platform "$2" \
            -d "$tools/wheels" "$1"
}

# need_conda NAME ARGUMENT...: an environment from conda-forge in $tools/NAME.
need_conda() {
    local prefix=$tools/$1
    shift
    [ "$(cat "$prefix/.made-from" 2>/dev/null)" != "$*" ] || return 0
    command -v micromamba >/dev/null || die "install micromamba: it is needed to get $* from conda-forge"
    say "installing $* into $prefix"
    rm -rf "$prefix"
    quietly micromamba create -y -p "$prefix" --override-channels -c conda-forge "$@"
    echo "$*" >"$prefix/.made-from"
}
