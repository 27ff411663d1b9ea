#!/usr/bin/env bash
# Runs the quick tests on a Windows build of Python, under Wine. Any arguments go to pytest.
#
# It needs micromamba, uv, and Debian's packages wine, wine64 and binutils-mingw-w64-x86-64.
# The first run sets up a folder of its own, which later runs use again. Delete that to start afresh.
set -euo pipefail
cd "$(dirname "$0")/.."

home=${TREEAI_WINE:-${XDG_CACHE_HOME:-$HOME/.cache}/treeai-wine}
python=$home/python
version=3.11 # later ones ask WMI about the platform, which crashes Wine 8

export WINEPREFIX=$home/prefix WINEDEBUG=-all
# NumPy needs Microsoft's own C runtime. Nothing needs .NET or a web engine, and a crash must not wait in a debugger.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml,winedbg.exe="
export WINEPATH="Z:$python;Z:$python/Scripts;Z:$python/Library/bin"
unset PYTHONPATH

# Under Wine, Python cannot start unless its three streams are pipes.
windows_python() {
  : | wine "$python/python.exe" "$@" 2>&1 | cat
}

# Wheels that are written in Rust import ProcessPrng, which Wine 8 lacks. This DLL forwards it to its older twin.
add_random_numbers() {
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$home/forward.def"
  x86_64-w64-mingw32-as -o "$home/empty.o" /dev/null
  x86_64-w64-mingw32-ld --shared --entry 0 -o "$python/bcryptprimitives.dll" "$home/empty.o" "$home/forward.def"
}

if [[ ! -e $home/ready ]]; then
  mkdir -p "$home"
  micromamba create -q -y -p "$python" --platform win-64 -c conda-forge "python=$version"
  rm -rf "${python:?}/lib" # packages that were laid out for Linux. Wine would take the folder for Lib
  add_random_numbers
  wine winecfg -v win10
  touch "$home/ready"
fi

uv pip install -q --target "$python/Lib/site-packages" --python-platform windows --python-version "$version" \
  --only-binary :all: -r pyproject.toml --extra test pip hatchling editables
windows_python -m pip install -q --disable-pip-version-check --no-index --no-deps --no-build-isolation -e .
# Under Wine, Dask hangs as it calibrates its clock, and Pango complains of the fonts although it draws them well.
windows_python -m pytest --quick --ignore tests/scenarios/sweep/test_cluster.py \
  --deselect tests/tools/cli/test_graph.py::test_a_picture_can_be_piped_and_nothing_else_is_said "$@"
