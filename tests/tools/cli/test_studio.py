import threading
import webbrowser

from treeai._tools.studio.player import Player


def test_the_studio_plays_while_the_browser_is_still_open(write, treeai_cli, monkeypatch):
    opened, played, seen = threading.Event(), threading.Event(), []

    def browse(url):
        opened.set()
        played.wait(20)
        seen.append("closed")

    def turn(self):
        seen.append("played" if opened.wait(20) else "no browser")
        played.set()
        raise KeyboardInterrupt

    monkeypatch.setattr(webbrowser, "open", browse)
    monkeypatch.setattr(Player, "turn", turn)
    assert treeai_cli("studio", write("{scenario: s, duration: 1}")).exit_code == 0
    assert seen[0] == "played"
