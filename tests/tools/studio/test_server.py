"""Who is let in, and what bad requests do."""

import http.client
import socket
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import treeai
from tests.tools.studio.client import Client, socket_of
from treeai._tools.studio.server import LONGEST_MESSAGE


@pytest.fixture
def studio(load):
    world = treeai.World(load("{behavior_tree: secret, root: KeepRunning}"))
    world.spawn(brain="secret")
    with treeai.Studio(world) as studio:
        yield studio


def get(studio, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(studio.url).netloc)
    connection.request("GET", path.replace("TOKEN", urlsplit(studio.url).path.strip("/")), headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_it_prints_its_address_which_is_on_loopback_and_has_a_token_of_its_own(capsys, load):
    world = treeai.World(load("{behavior_tree: t, root: KeepRunning}"))
    with treeai.Studio(world) as first, treeai.Studio(world) as second:
        assert capsys.readouterr().out.splitlines() == [first.url, second.url]
        assert urlsplit(first.url).hostname == "127.0.0.1"
        assert len(urlsplit(first.url).path) > 30
        assert urlsplit(first.url).path != urlsplit(second.url).path


def test_the_page_and_its_files_are_served(studio):
    assert "treeai studio" in get(studio, "/TOKEN/")[1]
    assert [get(studio, f"/TOKEN{name}")[0] for name in ("/replay/run.js", "")] == [200, 302]


@pytest.mark.parametrize(
    "name", ["../server.py", "replay/../../page.py", "%2e%2e/server.py", "/assets.yaml", "assets.yaml"]
)
def test_no_other_file_is_served(studio, name):
    assert get(studio, f"/TOKEN/{name}") == (404, "There is no such file.\n")


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/main.js", {}),
        ("/wrong/", {}),
        ("/TOKENx/", {}),
        ("/TOKEN/", {"Host": "game.example"}),
        ("/TOKEN/", {"Host": "127.0.0.1"}),
        ("/TOKEN/", {"Origin": "http://game.example"}),
        ("/TOKEN/", {"Origin": "null"}),
    ],
)
def test_a_request_without_the_token_or_from_elsewhere_gets_nothing(studio, path, headers):
    assert get(studio, path, **headers) == (403, "Open the whole address that the studio printed.\n")


@pytest.mark.parametrize("wrong", ["token", "host", "origin", "port"])
def test_the_websocket_is_guarded_alike(studio, wrong):
    url = urlsplit(studio.url)
    address = socket_of(studio.url).replace(url.path, "/guess/" if wrong == "token" else url.path)
    address = address.replace("127.0.0.1", "game.example" if wrong == "host" else "127.0.0.1")
    origin = {"origin": "http://game.example", "port": f"http://127.0.0.1:{url.port + 1}"}.get(wrong)
    with socket.create_connection((url.hostname, url.port)) as own, pytest.raises(InvalidStatus, match="403"):
        connect(address, sock=own, origin=origin, proxy=None).__enter__()


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("", "a JSON object"),
        ("[1]", "a JSON object"),
        (b"\xff\x00", "a JSON object"),
        ("[" * 100_000, "a JSON object"),
        ('{"id": 1, "method": "debug.order", "params": {"priority": NaN}}', "a JSON object"),
        ('{"id": [], "method": "debug.view"}', "a whole number as its id"),
        ('{"id": 1, "method": "__init__"}', "no method"),
        ('{"id": 1, "method": "debug.view", "params": {"self": 1}}', "do not fit"),
        ('{"id": 1, "method": "debug.view", "params": {"cursor": ["a"]}}', "'cursor' cannot be"),
        ('{"id": 1, "method": "debug.set_breakpoint", "params": {"kind": "any"}}', "'kind' cannot be"),
    ],
    ids=range(10),
)
def test_a_malformed_message_is_refused_and_the_next_is_answered(studio, message, words):
    with Client(studio.url, studio.poll) as page:
        assert words in page.exchange(message)["error"]
        assert (page.state["paused"], studio.poll()) == (False, True)


def test_an_oversize_message_ends_only_its_own_connection(studio):
    with Client(studio.url) as page, Client(studio.url) as other:
        with pytest.raises(ConnectionClosed):
            page.exchange("x" * (LONGEST_MESSAGE + 1))
        assert (other.state["mode"], studio.poll()) == ("game", True)


def test_a_port_that_is_taken_is_named(studio, load, treeai_cli):
    port = urlsplit(studio.url).port
    world = treeai.World(load("{behavior_tree: t, root: KeepRunning}"))
    with pytest.raises(treeai.Error, match=f"cannot listen on port {port}"), treeai.Studio(world, port=port):
        pass
    result = treeai_cli("studio", "assets.yaml", "--port", port, "--no-browser")
    assert (result.exit_code, f"cannot listen on port {port}" in result.stderr) == (2, True)


def test_a_studio_works_only_inside_with(load):
    with pytest.raises(treeai.Error, match="only inside 'with'"):
        treeai.Studio(treeai.World(load("{behavior_tree: t, root: KeepRunning}"))).poll()
