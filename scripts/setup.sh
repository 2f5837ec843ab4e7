# shellcheck shell=bash
# Sourced by the other scripts: goes to the project's root, and defines how to install and build.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here; make sure that the equivalents of these are installed: $*" >&2
    return
  fi
  local missing=() package as_root=()
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  [ -n "${package_lists_updated:-}" ] || "${as_root[@]}" apt-get update -qq
  package_lists_updated=1
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs the compiler and the libraries that cureduce is built with.
install_build_tools() {
  local packages=(g++ make cmake pkg-config libglib2.0-dev libclang-16-dev libjansson-dev libsqlite3-dev
    libarchive-dev help2man)
  command -v npm >/dev/null || packages+=(npm ca-certificates)
  install_packages "${packages[@]}"
}

# Prints the path of a conda client, or fails if there is none.
conda_client() { command -v micromamba || command -v mamba || command -v conda; }

# conda_install FOLDER PACKAGE...
# Creates a conda environment in FOLDER with these packages from conda-forge. One that is there is
# reused if it has the same packages and the checkout has not moved, since an environment cannot move.
conda_install() {
  local folder=$1 client log
  shift
  [ "$(cat "$folder/.packages" 2>/dev/null)" != "$PWD $*" ] || return 0
  if ! client=$(conda_client); then
    echo "Install micromamba, mamba or conda, which this needs for: $*" >&2
    exit 2
  fi
  echo "Installing from conda-forge into $folder: $*" >&2
  rm -rf "$folder"
  if ! log=$("$client" create -y -p "$PWD/$folder" --override-channels -c conda-forge "$@" 2>&1); then
    echo "$log" >&2
    exit 2
  fi
  echo "$PWD $*" >"$folder/.packages"
}

# Exports CUDA_HOME: an installed toolkit, or else conda-forge's, in .toolkit.
install_toolkit() {
  local nvcc root
  nvcc=$(readlink -f "$(command -v nvcc || echo /nonexistent)")
  for root in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${nvcc%/bin/nvcc}" "${CONDA_PREFIX:-}" \
    /usr/local/cuda /opt/cuda "$PWD/.toolkit"; do
    [ -n "$root" ] || continue
    if compgen -G "$root/lib*/libnvrtc.so*" >/dev/null ||
      compgen -G "$root/lib/*-linux-gnu/libnvrtc.so*" >/dev/null; then
      export CUDA_HOME=$root
      return
    fi
  done
  if ! conda_client >/dev/null; then
    echo "No CUDA toolkit found. Install one, or install micromamba so that this script can." >&2
    exit 2
  fi
  conda_install .toolkit cuda-version=13.0 cuda-nvrtc-dev cuda-nvcc-impl cuda-cudart-dev cuda-cccl
  export CUDA_HOME=$PWD/.toolkit
}

# build FOLDER TARGET [CMAKE OPTION...]
build() {
  cmake -S . -B "$1" --log-level=WARNING "${@:3}" >/dev/null
  cmake --build "$1" --target "$2" --parallel "$(nproc)" >/dev/null
  # cureduce also looks for a folder "toolkit" beside itself, so it then runs without CUDA_HOME.
  [ "$CUDA_HOME" != "$PWD/.toolkit" ] || ln -sfn "$CUDA_HOME" "$1/toolkit"
}

install_build_tools
install_toolkit
