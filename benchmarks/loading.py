"""Loading and checking a large tree, beside PyYAML and jsonschema on the whole document."""

import tempfile
import time
from pathlib import Path

import jsonschema
import yaml

import treeai
from treeai._assets.schemas import schemas

LINES = 20_000
HEADER = """\
behavior_tree: large
blackboard: {health: 100, ammo: 30, home: [0, 0]}
root:
  selector:
"""
# Each branch has its own numbers, so that no two expressions are the same.
BRANCH = """\
    - name: Branch {n}
      while: health > {n} and ammo != 0
      sequence:
        - condition: distance(self, home) < {n}
        - MoveTo: {{to: =home, speed: {n}.5}}
          timeout: {n}s
        - selector:
            - wait: {n}ms
              chance: 0.5
            - set: {{ammo: =ammo - {n}}}
"""


def move_to(ctx: treeai.Context, to: treeai.Position, speed: float = 1.0) -> None:
    """Stands for one of the game's tasks."""


def write_tree(folder, lines):
    path = Path(folder, f"tree_{lines}.yaml")
    branches = (BRANCH.format(n=n) for n in range(lines // BRANCH.count("\n")))
    path.write_text(HEADER + "".join(branches), encoding="utf-8")
    return path


def fastest(work, repeats):
    """In seconds of CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
        del result
    return min(times)


def main():
    registry = treeai.Registry()
    registry.task(move_to)
    validator = jsonschema.Draft7Validator(schemas(registry._catalog)["asset.schema.json"])
    with tempfile.TemporaryDirectory() as folder:
        tree, larger = write_tree(folder, LINES), write_tree(folder, 10 * LINES)
        ours = fastest(lambda: treeai.load(tree, registry=registry), 5)
        ours_larger = fastest(lambda: treeai.load(larger, registry=registry), 2)
        text = tree.read_text(encoding="utf-8")
    parsing = fastest(lambda: yaml.safe_load(text), 2)
    document = yaml.safe_load(text)
    checking = fastest(lambda: validator.validate(document), 2)
    rows = (
        (f"yaml.safe_load, {LINES:,} lines", parsing, ""),
        ("jsonschema on the whole document", checking, ""),
        (f"treeai.load, {LINES:,} lines", ours, f"{(parsing + checking) / ours:.1f} times as fast as both together"),
        (f"treeai.load, {10 * LINES:,} lines", ours_larger, f"{ours_larger / ours:.1f} times as long"),
    )
    for what, seconds, note in rows:
        print(f"{what:36}{seconds * 1000:8,.0f} ms  {note}".rstrip())
