from pathlib import Path

import pytest

GUARD = "behavior_tree: guard  # the guard\nroot: {log: é🙂}\n"
TOP = "{behavior_tree: top, description: é🙂, root: {subtree: guard}}\n"


@pytest.fixture
def project(write):
    write("assets: [ai]\npolicy: few  # few\n", "treeai.yaml")
    write(GUARD, "ai/guard.yaml")
    write(TOP, "ai/top.yaml")
    write("capacity_policy: few\n", "ai/few.yaml")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_dry_run_shows_the_lines_and_writes_nothing(treeai_cli, project):
    before = contents()
    assert treeai_cli("rename", "tree:guard", "sentry", "--dry-run").output.splitlines() == [
        "ai/guard.yaml:1: behavior_tree: sentry  # the guard",
        "ai/top.yaml:1: {behavior_tree: top, description: é🙂, root: {subtree: sentry}}",
        "would rename the tree 'guard' to 'sentry': 2 places in 2 files",
    ]
    assert contents() == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_keeps_its_encoding_line_ends_and_accents(treeai_cli, project, encoding, line_end):
    text = f"# a note\n{TOP}".replace("\n", line_end).replace("é", "e\u0301")
    Path("ai/top.yaml").write_bytes(text.encode(encoding))
    assert treeai_cli("rename", "behavior_tree:guard", "sentry").exit_code == 0
    assert Path("ai/top.yaml").read_bytes() == text.replace("guard", "sentry").encode(encoding)


def test_the_project_file_is_changed_too_from_any_folder(treeai_cli, project, monkeypatch):
    monkeypatch.chdir("ai")
    assert treeai_cli("rename", "capacity_policy:few", "some").exit_code == 0
    assert Path("../treeai.yaml").read_text() == "assets: [ai]\npolicy: some  # few\n"


def test_an_asset_that_the_game_is_given_is_renamed(treeai_cli, project, write):
    plugin = """
        import treeai

        class Arena(treeai.Game):
            boss: treeai.TreeName

        def register(registry):
            registry.game(Arena)
    """
    write(plugin, "arena_game.py")
    write("assets: [ai]\nplugins: [arena_game]\ngame: {Arena: {boss: guard}}\n", "treeai.yaml")
    write("{scenario: s, duration: 1}", "ai/s.yaml")
    assert treeai_cli("rename", "tree:guard", "sentry").exit_code == 0
    assert "{boss: sentry}" in Path("treeai.yaml").read_text()


@pytest.mark.parametrize(("old", "new", "reason"), [("tree:guard", "top", "taken"), ("tree:gone", "x", "unknown tree")])
def test_a_refusal_exits_with_2_and_changes_nothing(treeai_cli, project, old, new, reason):
    before = contents()
    result = treeai_cli("rename", old, new)
    assert (result.exit_code, contents()) == (2, before)
    assert reason in result.stderr


def test_a_broken_project_is_shown_and_left_alone(treeai_cli, project, write):
    write("behavior_tree: broken\nroot: {subtree: guard", "ai/broken.yaml")
    before = contents()
    result = treeai_cli("rename", "tree:guard", "sentry")
    assert (result.exit_code, contents()) == (2, before)
    assert "ai/broken.yaml:2" in result.stderr


def test_one_read_only_file_stops_all(treeai_cli, project):
    Path("ai/top.yaml").chmod(0o444)
    before = contents()
    result = treeai_cli("rename", "tree:guard", "sentry")
    assert (result.exit_code, contents()) == (2, before)
    assert "read-only" in result.stderr


def test_a_name_that_is_folded_over_two_lines_is_renamed(treeai_cli, project, write):
    write("behavior_tree: night\n  watch\nroot: Fail\n", "ai/watch.yaml")
    assert treeai_cli("rename", "tree:night watch", "owl").output.startswith("ai/watch.yaml:1: behavior_tree: owl\nren")
