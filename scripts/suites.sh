# shellcheck shell=bash
# Sourced by the scripts that run a ctest suite. tests/CMakeLists.txt gives each test its suite's label.
# shellcheck source=scripts/setup.sh
. "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# The cpu side is tested with both host compilers, and reduced Fortran and Python with their own
# compilers. The tests that kill processes use ps and pgrep.
install_packages clang-16 libclang-rt-16-dev gfortran python3 procps

# run_suite FOLDER LABELS [CTEST OPTION...]
# Builds FOLDER, which is build or build-sanitized, runs the tests whose label matches the regular
# expression LABELS, and lists those that skipped.
run_suite() {
  local options=(-DCUREDUCE_WERROR=ON)
  [ "$1" = build ] || options+=(-DCUREDUCE_SANITIZE=ON "-DCUREDUCE_DOWNLOADS=$PWD/build/downloads")
  echo "Building $1/" >&2
  build "$1" all "${options[@]}"
  ctest --test-dir "$1" -L "$2" --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:3}"
  grep -h '# SKIP' "$1/Testing/Temporary/LastTest.log" || true
}
