import json

from jsonschema import Draft7Validator


def test_a_projects_own_tasks_are_added_even_while_its_assets_are_broken(write, treeai_cli, tmp_path, monkeypatch):
    write("assets: [trees]", "treeai.yaml")
    write("task: Climb\nparameters: {height: number}\n---\nbehavior_tree: broken\nroot: [", "trees/a.yaml")
    write("scenario: s\nduration: 1\nmocks: {Patrol: running}", "trees/b.yaml")
    monkeypatch.chdir("trees")
    assert treeai_cli("schema").exit_code == 0
    validator = Draft7Validator(json.loads((tmp_path / "schemas" / "asset.schema.json").read_text(encoding="utf-8")))
    roots = [{"Climb": {"height": 1}}, {"Patrol": {"anything": 1}}, {"Climb": {"height": "far"}}, "Swim"]
    assert [validator.is_valid({"behavior_tree": "t", "root": root}) for root in roots] == [True, True, False, False]


def test_another_folder_can_be_given(write, treeai_cli):
    result = treeai_cli("schema", "-o", "out/deep", "--json")
    assert json.loads(result.output) == {"files": ["out/deep/asset.schema.json", "out/deep/project.schema.json"]}
