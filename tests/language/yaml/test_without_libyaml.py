"""PyYAML's own parser refuses some YAML that libyaml reads. The message names the cause."""

import pytest
import yaml

import treeai


@pytest.mark.parametrize(
    ("root", "cause"),
    [
        ("{log: what?}", "question mark"),
        ("{log: what? now}", "question mark"),
        ("{sequence: [{log: [who?, me]}]}", "question mark"),
        ("Succeed\t# done", "tab"),
        ("{log:\t1}", "tab"),
        ("\n  log: 1\t\n  name: x", "tab"),
        ('{log: "\\U00110000"}', "escape"),
        ('{log: "\\UFFFFFFFF"}', "escape"),
        ('{log: "\\ud800"}', "escape"),
    ],
)
def test_what_it_cannot_read_is_one_error_that_names_the_cause(root, cause, load, monkeypatch):
    monkeypatch.delattr(yaml, "CSafeLoader", raising=False)
    with pytest.raises(treeai.AssetError) as refusal:
        load(f"behavior_tree: t\nroot: {root}\n")
    [diagnostic] = refusal.value.diagnostics
    assert cause in diagnostic.message
    assert diagnostic.source_line.strip() in f"root: {root}"
