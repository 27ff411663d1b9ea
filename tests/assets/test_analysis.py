"""The model of some texts: its symbols, references and problems, and their spans in the texts as they were typed."""

import random
import re
import runpy
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import pytest

import treeai
from tests.assets.mutants import mutated
from treeai._assets.loading.analysis import analyze

ROOT = Path(__file__).parents[2]
SHIPPED = sorted(file for folder in ("trees", "plans", "scenarios") for file in (ROOT / folder).glob("*.yaml"))
CASES = sorted((ROOT / "tests" / "cases").glob("*/*.yaml"))

# Double angle quotes mark a declaration, and single ones a use. After the bar is the symbol's kind and path.
PROJECT = {
    "trees.yaml": """\
task: «Creusé|task Creusé»
parameters: {depth: number, found: output}
---
# 😀 santé
state_tree: "«gardé|tree gardé»"
blackboard: {«mood|key gardé/mood»: 😀é, «santé|key gardé/santé»: 10, '«foes|key gardé/foes»': []}
shared: {«alarm|shared alarm»: false}
states:
  - name: «Mêlée|state gardé/Mêlée»
    if: >-  # santé
      ‹santé|key gardé/santé› > 5 and self.santé != 'santé 😀'

      and not shared . ‹alarm|shared alarm›
    transitions: [{if: "\\"\\ud83d\\ude00\\" == ‹sant\\xe9|key gardé/santé›", to: ‹Idle|state gardé/Idle›}]
    states:
      - name: &name «Hit|state gardé/Mêlée/Hit»
        tasks:
          - ‹Creusé|task Creusé›: {depth: '=‹len|function len›(''é'') + ‹santé|key gardé/santé›',
              found: ‹foes|key gardé/foes›}
          - ‹subtree|task subtree›:
              tree: ‹flee|tree flee›
              with: {‹speed|key flee/speed›: =‹santé|key gardé/santé›}
              link: {‹foes|key flee/foes›: ‹foes|key gardé/foes›}
  - name: «Idle|state gardé/Idle»
    transitions: [{after: 1, to: /‹Mêlée|state gardé/Mêlée› / ‹Hit|state gardé/Mêlée/Hit›}]
""",
    "more.yaml": """\
behavior_tree: «flee|tree flee»
blackboard: {«speed|key flee/speed»: 1, «foes|key flee/foes»: []}
shared: {‹alarm|shared alarm›: false}
root:
  ‹for_each|task for_each›:
    in: =‹foes|key flee/foes›
    as: «foe|key flee/foe»
    do:
      ‹sequence|task sequence›:
        - ‹set|task set›: {shared.‹alarm|shared alarm›: =‹foe|key flee/foe›, ‹speed|key flee/speed›: 2, self.speed: 3}
        - ‹Shout|task Shout›: {at: =‹foe|key flee/foe›}
---
scenario: «night|scenario night»
duration: 1
shared: {‹alarm|shared alarm›: true}
mocks: {‹Shout|task Shout›: success, ‹Creusé|task Creusé›: success}
actors: [{id: «a|actor night/a», brain: ‹gardé|tree gardé›, blackboard: {‹santé|key gardé/santé›: 3}}]
timeline: [{at: 0, actor: ‹a|actor night/a›, set: {‹santé|key gardé/santé›: =‹santé|key gardé/santé› + 1}}]
expect:
  - {at: 1, actor: ‹a|actor night/a›, state: ‹Mêlée|state gardé/Mêlée›/‹Hit|state gardé/Mêlée/Hit›,
     calls: [tick ‹Shout|task Shout›]}
""",
}
FORMS = {
    "plain": str,
    "crlf and a bom": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}
# Mistakes in the first file, none of which may cost a symbol or a reference.
MISTAKES = {
    "none": ("", ""),
    "an unknown key": ("states:\n  - name", "colour: red\nstates:\n  - name"),
    "a repaired line": ("😀é, ", "max(1, 2), "),
    "a repaired comma": (": 10, ", ": 10 "),
    "a repaired dash": ("  - name: «Idle", "  – name: «Idle"),
    "an open brace": (": []}\nshared", ": []\nshared"),
    "an open bracket at the end": ("Hit›}]\n", "Hit›"),
    "a line of nonsense": ("\nstates:", "\n  ]] what: is: this\nstates:"),
    "a broken expression": ("› > 5 and", "› > > 5 and"),
    "a control character": ("# 😀", "# \x1b"),
}
MARK = re.compile(r"([«‹])(.*?)\|(.*?)[»›]")


def unmarked(file, marked):
    """The text, and for each mark its role, span and symbol."""
    text = MARK.sub(r"\2", marked)
    marks = set()
    for mark in MARK.finditer(marked):
        start = len(MARK.sub(r"\2", marked[: mark.start()]))
        marks.add((mark[1], (file, start, start + len(mark[2])), unicodedata.normalize("NFC", mark[3])))
    return text, marks


def path(symbol):
    return f"{path(symbol.parent)}/{symbol.name}" if symbol.parent else symbol.name


def typed(analysis, span):
    return analysis.files[span.file].text[span.start : span.end]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("mistake", MISTAKES)
def test_every_name_is_found_where_it_was_typed(form, mistake, registry):
    assert MISTAKES[mistake][0] in PROJECT["trees.yaml"]
    marked = PROJECT | {"trees.yaml": PROJECT["trees.yaml"].replace(*MISTAKES[mistake], 1)}
    files = {file: unmarked(file, FORMS[form](text)) for file, text in marked.items()}
    analysis = analyze({file: text for file, (text, _) in files.items()}, registry)
    assert any(d.severity == "error" for d in analysis.diagnostics) == (mistake != "none"), analysis.diagnostics
    found = {("«", symbol.name_span, f"{symbol.kind} {path(symbol)}") for symbol in analysis.index.symbols}
    found |= {("‹", span, f"{symbol.kind} {path(symbol)}") for span, symbol in analysis.index.references}
    expected = {mark for _, marks in files.values() for mark in marks}
    # The first declaration of a shared key is its symbol, and a broken document comes after the sound ones.
    assert {("", *mark[1:]) if "shared" in mark[2] else mark for mark in found if mark[1]} == {
        ("", *mark[1:]) if "shared" in mark[2] else mark for mark in expected
    }


@pytest.mark.parametrize("form", FORMS)
def test_a_symbols_span_is_its_whole_declaration(form, registry):
    state = "name: Été\n    tasks:\n      - wait: 1"
    tree = f"state_tree: t\nblackboard:\n  é: [1,\n    2]  # two\n  none:\nstates:\n  - {state}"
    analysis = analyze({"a": FORMS[form](f"# é\n{tree}  # one\n\n# more\n---\ntask: Dig\n")}, registry)
    wholes = {symbol.name: typed(analysis, symbol.span) for symbol in analysis.index.symbols if symbol.span}
    expected = {"t": tree, "é": "é: [1,\n    2]", "none": "none:", "Été": state, "Dig": "task: Dig"}
    assert wholes == {name: FORMS[form](text).removeprefix("\ufeff") for name, text in expected.items()}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "root",
    [
        "{name: é😀, wait: ‹un thé›}",
        "{name: é😀, ‹Creusé›: {}}",
        "{condition: ‹santé› < 1}",
        '{condition: "\\"\\xe9\\" == ‹santé›"}',
        "\n  log: |\n    =1 +\n      'é' + ‹santé›",
        "{name: é, log: ‹\x07›}",
        "{name: é, log: ‹\ud83d›}",
    ],
    ids=ascii,
)
def test_a_problems_span_is_what_it_blames(form, root, registry):
    before, blamed, after = re.split("[‹›]", FORMS[form](f"behavior_tree: t\nroot: {root}\n"))
    [(_, span)] = analyze({"a": before + blamed + after}, registry).problems
    assert span == ("a", len(before), len(before + blamed))


def test_a_local_files_names_come_first_for_it_alone(registry):
    tree = "{behavior_tree: inner, root: Succeed}\n---\n{behavior_tree: %s, root: {subtree: inner}}"
    analysis = analyze({"project": tree % "one", "apart": tree % "two"}, registry, local="apart")
    ties = {(span.file, symbol.span.file) for span, symbol in analysis.index.references if symbol.kind == "tree"}
    assert (ties, analysis.diagnostics) == ({("project", "project"), ("apart", "apart")}, ())


def test_a_plugins_exception_is_a_located_error(registry, load):
    @dataclass
    class Range:
        low: float

        def __post_init__(self):
            raise ValueError("too low")

    @registry.task
    def scan(ctx, within: Range): ...

    with pytest.raises(treeai.AssetError, match=r"assets.yaml:1:17: .*ValueError: too low") as refusal:
        load("{behavior_tree: t, root: {Scan: {within: {low: 1}}}}")
    assert isinstance(refusal.value.__cause__, ValueError)


@pytest.mark.parametrize("root", ["!%c0%80 Succeed", "!<%ed%a0%80> [a]", "[" * 5000, "{log: \0}"], ids=range(4))
def test_text_that_pyyaml_fails_on_is_one_located_error(root, registry):
    analysis = analyze({"a": f"behavior_tree: t\nroot: {root}"}, registry)
    assert [diagnostic.location.line for diagnostic in analysis.diagnostics] == [2]
    assert analysis.index.symbols[0].name == "t"


@pytest.fixture
def sandbox(registry):
    registry.add_plugin("treeai.sandbox")
    runpy.run_path(str(ROOT / "my_game.py"))["register"](registry)
    return registry


def check_spans(analysis):
    """Every span is within its file, and that of a name spells the name."""
    assert not analysis.linker.failures
    names = [*analysis.index.references, *((s.name_span, s) for s in analysis.index.symbols if s.name_span)]
    for span, symbol in names:
        spelled = unicodedata.normalize("NFC", typed(analysis, span))
        if re.fullmatch(r"\w+", symbol.name) and "\\" not in spelled:
            assert spelled == symbol.name
    for symbol in (symbol for symbol in analysis.index.symbols if symbol.name_span):
        assert symbol.span.start <= symbol.name_span.start <= symbol.name_span.end <= symbol.span.end
    for span in filter(None, [*(span for _, span in analysis.problems), *(s.span for s in analysis.index.symbols)]):
        assert 0 <= span.start <= span.end <= len(analysis.files[span.file].text)
    return len(names)


@pytest.mark.slow
@pytest.mark.parametrize("file", [*SHIPPED, *CASES], ids=lambda file: file.stem)
def test_no_text_makes_it_raise_or_misplace_a_name(file, sandbox):
    rng = random.Random(file.stem)
    whole = file.read_text(encoding="utf-8")
    names = 0
    for _ in range(16):
        text = whole[: rng.randrange(1, len(whole))] if rng.random() < 0.4 else whole
        for _ in range(rng.randint(0, 3)):
            text = mutated(f"{text}\nx", rng)
        for _ in range(rng.randint(0, 3)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(["é", "😀", "\u0301", "한", "\\ud83d\\ude00", "\0", "\udc00"]) + text[at:]
        names += check_spans(analyze({"a": rng.choice(list(FORMS.values()))(text)}, sandbox))
    assert names


@pytest.mark.parametrize("files", [SHIPPED, *([case] for case in CASES if case.parent.name == "valid")])
def test_renaming_every_symbol_at_its_spans_leaves_no_use_behind(files, sandbox):
    texts = {file.name: file.read_text(encoding="utf-8") for file in files}
    before = analyze(texts, sandbox)
    uses = [*before.index.references, *((symbol.name_span, symbol) for symbol in before.index.symbols)]
    spans = {span for span, symbol in uses if symbol.name_span and not symbol.extension}
    for file, _, end in sorted(spans, reverse=True):
        texts[file] = f"{texts[file][:end]}_2{texts[file][end:]}"
    after = analyze(texts, sandbox)
    assert spans
    assert [d for d in after.diagnostics if d.severity == "error"] == []
    assert len(after.index.references) == len(before.index.references)
