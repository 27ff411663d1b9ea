"""Each feature, through a real `treeai lsp`."""

import json
import unicodedata

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from treeai._tools.lsp.writing import LEGEND

pytestmark = pytest.mark.asyncio(loop_scope="module")

FLEE = "behavior_tree: flee\ndescription: Runs away.\nblackboard: {speed: 1}\nroot: {wait: =speed}\n"
GUARD = """\
state_tree: guard
blackboard: {sight: 5}
states:
  - name: Patrol
    transitions: [{if: sight > 9, to: Run}]
  - name: Run
    tasks: [{subtree: {tree: flee, with: {speed: =sight}}}]
"""
TEST = "scenario: test\nduration: 1\nactors: [{id: a, brain: guard}]\nexpect: [{at: 0, actor: a, state: Patrol}]\n"
UNREADABLE = "    transitions: [{after: 1, to: {{\n"


@pytest.fixture
def project(editor):
    for name, text in {"flee": FLEE, "guard": GUARD, "test": TEST}.items():
        editor.save(f"ai/{name}.yaml", text)
    return editor


def cursor_in(text, words):
    """The text, with the cursor where `words` has it."""
    assert words.replace("‸", "") in text
    return text.replace(words.replace("‸", ""), words, 1)


async def test_unsaved_text_gives_diagnostics_in_other_files_until_it_is_closed(project):
    project.type("ai/flee.yaml", FLEE.replace("speed", "pace"))
    [found] = await project.diagnostics("ai/guard.yaml", "unknown blackboard key 'speed' in 'flee'")
    assert (found.severity, project.text_in("ai/guard.yaml", found.range)) == (types.DiagnosticSeverity.Error, "speed")
    await project.diagnostics("ai/flee.yaml")
    project.close("ai/flee.yaml")
    await project.diagnostics("ai/guard.yaml")


async def test_diagnostics_are_those_of_validate(project, treeai_cli, monkeypatch):
    project.save("ai/flee.yaml", FLEE.replace("=speed", "1") + "---\nbehavior_tree: other\nroot: [\n")
    project.save("ai/latin.yaml", "task: Café\n", "latin-1")
    project.save("treeai.yaml", "assets: [ai]\npolicy: none\n")
    project.type("ai/test.yaml", TEST)
    monkeypatch.chdir(project.folder)
    expected = json.loads(treeai_cli("validate", "--json").output)["diagnostics"]
    assert {one["file"] for one in expected} == {"ai/flee.yaml", "ai/latin.yaml", "treeai.yaml"}
    for name in {one["file"] for one in expected}:
        own = [one for one in expected if one["file"] == name]
        found = await project.diagnostics(name, *(one["message"] for one in own))
        assert [(one.range.start.line + 1, one.code) for one in found] == [(o["line"], o.get("code")) for o in own]


async def test_changes_on_the_disk_and_files_that_are_not_there_yet(project):
    project.type("ai/guard.yaml", GUARD)
    await project.diagnostics("ai/guard.yaml")
    (project.folder / "ai/flee.yaml").unlink()
    await project.diagnostics("ai/guard.yaml", "unknown tree 'flee'")
    project.type("ai/new/never_saved.yaml", FLEE)
    await project.diagnostics("ai/guard.yaml")
    project.save("ai/more/flee.yaml", FLEE, "utf-16")
    await project.diagnostics("ai/new/never_saved.yaml", "duplicate tree 'flee'")


async def test_an_unlisted_asset_stands_apart_and_other_yaml_is_left_alone(project):
    project.type("compose.yaml", "services:\n  ‸web: {image: x}\n")
    await project.diagnostics("compose.yaml")
    assert await project.completions() == {}
    project.type("draft.yaml", "behavior_tree: guard\nroot: {subtree: fle‸}\n")
    await project.diagnostics("draft.yaml", "Did you mean 'flee'?")
    assert "flee" in await project.completions()


async def test_a_file_without_a_project(editor):
    (editor.folder / "treeai.yaml").unlink()
    editor.type("alone.yaml", FLEE.replace("wait", "wiat"))
    await editor.diagnostics("alone.yaml", "Did you mean 'wait'?")


async def test_quick_fixes(project):
    async def fixes(text, words):
        project.type("ai/flee.yaml", text)
        [found] = await project.diagnostics("ai/flee.yaml", words)
        params = types.CodeActionParams(project.cursor["text_document"], found.range, types.CodeActionContext([found]))
        actions = await project.client.text_document_code_action_async(params)
        return {action.title: project.applied(action.edit)["ai/flee.yaml"] for action in actions}

    assert await fixes(FLEE.replace("{wait: =speed}", "{wiat: =speed}"), "wiat") == {"Change to 'wait'": FLEE}
    [(title, silenced)] = (await fixes(FLEE.replace("1}", "1, idle: 0}"), "never used")).items()
    assert title == "Ignore unused-key on this line"
    project.type("ai/flee.yaml", silenced)
    await project.diagnostics("ai/flee.yaml")


async def test_completion_in_a_document_that_does_not_parse_sees_other_unsaved_files(project):
    project.type("ai/flee.yaml", FLEE.replace("speed: 1", "speed: 1, scream: true"))
    project.type("ai/guard.yaml", GUARD.replace("speed: =sight}}}]", "sc‸") + UNREADABLE)
    item = (await project.completions())["scream"]
    assert (item.text_edit.new_text, project.text_in("ai/guard.yaml", item.text_edit.range)) == ("scream: ", "sc")
    assert (item.detail, item.documentation) == ("scream: blackboard key", "Starts as true.")


@pytest.mark.parametrize("ending", ["", UNREADABLE], ids=["sound", "broken"])
async def test_hover_definition_and_references(project, ending):
    project.type("ai/guard.yaml", cursor_in(GUARD, "tree: fl‸ee") + ending)
    hover = await project.hover()
    assert "Runs away." in hover.contents.value
    assert project.text_in("ai/guard.yaml", hover.range) == "flee"
    assert project.shown(await project.definitions()) == [("ai/flee.yaml", 0, "flee")]
    project.type("ai/guard.yaml", cursor_in(GUARD, "{si‸ght: 5") + ending)
    assert (await project.hover()).contents.value == "sight: blackboard key"
    assert project.shown(await project.references()) == [("ai/guard.yaml", line, "sight") for line in (1, 4, 6)]
    project.type("ai/guard.yaml", cursor_in(GUARD, "name: Pat‸rol") + ending)
    assert project.shown(await project.references(with_declaration=False)) == [("ai/test.yaml", 3, "Patrol")]


@pytest.mark.parametrize("ending", ["", UNREADABLE], ids=["sound", "broken"])
async def test_symbols_and_tokens(project, ending):
    project.type("ai/guard.yaml", GUARD.replace("sight > 9", "not abs(self.x) > sight + 9") + ending)
    document = project.cursor["text_document"]
    [tree] = await project.client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    assert (tree.name, [child.name for child in tree.children]) == ("guard", ["sight", "Patrol", "Run"])
    found = await project.client.workspace_symbol_async(types.WorkspaceSymbolParams("SPD"))
    assert project.shown([one.location for one in found]) == [("ai/flee.yaml", 2, "speed")]
    expected = "not keyword, abs function, self parameter, x property, > operator, sight variable, + operator, 9 number"
    assert await tokens(project, "ai/guard.yaml") == f"{expected}, = operator, sight variable"


async def tokens(editor, name):
    params = types.SemanticTokensParams(types.TextDocumentIdentifier(editor.uri(name)))
    data = (await editor.client.text_document_semantic_tokens_full_async(params)).data
    line = column = 0
    found = []
    for down, right, length, kind, _ in zip(*[iter(data)] * 5, strict=True):
        line += down
        column = right + (0 if down else column)
        where = types.Range(types.Position(line, column), types.Position(line, column + length))
        found.append(f"{editor.text_in(name, where)} {LEGEND.token_types[kind]}")
    return ", ".join(found)


async def test_rename_reaches_unsaved_and_closed_files(project):
    project.type("ai/guard.yaml", "# unsaved\n" + cursor_in(GUARD, "name: Pat‸rol"))
    prepared = await project.client.text_document_prepare_rename_async(types.PrepareRenameParams(**project.cursor))
    assert (prepared.placeholder, project.text_in("ai/guard.yaml", prepared.range)) == ("Patrol", "Patrol")
    assert project.applied(await project.rename("Walk")) == {
        "ai/guard.yaml": "# unsaved\n" + GUARD.replace("Patrol", "Walk"),
        "ai/test.yaml": TEST.replace("Patrol", "Walk"),
    }
    assert project.created["ai/renames.yaml"].endswith("  - {tree: guard, state: Patrol, to: Walk}\n")
    with pytest.raises(JsonRpcException, match="the name 'Run' is taken"):
        await project.rename("Run")
    project.save("ai/latin.yaml", "task: Café\n", "latin-1")
    with pytest.raises(JsonRpcException, match=r"an error can hide a use.*latin\.yaml"):
        await project.rename("Walk")


async def test_rename_reaches_the_uses_of_an_actors_id(editor):
    text = "scenario: s\nduration: 1\nactors: [{id: bob}]\nexpect: [{at: 0, actor: bob, that: self.id == 'bob'}]\n"
    editor.type("ai/s.yaml", text.replace("actor: bob", "actor: b‸ob"))
    assert editor.applied(await editor.rename("al")) == {"ai/s.yaml": text.replace("bob", "al")}


async def test_rename_reaches_the_project_file_once_that_is_saved(editor):
    settings = "assets: [ai]\npolicy: few\n"
    editor.save("treeai.yaml", settings)
    editor.type("treeai.yaml", f"# unsaved\n{settings}")
    editor.type("ai/policy.yaml", "capacity_policy: f‸ew\n")
    with pytest.raises(JsonRpcException, match="save that first"):
        await editor.rename("many")
    editor.close("treeai.yaml")
    assert editor.applied(await editor.rename("many"))["treeai.yaml"] == settings.replace("few", "many")


WIDE = """\
{behavior_tree: "😀 gardé", blackboard: {mood: 😀é, santé: 1},
 root: {log: "='😀é' + mood", if: "'😀é' != santé and santée"}}
"""


@pytest.mark.slow
@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "BOM and CRLF"])
async def test_positions_count_in_utf16(editor, form, start, line_end):
    def typed(text):
        return unicodedata.normalize(form, text).replace("\n", line_end)

    name = "ai/wide.yaml"
    word = typed("santé")
    caller = typed('behavior_tree: caller\nroot: {subtree: {tree: "😀 gardé", with: {santé: 2}}}\n')
    (editor.folder / "ai/caller.yaml").write_bytes((start + caller).encode())
    editor.type(name, start + typed(cursor_in(WIDE, "!= sa‸nté")))
    [found] = await editor.diagnostics(name, "Did you mean 'santé'?")
    assert editor.text_in(name, found.range) == typed("santée")
    assert editor.text_in(name, (await editor.hover()).range) == word
    assert editor.text_in(name, (await editor.completions())["santé"].text_edit.range) == "sa"
    assert editor.shown(await editor.definitions()) == [(name, 0, word)]
    assert editor.shown(await editor.references(False)) == [("ai/caller.yaml", 1, word), (name, 1, word)]
    assert typed("'😀é' string, != operator, santé variable, and keyword") in await tokens(editor, name)
    sound = WIDE.replace(" and santée", "")
    editor.type(name, start + typed(cursor_in(sound, "é, sant‸é")))
    assert editor.applied(await editor.rename("health")) == {
        name: start + typed(sound.replace("santé", "health")),
        "ai/caller.yaml": caller.replace(word, "health"),
    }


async def test_a_variants_names_lead_to_its_base(editor):
    base = "state_tree: monster\nblackboard: {rage: 1}\nstates:\n  - name: Calm\n    tasks: [wait: =rage]\n"
    troll = "state_tree: troll\nextends: monster\nstates:\n  - name: Calm\n    transitions: [{if: rage, to: Wild}]\n"
    troll += "  - name: Wild\n"
    editor.save("ai/monster.yaml", base)
    editor.save("ai/troll.yaml", troll)
    for cursor, line in (("ra‸ge", 1), ("Ca‸lm", 3)):
        editor.type("ai/troll.yaml", cursor_in(troll, cursor))
        assert editor.shown(await editor.definitions()) == [("ai/monster.yaml", line, cursor.replace("‸", ""))]
    await editor.diagnostics("ai/troll.yaml")
    texts = editor.applied(await editor.rename("Idle"))
    assert texts == {"ai/monster.yaml": base.replace("Calm", "Idle"), "ai/troll.yaml": troll.replace("Calm", "Idle")}
    editor.type("ai/monster.yaml", base.replace("rage", "fury"))
    await editor.diagnostics("ai/troll.yaml", "unknown blackboard key 'rage'")
