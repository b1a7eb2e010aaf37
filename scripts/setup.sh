# shellcheck shell=bash
# What the scripts share: installing what is missing, and configuring a build folder.
# Progress goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/build-tools
PATH=$tools/bin:$PATH
missing=()

# need PACKAGE COMMAND...: notes the Debian package as missing unless the command succeeds.
need() {
    "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}

need_program() { need "$1" command -v "${2:-$1}"; }

need_header() { need "$1" cc -E -include "$2" -x c /dev/null; }

python_headers() { python3 -c 'import sysconfig; print(sysconfig.get_path("include"))'; }

need_python_headers() { need python3-dev test -f "$(python_headers)/Python.h"; }

install_missing() {
    ((${#missing[@]})) || return 0
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    if ! command -v apt-get >/dev/null || ! "${as_root[@]}" apt-get update -qq >&2 ||
        ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2; then
        echo "Some packages are missing. On Debian or Ubuntu, run this and try again:" >&2
        echo "  sudo sh -c 'apt-get update && apt-get install ${missing[*]}'" >&2
        exit 1
    fi
    missing=()
}

# Installs Python tools that the distribution lacks into build-tools/, which is on the PATH.
install_from_pypi() {
    need python3-venv python3 -c 'import ensurepip'
    install_missing
    [[ -x $tools/venv/bin/pip ]] || python3 -m venv "$tools/venv"
    "$tools/venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
    mkdir -p "$tools/bin"
    for program in "${@%%[<>=~]*}"; do
        [[ ! -x $tools/venv/bin/$program ]] || ln -sf "../venv/bin/$program" "$tools/bin/"
    done
    hash -r
}

have_nvcc() { command -v nvcc || command -v /usr/local/cuda/bin/nvcc; }

need_test_tools() {
    need check pkg-config --exists check
    need_program g++
    need_program python3
}

need_rust_tools() {
    need_program cargo
    for crate in bindgen libloading pkg-config; do
        need "librust-$crate-dev" compgen -G "/usr/share/cargo/registry/$crate-*"
    done
}

# Also installs whatever the caller has noted with `need`.
install_build_tools() {
    need_program gcc cc
    need_header libc6-dev stdio.h
    need_header zlib1g-dev zlib.h
    need_program meson
    need_program ninja-build ninja
    need_program pkg-config
    if have_nvcc >/dev/null; then need_program g++; fi
    install_missing
    if [[ $(meson --version) == 0.* ]]; then install_from_pypi 'meson>=1.0'; fi
}

have_gpu() { nvidia-smi -L >/dev/null 2>&1; }

# configure FOLDER OPTION...
configure() {
    if [[ -f $1/build.ninja ]]; then
        meson setup --reconfigure "$1" "$root" "${@:2}" >&2
    else
        meson setup "$1" "$root" "${@:2}" >&2
    fi
}
