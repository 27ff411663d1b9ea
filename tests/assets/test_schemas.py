"""The schemas say what the loader says, as far as a schema can."""

import dataclasses
import json
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from treeai._assets.loading.loader import vocabulary_of
from treeai._assets.registry import catalog_of
from treeai._assets.schemas import editor_settings, schemas
from treeai._assets.workspace import Workspace
from treeai._language.yaml import parser

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"
SHIPPED = sorted(file for folder in ("trees", "plans", "scenarios") for file in (ROOT / folder).rglob("*.yaml"))
# These need the other assets, an expression's meaning, or the text itself.
ONLY_VALIDATE_SEES = {
    "duplicate_key",
    "impossible_parallel",
    "mapping_to_unknown_command",
    "private_attribute",
    "subtree_cycle",
    "unknown_blackboard_key",
    "unknown_state",
}


def problems(schema, file):
    validator, parsed = Draft7Validator(schema), parser.parse(file.read_text(encoding="utf-8"), file.name)
    assert parsed.documents
    return [error.message for document in parsed.documents for error in validator.iter_errors(document.plain())]


def own_schema(file):
    return schemas(*vocabulary_of(Workspace().sources(file)))["asset.schema.json"]


def shipped_schema(name):
    return json.loads((ROOT / "schemas" / name).read_text(encoding="utf-8"))


def test_the_shipped_schemas_are_current():
    for name, schema in schemas(*vocabulary_of(Workspace().sources(ROOT))).items():
        Draft7Validator.check_schema(schema)
        is_current = shipped_schema(name) == schema
        assert is_current, "run 'treeai schema'"


def test_the_shipped_schemas_accept_the_shipped_project():
    assert [problem for file in SHIPPED for problem in problems(shipped_schema("asset.schema.json"), file)] == []
    assert problems(shipped_schema("project.schema.json"), ROOT / "treeai.yaml") == []


def test_the_editor_settings_cover_the_shipped_project():
    wiring = json.loads(editor_settings()[".vscode/settings.json"])["yaml.schemas"]
    covered = {schema: {file for glob in globs for file in ROOT.glob(glob)} for schema, globs in wiring.items()}
    assert covered == {
        "./schemas/asset.schema.json": {*SHIPPED},
        "./schemas/project.schema.json": {ROOT / "treeai.yaml"},
    }


@pytest.mark.parametrize("case", sorted(CASES.glob("*/*.yaml")), ids=lambda path: path.stem)
def test_the_schema_agrees_on_a_case(case, write):
    file = write(case.read_text(encoding="utf-8"))
    found = problems(own_schema(file), file)
    assert bool(found) == (case.parent.name == "invalid" and case.stem not in ONLY_VALIDATE_SEES), found


def test_the_schema_accepts_the_other_spellings(write, load):
    text = """
        task: Go
        parameters: {run: Boolean, speed: number}
        ---
        behavior_tree: guard
        root: {Go: {run: Yes, speed: "3"}, result: INVERT, timeout: 250 ms, repeat: Forever}
        ---
        plan: combat
        batches: [{intent: Engage, allocator: optimal}]
    """
    load(text)
    assert problems(own_schema(write(text)), write(text)) == []


def test_two_records_of_one_name_keep_their_own_schemas(registry):
    for name, field in (("First", "a"), ("Second", "b")):
        options = dataclasses.make_dataclass("Options", [(field, int)])

        @registry.task(name=name)
        def task(ctx, options: options) -> None: ...

    validator = Draft7Validator(schemas(catalog_of(registry))["asset.schema.json"])
    assert validator.is_valid({"behavior_tree": "t", "root": {"Second": {"options": {"b": 1}}}})
    assert not validator.is_valid({"behavior_tree": "t", "root": {"Second": {"options": {"a": 1}}}})


def test_a_mistake_deep_in_a_tree_is_blamed_where_it_is(registry):
    node = {"wait": 1, "cooldwon": 2}
    for _ in range(40):  # a schema that takes exponential time would never finish
        node = {"sequence": ["Succeed", node]}
    validator = Draft7Validator(schemas(catalog_of(registry))["asset.schema.json"])
    [error] = validator.iter_errors({"behavior_tree": "deep", "root": node})
    assert "cooldwon" in error.message
    assert len(error.absolute_path) == 81
