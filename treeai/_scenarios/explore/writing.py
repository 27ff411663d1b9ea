"""A find, and an inferred block, as YAML."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from treeai._assets.scenarios.scenario import Scenario
from treeai._language.yaml.edits.scalars import is_plain, spelled, spelled_key
from treeai._language.yaml.items import Item
from treeai._scenarios.explore.trials import Trial, Trials

_WIDEST = 120
_NO_ERROR = {
    "always": True,
    "description": "It runs to its end without an error",
}  # only a scenario that expects is a test


def body_of(trials: Trials, trial: Trial) -> str:
    """The scenario of a trial, but for its first line, which has the name."""
    scenario = trials.scenario_of(trial)
    keys: dict[str, Any] = {key: item for key, item in scenario.written.value.items() if key != Scenario.kind}
    keys["seed"] = trial.seed
    keys["timeline"] = [one.written for one in trials.spawns]
    keys["timeline"] += [one.written.value | {"at": _short(one.at)} for one in scenario.timeline[len(trials.spawns) :]]
    keys["expect"] = [one.written for one in scenario.expect] or [_NO_ERROR]
    if trial.mocks:
        keys["mocks"] = dict(keys["mocks"].value)
    for name, _ in trial.mocks:
        results, own = [result.value for result in scenario.mocks[name].results], keys["mocks"][name]
        keys["mocks"][name] = own.value | {"results": results} if isinstance(own.value, dict) else results
    last = ("timeline", "expect", "explore", "metrics", "presets")
    order = sorted(keys, key=lambda key: last.index(key) if key in last else -2 if key == "seed" else -1)
    return yaml_of({key: keys[key] for key in order}, scenario)


def yaml_of(keys: Mapping[str, Any], scenario: Scenario) -> str:
    return "".join(f"{line}\n" for line in _block(Item.of(keys, scenario.at), ""))


def with_name(name: str, body: str) -> str:
    return f"{Scenario.kind}: {spelled(name, '', in_flow=False)}\n{body}"


def free_names(scenario: str, taken: Collection[str]) -> Iterator[str]:
    """Names for a scenario's finds. They do as file names too."""
    stem = "".join(char if char.isalnum() else "_" for char in scenario)[:100]
    return (name for number in count(1) if (name := f"{stem}_find_{number}") not in taken)


def write_new(folder: Path, names: Iterator[str], body: str) -> Path:
    """Write a find under the first of those names that no file has."""
    folder.mkdir(parents=True, exist_ok=True)
    while True:
        name = next(names)
        try:
            with (folder / f"{name}.yaml").open("x", encoding="utf-8", newline="\n") as file:
                file.write(with_name(name, body))
        except FileExistsError:
            continue
        return folder / f"{name}.yaml"


def _short(time: float) -> float:
    return int(time) if time == int(time) else time


def _block(mapping: Item, indent: str) -> Iterator[str]:
    """A list of mappings has a line for each, and all else is on one line if it fits."""
    for key, item in mapping.value.items():
        start = f"{indent}{spelled_key(key, '')}:"
        line = f"{start} {on_one_line(item)}"
        if _has_rows(item):
            yield from (start, *(f"{indent}  - {on_one_line(row)}" for row in item.value))
        elif isinstance(item.value, dict) and (len(line) > _WIDEST or any(map(_has_rows, item.value.values()))):
            yield from (start, *_block(item, f"{indent}  "))
        else:
            yield line


def _has_rows(item: Item) -> bool:
    return isinstance(item.value, list) and any(isinstance(row.value, dict) for row in item.value)


def on_one_line(item: Item) -> str:
    if isinstance(item.value, dict):
        return "{" + ", ".join(f"{spelled_key(key, '')}: {on_one_line(part)}" for key, part in item.value.items()) + "}"
    if isinstance(item.value, list):
        return "[" + ", ".join(map(on_one_line, item.value)) + "]"
    is_as_typed = type(item.value) in (int, float) and is_plain(item.text, in_flow=True) and item.text[-1].isdigit()
    return item.text if is_as_typed else spelled(item.value, "", in_flow=True)  # 007 may be a name
