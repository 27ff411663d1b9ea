"""What each edit writes, to the character."""

import pytest
import yaml

from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.edits.text import WRAPPED, YamlText
from treeai._language.yaml.edits.typed import Typed

SEQUENCE = {"sequence": [WRAPPED]}
ORDER = ["name", "if", "to"]


def edited(text, method, address, *arguments):
    arguments = [(0, *one) if isinstance(one, tuple) else one for one in (address, *arguments)]
    return getattr(YamlText(text), method)(*arguments)


# The text, the edit, and the text after it. Addresses are in the first document.
EDITS = [
    ("a: 1  # why\n", ("set", ("a",), "x > 1"), "a: x > 1  # why\n"),
    ("a:  # why\nb: 1\n", ("set", ("a",), 2), "a: 2  # why\nb: 1\n"),
    ("a: 0x10\n", ("set", ("a",), 16), "a: 0x10\n"),
    ("a: 1\n", ("set", ("a",), True), "a: true\n"),
    ("a: 1\n", ("set", ("a",), "max(a, b)"), "a: max(a, b)\n"),
    ("a: {b: 1}\n", ("set", ("a", "b"), "max(a, b)"), 'a: {b: "max(a, b)"}\n'),
    ("a: {b: 1}\n", ("set", ("a", "b"), Typed("max(a, b)")), 'a: {b: "max(a, b)"}\n'),
    ("a: {b: , c}\n", ("set", ("a", "c"), 1), "a: {b: , c: 1}\n"),
    ("a: {b: }\n", ("set", ("a", "b"), 1), "a: {b: 1}\n"),
    ("a: {b: , c: 1}\n", ("delete", ("a", "c")), "a: {b: }\n"),
    ("a: {b: }\n", ("add_key", ("a", "c"), 1), "a: {b: , c: 1}\n"),
    ("a: 1\nb: 1", ("set", ("b",), "x\ny\n"), "a: 1\nb: |\n  x\n  y\n"),
    ("a: 'x'\nb: 1\n", ("set", ("b",), "2"), "a: 'x'\nb: '2'\n"),
    ("a: 1\n", ("set", ("a",), Typed("1.50")), "a: 1.50\n"),
    ("a: 1\n", ("set", ("a",), Typed("")), "a:\n"),
    ("a: 1  # why\n", ("set", ("a",), "x\ny\n"), "a: |  # why\n  x\n  y\n"),
    ("a: |  # why\n  x\n\nb: 1\n", ("set", ("a",), 1), "a: 1  # why\n\nb: 1\n"),
    ("a:  # why\n  b: 1\n", ("set", ("a",), 1), "a: 1  # why\n"),
    ("a:\n  b: 1  # b\n  c: 2\n", ("set", ("a",), {"b": 1, "c": 3}), "a:\n  b: 1  # b\n  c: 3\n"),
    ("a: 1\n", ("set", ("b",), [1, 2]), "a: 1\nb: [1, 2]\n"),
    ("a: cafe\u0301\ne\u0301: [e\u0301, 1]\n", ("set", ("é", 1), 2), "a: cafe\u0301\ne\u0301: [e\u0301, 2]\n"),
    ('{"a": "\\ud83d\\ude00", "b": 1}', ("set", ("b",), 2), '{"a": "\\ud83d\\ude00", "b": 2}'),
    ("a: &x 1\nb: *x\n", ("set", ("b",), 2), "a: &x 1\nb: 2\n"),
    ("a:\n    b:\n    - c\n", ("add_key", ("d",), {"e": [{"f": 1}]}), "a:\n    b:\n    - c\nd:\n    e:\n    - f: 1\n"),
    ("- to: A  # why\n", ("add_key", (0, "if"), "x", ORDER), "- if: x\n  to: A  # why\n"),
    ("- {name: n, to: A}\n", ("add_key", (0, "if"), "x", ORDER), "- {name: n, if: x, to: A}\n"),
    ("# file\nto: A", ("add_key", ("name",), "n", ORDER), "# file\nname: n\nto: A"),
    ("a: [b: 1]\n", ("add_key", ("a", 0, "c"), 2), "a: [{b: 1, c: 2}]\n"),
    ("a: {}\n", ("add_key", ("a", "b"), 1), "a: {b: 1}\n"),
    ("a: {}\n", ("add_key", ("a", "b"), {"c": 1}), "a:\n  b: {c: 1}\n"),
    ("a:\n", ("add_key", ("a", "b"), 1), "a: {b: 1}\n"),
    ("a: &x {b: 1}\nc:\n  <<: *x\n", ("add_key", ("c", "d"), 2), "a: &x {b: 1}\nc:\n  <<: *x\n  d: 2\n"),
    ("'a': 1  # why\n", ("rename_key", ("a",), "b: c"), "'b: c': 1  # why\n"),
    ("a: &x 1\nb: *x\n", ("rename_key", ("a",), "c"), "c: &x 1\nb: *x\n"),
    ("- A\n# on B\n- B\n", ("insert", (1,), {"Go": {"to": 1}}), "- A\n- Go: {to: 1}\n# on B\n- B\n"),
    ("- A\n\n- B\n", ("insert", (2,), "C"), "- A\n\n- B\n\n- C\n"),
    ("- {to: A}\n", ("insert", (1,), {"to": "B"}), "- {to: A}\n- {to: B}\n"),
    ("a: [A]  # why\n", ("insert", ("a", 0), {"wait": 1}), "a: [{wait: 1}, A]  # why\n"),
    ("a: [A]\n", ("insert", ("a", 1), {"Go": {"to": 1}}), "a:\n  - A\n  - Go: {to: 1}\n"),
    ("a: []  # why\n", ("insert", ("a", 0), {"wait": 1}), "a:  # why\n  - wait: 1\n"),
    ("a: {b: [], c: 1}\n", ("insert", ("a", "b", 0), {"wait": 1}), "a:\n  b:\n    - wait: 1\n  c: 1\n"),
    ("a: [\n  A  # why\n]\n", ("insert", ("a", 1), "B"), "a: [\n  A,  # why\n  B\n]\n"),
    ("a:\n  # on A\n  - A  # A\n    # more\n  # on B\n  - B\n", ("delete", ("a", 0)), "a:\n  # on B\n  - B\n"),
    ("a:  # why\n  - A\nb: 1\n", ("delete", ("a", 0)), "a: []  # why\nb: 1\n"),
    ("- a: 1\n  # on b\n  b: 2\n", ("delete", (0, "a")), "# on b\n- b: 2\n"),
    ("- A\n\n- B\n\n- C\n", ("delete", (1,)), "- A\n\n- C\n"),
    ("a: [A, B, C]\n", ("delete", ("a", 2)), "a: [A, B]\n"),
    ("a: [\n  A,\n  B  # why\n]\n", ("delete", ("a", 1)), "a: [\n  A\n]\n"),
    ("# file\n\n# a\na: 1\n---\nb: 1\n", ("delete", ()), "# file\n\nb: 1\n"),
    ("# yaml-language-server: x\na: 1\n---\nb: 1\n", ("delete", ()), "# yaml-language-server: x\nb: 1\n"),
    ("a:\n  # on A\n  - A  # A\n  - B\n", ("move", ("a", 0), ("a", 2)), "a:\n  - B\n  # on A\n  - A  # A\n"),
    (
        "a:\n- B\n# on x\n- x: |\n    text\n- s:\n  - C\n",
        ("move", ("a", 1), ("a", 2, "s", 0)),
        "a:\n- B\n- s:\n  # on x\n  - x: |\n      text\n  - C\n",
    ),
    ("a:\n  - x: 1\n  - B\nb: [C]\n", ("move", ("a", 0), ("b", 1)), "a:\n  - B\nb: [C, {x: 1}]\n"),
    ("a:\n  - A  # A\nb: [C]\n", ("move", ("a", 0), ("b", 1)), "a: []\nb:\n  - C\n  - A  # A\n"),
    ("a:\n  - x: 1\nb: [C, {y: 2}]\n", ("move", ("b", 1), ("a", 1)), "a:\n  - x: 1\n  - y: 2\nb: [C]\n"),
    ("a: 1  # a\nb: 2\n", ("move", ("a",), ("a",)), "b: 2\na: 1  # a\n"),
    ("a:\n  - &x A\n  - B\nb: *x\n", ("move", ("a", 0), ("a", 2)), "a:\n  - B\n  - &x A\nb: *x\n"),
    (
        "a:\n  # on x\n  - x: 1  # x\n    y: 2\n",
        ("wrap", ("a", 0), SEQUENCE),
        "a:\n  # on x\n  - sequence:\n      - x: 1  # x\n        y: 2\n",
    ),
    ("- x: 1\n", ("wrap", (0,), SEQUENCE), "- sequence:\n    - x: 1\n"),
    ('{"a":1}', ("rename_key", ("a",), "b"), "{b: 1}"),
    ("a: [x\n  y, z]\n", ("set", ("a", 1), Typed("1  # why")), "# why\na: [x\n  y, 1]\n"),
    ("root: A\n", ("wrap", ("root",), SEQUENCE), "root:\n  sequence: [A]\n"),
    ("- Task: 3  # why\n", ("expand", (0, "Task"), {"x": 1}, "count"), "- Task: {count: 3, x: 1}  # why\n"),
    ("- KeepRunning  # why\n", ("expand", (0,), {"if": "x"}), "- KeepRunning:  # why\n  if: x\n"),
    (
        "a:\n  - A\n",
        ("paste", ("a",), "    # on s\r\n    - s:\r\n          - B  # B\r\n\r\n    # on C\r\n\r\n    - C\r\n# end"),
        "a:\n  - A\n  # on s\n  - s:\n      - B  # B\n  # on C\n  - C\n  # end\n",
    ),
    ("a:\n  - A\n", ("paste", ("a",), "wait: 1", 0), "a:\n  - wait: 1\n  - A\n"),
    ("a:\n  b: 1\n", ("paste", ("a",), "# on c\nc: 2\n"), "a:\n  b: 1\n  # on c\n  c: 2\n"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("before", "edit", "after"), EDITS)
def test_an_edit_reads_as_a_person_would_write_it(before, edit, after, line_end):
    assert edited(before.replace("\n", line_end), *edit).text == after.replace("\n", line_end)


def test_the_edits_are_the_same_without_libyaml(monkeypatch):
    monkeypatch.delattr(yaml, "CSafeLoader", raising=False)
    assert [edited(before, *edit).text for before, edit, _ in EDITS] == [after for *_, after in EDITS]


SHARED = "a: &x {b: [1]}\nc: *x\nd: {<<: *x, e: 1}\nf: [0]\n"


@pytest.mark.parametrize(
    ("text", "edit", "reason"),
    [
        (SHARED, ("set", ("c", "b"), 2), r"'c' is the alias '\*x' on line 2"),
        (SHARED, ("add_key", ("c", "z"), 2), r"'c' is the alias '\*x' on line 2"),
        (SHARED, ("set", ("d", "b"), 2), "'d.b' comes from the merge key '<<' on line 3"),
        (SHARED, ("insert", ("a", "b", 0), 2), r"'\*x' on line 2 would change too"),
        (SHARED, ("delete", ("a",)), r"'\*x' on line 2 would lose its anchor"),
        (SHARED, ("move", ("a",), ("f", 0)), "must come before it"),
        (SHARED, ("rename_key", ("a",), "c"), "already has the key 'c'"),
        (SHARED, ("move", ("f",), ("f", 0)), "into itself"),
        (SHARED, ("insert", ("f", 2), 1), "no place 2"),
        (SHARED, ("insert", ("d", 0), 1), "'d' is not a list"),
        (SHARED, ("delete", ("f", -1)), r"there is no 'f\[-1\]'"),
        (SHARED, ("set", ("f",), Typed("[1")), "not valid YAML"),
        (SHARED, ("set", ("f",), Typed("1\n---\n2")), "several documents"),
        (SHARED, ("set", ("f",), b"1"), "no way to write a bytes"),
        (SHARED, ("paste", ("d",), "- A"), "only keys"),
        ("a: &x {b: 1}\nc: {<<: *x, b: 2}\n", ("delete", ("c", "b")), "would not hold what was meant"),
        ("a: 1\na: 1\n", ("set", ("a",), 2), "mended: line 2: duplicate key"),
    ],
)
def test_a_refusal_gives_its_reason(text, edit, reason):
    with pytest.raises(Refused, match=reason):
        edited(text, *edit)


def test_a_copy_is_dedented_and_has_its_comments_and_no_aliases():
    text = YamlText("a: &x [1]\nb:\n  # on c\n  - c: *x  # c\n    d: &y 2\n  - B  # B\n")
    assert text.copy((0, "b", 0)) == "# on c\n- c: [1]  # c\n  d: 2\n"
    assert text.copy((0, "a")) == "a: [1]\n"
    assert text.text_of((0, "b", 1)) == "B  # B"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "b:\n  c: [1]\n"),
        ("# file\n", "# file\nb:\n  c: [1]\n"),
        ("a: 1", "a: 1\n---\nb:\n  c: [1]\n"),
        ("a: 1\n---\n", "a: 1\n---\nb:\n  c: [1]\n"),
        ("a: 1\n\n---\na: 2\n", "a: 1\n\n---\na: 2\n\n---\nb:\n  c: [1]\n"),
    ],
)
def test_a_document_is_appended(before, after):
    assert YamlText(before).append_document({"b": {"c": [1]}}).text == after


def test_edits_compose_and_leave_the_first_text_as_it_was():
    first = YamlText("tree: a\nroot:\n  sequence:\n    - x: 1  # x\n    - B\n")
    item = (0, "root", "sequence", 0)
    extracted = first.append_document({"tree": "b", "root": Typed(first.text_of(item))}).set(item, {"subtree": "b"})
    assert (
        extracted.text == "tree: a\nroot:\n  sequence:\n    - subtree: b\n    - B\n---\ntree: b\nroot:\n  x: 1  # x\n"
    )
    assert extracted.delete((1,)).text == "tree: a\nroot:\n  sequence:\n    - subtree: b\n    - B\n"
    assert first.data == [{"tree": "a", "root": {"sequence": [{"x": 1}, "B"]}}]
