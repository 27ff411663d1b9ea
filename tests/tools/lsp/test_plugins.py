"""Plugins are the project's code: they change, fail and print while the server runs."""

import pytest

from tests.tools.lsp.conftest import Editor

pytestmark = pytest.mark.asyncio(loop_scope="module")

PLUGIN = "from game.tasks import dig\n\n\ndef register(registry):\n    registry.task(dig)\n"
TASKS = 'import math\n\n\ndef dig(ctx, depth: float):\n    """Digs."""\n'
TREE = "behavior_tree: t\nroot:\n  D‸ig: {depth: 1}\n"


def with_plugin(editor, tasks=TASKS):
    editor.save("treeai.yaml", "assets: [ai]\nplugins:\n  - my_game\n  - treeai.sandbox\n")
    editor.save("my_game.py", PLUGIN)
    editor.save("game/tasks.py", tasks)
    editor.type("ai/t.yaml", TREE)


async def test_a_task_leads_to_its_python(editor):
    with_plugin(editor)
    assert "Digs." in (await editor.hover()).contents.value
    assert editor.shown(await editor.definitions()) == [("game/tasks.py", 3, "")]
    editor.type("ai/t.yaml", "plan: p\nbatches: [{intent: A, target_filters: [Ta‸gs]}]\n")
    [filter] = await editor.definitions()
    assert filter.uri.endswith("/filters.py")


async def test_a_change_to_a_module_that_a_plugin_imports_takes_effect(editor):
    with_plugin(editor)
    await editor.diagnostics("ai/t.yaml")
    editor.save("game/tasks.py", TASKS.replace("depth", "depht"))
    await editor.diagnostics("ai/t.yaml", "Did you mean 'depht'?")
    editor.save("game/tasks.py", TASKS)
    await editor.diagnostics("ai/t.yaml")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("def (", "SyntaxError"),
        ("import absent", "absent"),
        ("raise SystemExit(3)", "SystemExit"),
        ("input()", "EOFError"),
    ],
)
async def test_while_a_plugin_fails_its_last_good_tasks_stay(editor, fault, words):
    with_plugin(editor)
    await editor.diagnostics("ai/t.yaml")
    editor.save("game/tasks.py", f"{TASKS}{fault}\n")
    editor.type("ai/t.yaml", TREE + "  timout: 1\n")
    [found] = await editor.diagnostics("treeai.yaml", words)
    assert editor.text_in("treeai.yaml", found.range) == "my_game"
    await editor.diagnostics("ai/t.yaml", "Did you mean 'timeout'?")
    assert "Digs." in (await editor.hover()).contents.value
    assert [words in message.message for message in editor.client.messages] == [True]
    editor.save("game/tasks.py", TASKS)
    editor.type("ai/t.yaml", TREE)
    await editor.diagnostics("treeai.yaml")


async def test_a_plugin_that_never_loaded_leaves_the_others_and_is_tried_again(editor):
    with_plugin(editor, f"import helper\n{TASKS}")
    await editor.diagnostics("ai/t.yaml", "unknown task 'Dig'")
    assert "MoveTo" in await editor.completions()
    editor.save("helper.py", "")
    await editor.diagnostics("ai/t.yaml")


async def test_a_project_file_that_is_broken_from_the_start(editor):
    editor.save("treeai.yaml", "assets: [trees]\n")
    editor.type("trees/t.yaml", TREE)
    await editor.diagnostics("treeai.yaml", "there is no folder 'trees'")
    assert await editor.hover() is None
    (editor.folder / "trees").mkdir()
    await editor.diagnostics("trees/t.yaml", "unknown task 'Dig'")


async def test_printing_and_changing_the_folder_harm_nothing(editor):
    noise = """
import os, subprocess, sys
print("Content-Length: 2\\r\\n\\r\\n{}", flush=True)
sys.__stdout__.write("Content-Length: 999\\r\\n\\r\\n")
sys.__stdout__.flush()
os.write(1, b"Content-Length: 999\\r\\n\\r\\n")
subprocess.run([sys.executable, "-c", "print('Content-Length: 999\\\\r\\\\n\\\\r')"], check=True)
os.chdir(os.path.dirname(__file__))
"""
    with_plugin(editor, TASKS + noise)
    await editor.diagnostics("ai/t.yaml")
    assert "Digs." in (await editor.hover()).contents.value


@pytest.mark.slow
async def test_two_projects_may_have_modules_of_one_name(editor):
    other = Editor(editor.client, editor.folder.parent / "other")
    other.save("ai/empty.yaml", "")
    with_plugin(editor)
    with_plugin(other, TASKS.replace("Digs.", "Burrows."))
    assert "Burrows." in (await other.hover()).contents.value
    assert editor.shown(await editor.definitions()) == [("game/tasks.py", 3, "")]
    assert "Digs." in (await editor.hover()).contents.value
    other.close("ai/t.yaml")
