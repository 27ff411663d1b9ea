"""Clients that spell URIs in their own way, or offer few capabilities."""

import json
import queue
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from tests.links import make_link
from treeai._language.yaml.edits import writes
from treeai._tools.lsp.uris import Spelling, path_of

PATIENCE = 60  # seconds. Only a failure waits so long
WHOLE = {"start": {"line": 0, "character": 0}, "end": {"line": 9, "character": 0}}
CALLER = "behavior_tree: a\nroot: {subtree: b}\n"
AT_CALL = {"line": 1, "character": 16}


class BareClient:
    """It offers no capabilities, and keeps diagnostics by decoded URI, as editors do."""

    def __init__(self, root):
        self.server = subprocess.Popen([sys.executable, "-m", "treeai", "lsp"], stdin=-1, stdout=-1)
        self.inbox = queue.Queue()
        self.published = []
        self.shown = {}
        threading.Thread(target=self.read, daemon=True).start()
        folders = [{"uri": root, "name": "game"}]
        self.offers = self.ask("initialize", processId=None, rootUri=None, workspaceFolders=folders, capabilities={})
        self.tell("initialized")

    def read(self):
        while header := self.server.stdout.readline():
            while self.server.stdout.readline().strip():
                pass
            self.inbox.put(json.loads(self.server.stdout.read(int(header.split()[1]))))

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def tell(self, method, **params):
        self.send(method=method, params=params)

    def receive(self):
        message = self.inbox.get(timeout=PATIENCE)
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published.append(message["params"])
            self.shown[unquote(message["params"]["uri"])] = [one["message"] for one in message["params"]["diagnostics"]]
        return message

    def ask(self, method, **params):
        self.send(id=1, method=method, params=params)
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def wait_for(self, uri):
        """The next diagnostics for exactly that URI, once all that was sent with them has come."""
        while self.receive().get("params", {}).get("uri") != uri:
            pass
        self.ask("workspace/symbol", query="none")
        return self.shown[unquote(uri)]

    def open(self, uri, text):
        self.tell("textDocument/didOpen", textDocument={"uri": uri, "languageId": "yaml", "version": 1, "text": text})
        return self.wait_for(uri)


@pytest.fixture
def start():
    clients = []
    yield lambda root: clients.append(BareClient(root)) or clients[-1]
    for client in clients:
        client.server.stdin.close()
        client.server.wait(PATIENCE)


def link(name, target):
    make_link(name, target, to_folder=True)
    return name


def test_errors_stay_when_a_file_is_opened_and_closed_under_another_spelling(start, write, tmp_path):
    write("{}", "C# & 100%25/treeai.yaml")
    text = write("behavior_tree: a\nroot: Nothing\n", "C# & 100%25/a (1).yaml").read_text()
    root = f"{tmp_path.as_uri()}/%43%23 & 100%2525"
    client = start(root)
    assert len(client.wait_for(f"{root}/a%20%281%29.yaml")) == 1
    uri = f"{root}/a%20(1).yaml"
    assert len(client.open(uri, text)) == 1
    client.tell("textDocument/didClose", textDocument={"uri": uri})
    assert len(client.wait_for(f"{root}/a%20%281%29.yaml")) == 1


def test_answers_stay_in_a_workspace_that_is_opened_through_a_link_and_has_one(start, write, tmp_path):
    write("assets: [ai]", "real/treeai.yaml")
    write(CALLER, "real/ai/a.yaml")
    write("behavior_tree: c\nroot: Succeed\n", "real/ai/c.yaml")
    text = write("behavior_tree: b\nroot: {subtree: c}\n", "common/b.yaml").read_text()
    link(tmp_path / "real/ai/shared", tmp_path / "common")
    root = link(tmp_path / "game", tmp_path / "real").as_uri()
    a, b, c = (f"{root}/ai/{name}.yaml" for name in ("a", "shared/b", "c"))
    client = start(root)
    assert client.open(a, CALLER) == []
    here = {"textDocument": {"uri": a}, "position": AT_CALL}
    assert [one["uri"] for one in client.ask("textDocument/definition", **here)] == [b]
    assert client.ask("textDocument/rename", **here, newName="d")["changes"].keys() == {a, b}
    assert client.open(f"{root}/ai/shared/new.yaml", "behavior_tree: new\nroot: {subtree: a}\n") == []

    direct = (tmp_path / "common/b.yaml").as_uri()
    assert client.open(direct, text) == []
    assert len(client.open(b, text.replace("c}", "x}"))) == 1
    assert len(client.shown[unquote(direct)]) == 1
    found = client.ask("textDocument/definition", textDocument={"uri": direct}, position=AT_CALL)
    assert [one["uri"] for one in found] == [c]


def test_a_client_gets_only_what_it_offered_to_take(start, write, tmp_path):
    write("{}", "treeai.yaml")
    text = "state_tree: a\nstates:\n  - {name: Idle, run: {sequense: [{wait: 1}]}, transitions: [{to: Idle}]}\n"
    document = {"uri": write(text).as_uri()}
    client = start(tmp_path.as_uri())
    assert any("Did you mean" in message for message in client.open(document["uri"], text))
    assert all(one.get("version") is None for one in client.published)
    symbols = client.ask("textDocument/documentSymbol", textDocument=document)
    assert [(one["name"], one.get("containerName"), "location" in one) for one in symbols] == [
        ("a", None, True),
        ("Idle", "a", True),
    ]
    at = {"line": 2, "character": text.split("\n")[2].rindex("Idle")}
    items = client.ask("textDocument/completion", textDocument=document, position=at)["items"]
    assert "Idle" in [item["label"] for item in items]
    assert max(one["kind"] for one in (*symbols, *items, *client.ask("workspace/symbol", query=""))) <= 18
    assert client.offers["capabilities"]["codeActionProvider"] is True
    assert client.ask("textDocument/codeAction", textDocument=document, range=WHOLE, context={"diagnostics": []}) == []


@pytest.mark.parametrize(("shuts_down", "status"), [(True, 0), (False, 1)])
def test_the_exit_status_tells_whether_the_client_shut_down_first(start, tmp_path, shuts_down, status):
    client = start(tmp_path.as_uri())
    if shuts_down:
        client.send(id=2, method="shutdown")
        while client.receive().get("id") != 2:
            pass
    client.send(method="exit")
    assert client.server.wait(PATIENCE) == status


def test_a_half_finished_rename_is_an_error(start, write, tmp_path):
    write("{}", "treeai.yaml")
    files = [write(f"{{behavior_tree: {name}, root: Succeed}}", f"{name}.yaml") for name in "ab"]
    entries = [["a.yaml", "before", files[0].read_text()], ["b.yaml", files[1].read_text(), "after"]]
    write(json.dumps(entries), f"{writes._JOURNAL}1")
    (message,) = start(tmp_path.as_uri()).wait_for(files[0].as_uri())
    assert "stopped halfway" in message


def test_any_spelling_gives_the_path(tmp_path):
    file = tmp_path / "a #1.yaml"
    rest = file.as_uri().removeprefix("file://")
    spellings = [f"file://{rest}", f"file:{rest}", f"file://{unquote(rest)}", f"FILE://localhost{quote(unquote(rest))}"]
    assert {path_of(uri) for uri in spellings} == {file}
    assert path_of("untitled:Untitled-1") is None


def test_a_file_outside_the_folders_is_spelled_from_the_nearest_known_one(tmp_path):
    odd = f"{tmp_path.as_uri()}/%61"
    assert Spelling([f"{odd}/game/"], []).uri(Path(tmp_path, "a/lib/é.py")) == f"{odd}/lib/%C3%A9.py"
