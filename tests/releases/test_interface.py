"""Today's code offers all that each release did, and the comparison notices when it does not."""

import importlib.util
import sys

import click
import pytest
from click.testing import CliRunner

from tests.releases import interface, python_api, samples

each_release = pytest.mark.parametrize("release", samples.RELEASES, ids=lambda folder: folder.name)
# Each has its upgrade step in CHANGELOG.md.
DELIBERATE = {
    "source Query: the default of keep_last was False, and is True",
    "treeai.Watcher: the default of keep_state was False, and is True",
    "treeai.World.reload: the default of keep_state was False, and is True",
    "treeai.World.restore: the default of on_change was 'refuse', and is 'restart'",
}


@each_release
def test_names_and_signatures_are_kept(release, tmp_path):
    assert set(python_api.breaks(samples.read(release / "api.json"), interface.names(tmp_path))) <= DELIBERATE


@each_release
def test_yaml_keys_are_kept(release, tmp_path):
    for name, schema in interface.schemas(tmp_path).items():
        assert list(interface.lost_keys(samples.read(release / f"{name}_keys.json"), schema)) == []


@each_release
def test_a_lost_yaml_key_is_noticed(release, tmp_path):
    def without_budget(part):
        if isinstance(part, dict):
            return {key: without_budget(value) for key, value in part.items() if key != "budget"}
        return list(map(without_budget, part)) if isinstance(part, list) else part

    schema = without_budget(interface.schemas(tmp_path)["asset"])
    lost = list(interface.lost_keys(samples.read(release / "asset_keys.json"), schema))
    assert lost
    assert all(path.endswith("Query budget") for path in lost)


LIBRARY = """
__all__ = ["Door", "Gate", "knock"]
def knock(door, times=1, *, loud=False): ...
class _Hinged:
    def swing(self, angle): ...
class Door(_Hinged):
    def __init__(self, width):
        self.width = width
    def __enter__(self): ...
class Gate(Door): ...
"""


@pytest.fixture
def breaks_after(tmp_path, monkeypatch):
    """The breaks that one edit makes in a small library."""

    def describe(text, file):
        file.write_text(text, encoding="utf-8")
        spec = importlib.util.spec_from_file_location("library", file)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "library", module)
        spec.loader.exec_module(module)
        return python_api.describe(module)

    def breaks_after(old, new):
        assert old in LIBRARY
        released = describe(LIBRARY, tmp_path / "released.py")
        return list(python_api.breaks(released, describe(LIBRARY.replace(old, new), tmp_path / "today.py")))

    return breaks_after


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        (', "knock"', "", "library.knock is gone"),
        ("times=1", "count=1", "library.knock: the parameter times is gone"),
        ("times=1", "times=2", "library.knock: the default of times was 1, and is 2"),
        ("times=1", "times", "library.knock: the default of times was 1, and is (required)"),
        ("times=1", "hand=0, times=1", "library.knock: the parameter times moved"),
        ("times=1, *", "*, times=1", "library.knock: the parameter times became keyword_only"),
        ("door,", "door, /,", "library.knock: the parameter door became positional_only"),
        ("loud=False", "loud=False, hand", "library.knock: the new parameter hand is required"),
        ("Door(_Hinged)", "Door", "library.Door.swing is gone"),
        ("self.width =", "self._width =", "library.Door.width is gone"),
        ("__enter__", "enter", "library.Door.__enter__ is gone"),
        ("self, width", "self, width, height", "library.Door: the new parameter height is required"),
        ("Gate(Door)", "Gate(_Hinged)", "library.Gate: Door is no longer among its bases"),
    ],
)
def test_a_break_is_noticed(breaks_after, old, new, problem):
    assert problem in breaks_after(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"knock"]', '"knock", "ring"]\ndef ring(): ...'),
        ("times=1", "times=1, hand=0"),
        ("*, loud", "loud"),
        ("angle", "angle=90"),
        ("_Hinged", "_Swinging"),
        ("self.width = width", "self._width = width\n    @property\n    def width(self): ..."),
    ],
)
def test_a_compatible_change_is_allowed(breaks_after, old, new):
    assert breaks_after(old, new) == []


@pytest.mark.parametrize(
    ("option", "problems"),
    [
        (click.Option(["-p", "--pace"], type=click.Choice(["slow", "fast", "mad"])), []),
        (click.Option(["--pace"], type=click.Choice(["slow", "fast"])), ["go -p is gone"]),
        (
            click.Option(["-p", "--pace"], type=click.Choice(["slow", "fast"]), required=True),
            ["go: the default of --pace was None, and is (required)"],
        ),
        (
            click.Option(["-p", "--pace"], type=click.Choice(["slow"])),
            [f"go {flag}: fast is no longer among its choices" for flag in ("-p", "--pace")],
        ),
    ],
)
def test_flags_are_compared(option, problems):
    def facts(option):
        return interface.command_facts("go", CliRunner().invoke(click.Command("go", params=[option]), "--help").output)

    released = facts(click.Option(["-p", "--pace"], type=click.Choice(["slow", "fast"])))
    assert list(python_api.breaks(released, facts(option))) == problems
