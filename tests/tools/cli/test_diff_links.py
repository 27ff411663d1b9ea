import shutil
from pathlib import Path

import pytest

from tests.git import git
from tests.links import make_link


def commit(folder="."):
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Save"]):
        git(*arguments, folder=folder)


def tree(seconds, name="rest"):
    return f"behavior_tree: {name}\nroot: {{wait: {seconds}}}"


def link(name, target):
    Path(name).unlink(missing_ok=True)
    make_link(name, target)


@pytest.fixture
def diff(write, monkeypatch, treeai_cli):
    """Runs `treeai diff` in a project whose one tree calls the tree `rest`."""
    write("assets: [trees]", "game/treeai.yaml")
    write("behavior_tree: top\nroot: {subtree: rest}", "game/trees/top.yaml")
    monkeypatch.chdir("game")
    return lambda *arguments: treeai_cli("diff", *arguments).output


@pytest.mark.parametrize("target", ["store/rest.txt", "store/rest.yaml", "trees/rest.yaml"])
@pytest.mark.parametrize("selection", [[], ["trees/link.yaml"]])
def test_a_link_leads_to_its_target_as_it_was(diff, write, target, selection):
    write(tree(1), f"game/{target}")
    link("step", target)
    link("trees/link.yaml", "../step")
    link("loop", "loop")
    commit()
    assert diff("HEAD", *selection) == "no changes\n"
    write(tree(2), f"game/{target}")
    assert "duration: 1 → 2" in diff("HEAD", *selection)


@pytest.mark.parametrize("selection", [[], ["trees/link.yaml"]])
def test_a_link_that_leads_elsewhere_now_is_a_change(diff, write, selection):
    write(tree(1), "game/one.txt")
    write(tree(2), "game/two.txt")
    link("trees/link.yaml", "../one.txt")
    commit()
    link("trees/link.yaml", "../two.txt")
    assert "duration: 1 → 2" in diff("HEAD", *selection)


def test_a_listed_folder_may_be_a_link(diff, write):
    write("assets: [trees, more]", "game/treeai.yaml")
    write(tree(1), "game/store/rest.yaml")
    link("more", "store")
    commit()
    write(tree(2), "game/store/rest.yaml")
    assert "duration: 1 → 2" in diff("HEAD")


def test_a_link_out_of_the_repository_is_followed_only_while_it_is_there(diff, write):
    write(tree(1), "outside.yaml")
    link("trees/link.yaml", "../../outside.yaml")
    commit()
    assert diff("HEAD") == "no changes\n"
    Path("trees/link.yaml").unlink()
    write(tree(1), "game/trees/rest.yaml")
    assert "HEAD:trees/top.yaml:2" in diff("HEAD")


@pytest.fixture
def submodule(diff, write):
    library = write(tree(1), "library/rest.yaml").parent
    commit(library)
    git("init")
    git("submodule", "add", library, "trees/library")
    commit()


@pytest.mark.parametrize("selection", [[], ["trees/library/rest.yaml"]])
def test_a_submodule_is_read_at_the_commit_that_the_revision_names(diff, submodule, write, selection):
    assert diff("HEAD", *selection) == "no changes\n"
    write(tree(2), "game/trees/library/rest.yaml")
    commit("trees/library")
    commit()
    assert "duration: 1 → 2" in diff("HEAD~1", *selection)


def test_a_removed_submodule_has_a_past(diff, submodule, write):
    git("rm", "trees/library")
    write(tree(2), "game/trees/rest.yaml")
    assert "duration: 1 → 2" in diff("HEAD")


def test_a_missing_commit_matters_only_in_a_submodule_with_assets(diff, write):
    write(tree(1), "game/trees/rest.yaml")
    commit()
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},trees/library")
    git("commit", "-m", "Add a submodule")
    write(tree(1, "other"), "game/trees/library/other.yaml")
    assert diff("HEAD").startswith("trees/library: error: this submodule lacks the commit that 'HEAD' names")
    shutil.rmtree("trees/library")
    assert diff("HEAD") == "no changes\n"
