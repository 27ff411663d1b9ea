"""Random edits to the shipped, recipe and case files, saved in several ways. With `-s`, it prints what was refused."""

import copy
import functools
import os
import random
import re
from collections import Counter
from pathlib import Path

import pytest
import yaml

from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.edits.stored import StoredFile
from treeai._language.yaml.edits.text import WRAPPED, YamlText
from treeai._language.yaml.edits.typed import Typed
from treeai._language.yaml.edits.writes import undoing, write_all
from treeai._language.yaml.files import normalized
from treeai._language.yaml.parser import parse

ROOT = Path(__file__).parents[4]
IS_THOROUGH = os.environ.get("HYPOTHESIS_PROFILE") == "thorough"
EDITS = 3  # one after the other, on each file
FOLDERS = ("trees", "plans", "scenarios", "examples", "treeai/_starter", "tests/cases")
SCALARS = [
    *(3, -0.5, 1e-7, True, None, "", "Succeed", "1s", "true", "12", "=a + b", "a, b", "a: b", "x # y", "it's", '"q"'),
    *("- a", "[a]", "*a", "why?", " pad ", "two\nlines\n", "tab\t", "é 😀", "-distance(a, b)", "long " * 30 + "end"),
]
TYPED = [
    ("a < b  # typed", "a < b"),
    ("[1, 'x']", [1, "x"]),
    ("max(a, b)", "max(a, b)"),
    ("# typed\nsequence:\n    - A  # typed\n    - wait: 1s", {"sequence": ["A", {"wait": "1s"}]}),
]
KEYS = ["new", "two words", "a: b", "7", "<<", "é"]


def read(text):
    parsed = parse(normalized(text), "")
    return None if parsed.diagnostics else [document.plain() for document in parsed.documents]


@functools.cache
def sources():
    files = sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.yaml"))
    pages = "".join(page.read_text(encoding="utf-8") for page in sorted(ROOT.glob("docs/guides/*recipes.md")))
    recipes = re.findall(r"```yaml\n(.*?)```", pages, re.DOTALL)
    return [text for text in [*(path.read_text(encoding="utf-8") for path in files), *recipes] if read(text)]


def commented(text):
    lines = []
    for number, line in enumerate(text.splitlines()):
        margin = line[: len(line) - len(line.lstrip())]
        lines += [f"{margin}# above {number}"] * (number % 3 == 0)
        lines += [line + f"  # beside {number}" * (number % 2 and "#" not in line)]
    return "\n".join(lines) + "\n"


def dumped(text, **style):
    return yaml.safe_dump_all(read(text), sort_keys=False, allow_unicode=True, **style)


FORMS = {
    "as it is": lambda text: text.encode(),
    "block": lambda text: dumped(text, default_flow_style=False, indent=4).encode(),
    "flow": lambda text: dumped(text, default_flow_style=True).encode(),
    "comments": lambda text: commented(text).encode(),
    "CRLF and a BOM": lambda text: commented(text).rstrip().replace("\n", "\r\n").encode("utf-8-sig"),
    "documents in UTF-16": lambda text: f"first: 1\r\n---\n{text}\n--- # last\rlast: cafe\u0301\n".encode("utf-16"),
}


def addresses(data, address=()):
    if isinstance(data, dict | list):
        for step in data if isinstance(data, dict) else range(len(data)):
            yield (*address, step)
            yield from addresses(data[step], (*address, step))


def at(data, address):
    return at(data[address[0]], address[1:]) if address else data


def any_value(rng, depth=0):
    """A value for an edit, and the data that it means."""
    kind = rng.random()
    if kind < 0.15:
        text, data = rng.choice(TYPED)
        return Typed(text), copy.deepcopy(data)
    if kind < 0.6 or depth == 3:
        return (rng.choice(SCALARS),) * 2
    parts = [any_value(rng, depth + 1) for _ in range(rng.randrange(3))]
    sides = [[part[side] for part in parts] for side in (0, 1)]
    keys = rng.sample(KEYS, len(parts))
    return sides if kind < 0.75 else [dict(zip(keys, side, strict=True)) for side in sides]


def any_edit(rng, data):
    """Make an edit to the data, and give the same as a function of a text, and the addresses whose lines may change."""
    every = list(addresses(data))
    address = rng.choice(every)
    parent = at(data, address[:-1])
    step = address[-1]
    old = parent[step]
    value, meant = any_value(rng)
    key = rng.choice(KEYS)
    lists = [one for one in every if isinstance(at(data, one), list) and one[: len(address)] != address]
    target = rng.choice(lists or [None])
    index = target and rng.randint(0, len(at(data, target)))
    match rng.choice(["set", "add", "rename", "insert", "delete", "move", "move", "wrap", "expand", "paste", "append"]):
        case "set" if len(address) > 1:
            parent[step] = meant
            return "set", lambda text: text.set(address, value), [address]
        case "add" if isinstance(old, dict) and key not in old:
            entries = list(old.items())
            entries.insert(rng.randint(0, len(old)), (key, meant))
            parent[step] = dict(entries)
            return "add", lambda text: text.add_key((*address, key), value, list(dict(entries))), [(*address, None)]
        case "rename" if isinstance(parent, dict) and key not in parent:
            at(data, address[:-2])[address[-2]] = {key if one == step else one: parent[one] for one in parent}
            return "rename", lambda text: text.rename_key(address, key), [address]
        case "insert" if target:
            at(data, target).insert(index, meant)
            return "insert", lambda text: text.insert((*target, index), value), [(*target, None)]
        case "delete" if len(every) > 20 and (len(address) > 1 or len(data) > 1):
            del parent[step]
            return "delete", lambda text: text.delete(address), [address]
        case "move" if target and len(address) > 1:
            items = at(data, target)
            items.insert(index, old)
            del parent[step + 1 if parent is items and index <= step else step]
            return "move", lambda text: text.move(address, (*target, index)), [address, (*target, None)]
        case "wrap":
            parent[step] = {"sequence": [old]}
            return "wrap", lambda text: text.wrap(address, {"sequence": [WRAPPED]}), [address]
        case "expand" if not isinstance(old, dict | list):
            parent[step] = {"count": old, key: meant}
            return "expand", lambda text: text.expand(address, {key: value}, "count"), [address]
        case "paste" if target and isinstance(step, int) and len(address) > 1:
            at(data, target).insert(index, copy.deepcopy(old))
            return "paste", lambda text: text.paste(target, text.copy(address), index), [(*target, None)]
        case "append" if rng.random() < 0.3:
            data.append({"name": meant})
            return "append", lambda text: text.append_document({"name": value}), []
    return any_edit(rng, data)


def lines_of(text, address):
    """The lines, by PyYAML's marks, that an edit at an address may change. One that ends in None adds an entry."""
    roots = [root for root in yaml.compose_all(text, yaml.CBaseLoader) if root.value != ""]
    node = roots[address[0]]
    first = node
    holder = None
    for step in address[1:]:
        if node.flow_style:  # a line of flow style is one node's, and may become a block
            break
        if step is None:
            return {first.start_mark.line, node.start_mark.line}  # a new first key goes after the dash
        holder = first
        siblings = node.value
        is_item = isinstance(step, int)
        first, node = (siblings[step],) * 2 if is_item else next(one for one in siblings if one[0].value == step)
    last = node
    while not isinstance(last, yaml.ScalarNode) and not last.flow_style:
        last = last.value[-1] if isinstance(last, yaml.SequenceNode) else last.value[-1][1]
    lines = text.split("\n")
    start = first.start_mark.line
    end = last.end_mark.line
    while start and re.fullmatch(r"\s*(#.*|-|---.*)?", lines[start - 1]):
        start -= 1
    while end + 1 < len(lines) and re.fullmatch(r"\s*(#.*|---.*)?", lines[end + 1]):
        end += 1
    # A key that loses its last entry gains a `[]`, and an entry after a dash hands its dash to the next.
    kin = set()
    if holder and len(siblings) == 1:
        kin = {holder.start_mark.line}
    elif holder and holder.start_mark.line == first.start_mark.line:
        kin = {end + 1}
    return {*range(start, end + 1), *kin}


def check_other_lines(before, after, touched):
    """Every other line is still there, in order and with its own line end."""
    allowed = set().union(*(lines_of(normalized(before), address) for address in touched))
    old = before.splitlines(keepends=True)
    new = after.splitlines(keepends=True)
    if not before.endswith("\n"):  # the last line may gain or lose an end
        old, new = before.splitlines(), after.splitlines()
    remaining = iter(new)
    assert [line for number, line in enumerate(old) if number not in allowed and line not in remaining] == []


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_an_edit_gives_what_was_meant_changes_nothing_else_and_is_undone(form, tmp_path):
    path = tmp_path / "a.yaml"
    reasons = Counter()
    count = 0
    for seed, source in enumerate(sources() * 5 if IS_THOROUGH else sources()[list(FORMS).index(form) % 3 :: 3]):
        rng = random.Random(f"{form} {seed}")
        original = FORMS[form](source)
        file = StoredFile.of(path, original)
        text = YamlText(file.text)
        for _ in range(EDITS if read(file.text) else 0):
            meant = read(text.text)
            name, edit, touched = any_edit(rng, meant)
            count += 1
            try:
                edited = edit(text)
            except Refused as refusal:
                reasons[re.sub(r"'.*?'|\d+", "_", str(refusal))] += 1
                continue
            assert repr(read(edited.text)) == repr(meant)
            check_other_lines(text.text, edited.text, touched)
            if name not in ("set", "delete"):
                assert not Counter(re.findall(r"# \w+ \d+", text.text)) - Counter(re.findall(r"# \w+ \d+", edited.text))
            if form.startswith("CRLF"):
                assert not re.search(r"(?<!\r)\n", edited.text)
            text = edited
        path.write_bytes(original)
        writes = [file.changed_to(text.text)]
        write_all(writes, tmp_path)
        assert StoredFile.read(path).text == text.text
        write_all(undoing(writes), tmp_path)
        assert path.read_bytes() == original
    print(f"\n{form}: {reasons.total()} of {count} refused", *reasons.most_common(), sep="\n  ")
    assert count > 40
    assert sum(times for reason, times in reasons.items() if not re.search("alias|merge key", reason)) <= count / 100
    assert reasons.total() <= count / 10
