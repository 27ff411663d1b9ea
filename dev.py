"""Runs a tool in this checkout's virtual environment, which it first sets up if need be.

python dev.py studio           the studio, on the shipped battles
python dev.py demo             both shipped battles
python dev.py test [ARGS]      the tests; with --quick, all but the slow and the browser tests
python dev.py lint             ruff, mypy and import-linter
python dev.py docs             the manual as a site, in site/index.html
python dev.py reference        writes the generated pages of docs/reference again
python dev.py bench [NAMES]    the benchmarks
python dev.py treeai [ARGS]    the treeai command
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if os.name == "nt" else "bin")

# Each job's extras, and its commands. Further arguments go to the last command.
JOBS = {
    "studio": ("", ["treeai studio squad_skirmish"]),
    "demo": ("", ["treeai run squad_skirmish", "treeai run lane_battle"]),
    "test": ("test", ["pytest -n auto"]),
    "lint": ("test,lint", ["ruff check", "ruff format --check", "mypy", "lint-imports"]),
    "docs": ("docs", ["sphinx-build --fresh-env --fail-on-warning --quiet --conf-dir scripts/site . site"]),
    "reference": ("", ["python -m scripts.reference"]),
    "bench": ("bench", ["python -m benchmarks"]),
    "treeai": ("", ["treeai"]),
}


def call(tool, *arguments, cwd=ROOT):
    if status := subprocess.call([TOOLS / tool, *arguments], cwd=cwd):
        sys.exit(status)


def set_up(extras):
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    stamp = VENV / f"installed-{digest[:16]}"
    if stamp.exists():
        return
    print("Installing into .venv ...", file=sys.stderr, flush=True)
    if not (VENV / "pyvenv.cfg").exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    call("python", "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e", f".[{extras}]" if extras else ".")
    stamp.touch()


def main(job="", *arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("treeai needs Python 3.11 or later")
    if job not in JOBS:
        sys.exit(__doc__)
    extras, commands = JOBS[job]
    set_up(extras)
    for command in commands:
        more = arguments if command is commands[-1] else ()
        call(*command.split(), *more, cwd=Path.cwd() if job == "treeai" else ROOT)


if __name__ == "__main__":
    main(*sys.argv[1:])
