import importlib
import os
import platform
import sys

NAMES = (
    "battle",
    "colony",
    "crowd",
    "assignment",
    "senses",
    "claims",
    "turns",
    "shipped",
    "loading",
    "saving",
    "edits",
    "keystrokes",
    "recording",
    "py_trees_recording",
    "studio",
    "editor",
    "what_if",
    "sweep",
    "explore",
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"There is no benchmark {min(unknown)}. There are: {', '.join(NAMES)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every new process would compile treeai again
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    for name in sys.argv[1:] or NAMES:
        print(f"\n== {name}", flush=True)
        importlib.import_module(f"benchmarks.{name}").main()
