import subprocess
import sys
from types import SimpleNamespace

import pytest

from treeai._tools.cli import shell


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
def test_a_posix_shell_reads_back_each_word():
    words = ["plain", "a b", "", "it's", 'say "hi"', "$HOME", "`id`", "a\\b", "*", "~", "k={a,b}", "a&b;c", "#", "5%"]
    done = subprocess.run(["sh", "-c", shell.command_line(["printf", "%s\\n", *words])], capture_output=True, text=True)
    assert done.stdout.splitlines() == words


@pytest.mark.parametrize(
    ("word", "cmd", "powershell"),
    [
        ("speed=1.5", "speed=1.5", "speed=1.5"),
        ("R&D, it's", '"R&D, it\'s"', '"R&D, it\'s"'),
        ("C:\\my games\\", '"C:\\my games\\\\"', "'C:\\my games\\'"),
        ('name="a&b"', '"name=""a&b"""', "'name=\"a&b\"'"),
        ("%PATH%", '^%"PATH"^%', "'%PATH%'"),
        ("$it's", '"$it\'s"', "'$it''s'"),
    ],
)
def test_each_shell_of_windows_gets_its_own_quoting(monkeypatch, word, cmd, powershell):
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.delenv("MSYSTEM", raising=False)
    monkeypatch.delenv("PROMPT", raising=False)
    assert shell.command_line([word]) == powershell
    monkeypatch.setenv("PROMPT", "$P$G")
    assert shell.command_line([word]) == cmd


def test_init_quotes_its_folder(write, treeai_cli):
    assert 'cd "R&D"\n' in treeai_cli("init", "R&D").stdout
