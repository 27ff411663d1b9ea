"""Assets from a zip, a package and memory."""

import importlib.resources
import io
import sys
import zipfile
from pathlib import Path

import pytest

import treeai


def tree(name, root="{wait: 5}"):
    return f"behavior_tree: {name}\nroot: {root}\n"


FILES = {
    "ai/z.yaml": tree("z"),
    "ai/b/deep/d.YML": tree("d"),
    "ai/b/e.yaml": tree("e"),
    "ai/c.yaml": tree("c", "{subtree: e}"),
    "ai/a.yaml/f.yaml": tree("f"),
    **dict.fromkeys(["ai/treeai.yaml", "ai/.hidden.yaml", "ai/.git/x.yaml", "ai/notes.txt", "other.yaml"], "]["),
}


def zipped(files, file="game.zip"):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return zipfile.Path(file)


def refusal(*places):
    with pytest.raises(treeai.AssetError) as caught:
        treeai.load(*places)
    return str(caught.value)


@pytest.fixture(autouse=True)
def folder(write):
    for name, text in FILES.items():
        write(text, name)


@pytest.mark.parametrize(
    "place",
    [
        lambda: "ai",
        lambda: zipped(FILES) / "ai",
        lambda: zipfile.Path(zipped(FILES).root, "ai"),
        lambda: zipped(FILES, io.BytesIO()) / "ai",
        lambda: zipped({"/": ""} | {name[3:]: FILES[name] for name in FILES if "/" in name}, io.BytesIO()),
    ],
    ids=["folder", "zip", "no slash", "zip in memory", "a root that lists itself"],
)
def test_a_zip_has_the_order_and_the_skipping_rules_of_a_folder(place):
    assert treeai.load(place()).names("behavior_tree") == ["c", "z", "f", "e", "d"]


@pytest.mark.parametrize("entry", [".", "game.zip"])
def test_a_package_on_the_disk_or_in_a_zip(entry, monkeypatch):
    zipped(FILES | {"ai/__init__.py": ""})
    monkeypatch.syspath_prepend(Path(entry).absolute())
    package = importlib.resources.files("ai")
    del sys.modules["ai"]
    assert treeai.load(package).names("behavior_tree") == ["c", "z", "f", "e", "d"]
    assert treeai.load(package / "z.yaml").names("behavior_tree") == ["z"]


def test_places_are_read_in_the_order_given_and_a_file_only_once():
    root = zipped(FILES)
    assets = treeai.load(root / "ai/b/e.yaml", "ai/z.yaml", root / "ai/b")
    assert assets.names("behavior_tree") == ["e", "z", "d"]


def test_files_of_one_name_in_two_nameless_zips_are_both_read():
    assets = treeai.load(*(zipped({"a.yaml": tree(name)}, io.BytesIO()) for name in "xy"))
    assert assets.names("behavior_tree") == ["x", "y"]


@pytest.mark.parametrize("content", [tree("t", "Missing").encode("utf-16"), b"a: \xff\n", b" " * (2**24 + 1)], ids=len)
def test_errors_are_those_of_a_folder(content):
    Path("ai/z.yaml").write_bytes(content)
    expected = refusal("ai", "gone").replace("ai/z", "game.zip/ai/z").replace("gone", "game.zip/gone")
    root = zipped(FILES | {"ai/z.yaml": content})
    assert refusal(root / "ai", root / "gone") == expected


def test_a_reload_from_a_zip_that_is_closed_or_overwritten_is_refused_and_changes_nothing():
    root = zipped({"a.yaml": tree("a")})
    assets = treeai.load(root)
    world = treeai.World(assets)
    Path("game.zip").write_bytes(bytes(500))
    root.root.fp.seek(0, io.SEEK_END)  # past what is buffered
    for _ in range(2):
        with pytest.raises(treeai.AssetError, match=r"game.zip/a.yaml.*cannot read this file"):
            world.reload()
        root.root.close()
    assert world.assets is assets


def test_texts_have_located_errors_and_a_registry(registry):
    texts = {"guard.yaml": tree("guard", "Bark")}
    with pytest.raises(treeai.AssetError, match=r"(?s)guard.yaml:2:7.*root: Bark"):
        treeai.load_text(texts)
    registry.task(lambda ctx: None, name="Bark")
    assert treeai.load_text(texts, registry=registry).names("behavior_tree") == ["guard"]


@pytest.mark.parametrize("texts", [tree("a"), {"a.yaml": b"x"}, {1: "x"}])
def test_texts_of_the_wrong_type_are_refused(texts):
    with pytest.raises(TypeError, match="a mapping from names to texts"):
        treeai.load_text(texts)


@pytest.mark.parametrize("load", [treeai.load_text, lambda files: treeai.load(zipped(files))], ids=["text", "zip"])
def test_a_world_reloads_records_and_saves_but_is_not_watched(load, treeai_cli):
    world = treeai.World(load({"a.yaml": tree("a")}))
    world.spawn("npc", brain="a")
    with treeai.Recorder(world, "run.rec"):
        world.tick(1)
        assert world.reload() == []
    assert treeai_cli("view", "run.rec", "-o", "run.html").exit_code == 0
    world.save("world.save")
    assert treeai.World.restore("world.save", world.assets).actor("npc").brain.status == treeai.Status.RUNNING
    with pytest.raises(treeai.Error, match="not from a zip or from memory"):
        treeai.Watcher(world)


def test_a_folder_beside_a_zip_is_reloaded_and_can_be_watched(write):
    world = treeai.World(treeai.load(zipped(FILES) / "ai/b", "ai/c.yaml"))
    npc = world.spawn("npc", brain="c")
    world.tick(1)
    with treeai.Watcher(world):
        write(tree("c", "{subtree: d}"), "ai/c.yaml")
        assert world.reload() == [npc]


def test_a_failure_quotes_the_text_and_not_a_file_of_the_same_name():
    assets = treeai.load_text({"ai/z.yaml": "scenario: s\nexpect: [{at: 0, that: 1 > 2}]\nduration: 0"})
    [failure] = treeai.run_scenario(assets, "s", settings={"seed": 2}).failures
    assert "expect: [{at: 0, that: 1 > 2}]" in str(failure)
