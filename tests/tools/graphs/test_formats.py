import html
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import networkx
import pygraphviz
import pytest

import treeai
from tests.tools.graphs.samples import GUARD, NPC, SQUAD, chain, nested_states
from treeai._assets.assets import library_of
from treeai._tools.graphs import draw, formats, graph, graph_of

NAMES = [
    'say "hi"',
    "it's a:b",
    "C:\\new\\",
    "\\N \\G \\l \\\\",
    "<b>bold",
    "&amp; &#65; #35;",
    "{a|b} ]]> -->",
    "**b** _i_ `c` $$x$$ %%{init}%% fa:fa-car",
    "見張り страж حارس",
    "twin",
    "twin",
]
SVG = "{http://www.w3.org/2000/svg}"


def svg_texts(svg):
    root = ElementTree.fromstring(svg)
    drawing = {"svg", "g", "title", "text", "polygon", "polyline", "path", "ellipse"}
    assert {element.tag.removeprefix(SVG) for element in root.iter()} <= drawing
    return [element.text.replace("\xa0", " ") for element in root.iter(f"{SVG}text")]


def mermaid_texts(source):
    labels = re.findall(r'"([^"]*)"', source.decode())
    lines = [re.sub("^<b>(.*)</b>$", r"\1", line) for label in labels for line in label.split("<br>")]
    assert not any(re.search(r"[<>&`*$%\\]|fa:", line) for line in lines)
    return [html.unescape(re.sub(r"#(\d+);", r"&#\1;", line)) for line in lines]


def graphml_texts(source):
    model = networkx.read_graphml(io.BytesIO(source))
    return [value for *_, data in (*model.nodes(data=True), *model.edges(data=True)) for value in data.values()]


READERS = {
    "text": lambda source: source.decode().splitlines(),
    "svg": svg_texts,
    "dot": lambda source: svg_texts(pygraphviz.AGraph().from_string(source).draw(format="svg", prog="dot")),
    "mermaid": mermaid_texts,
    "graphml": graphml_texts,
}


@pytest.mark.parametrize("format", READERS)
def test_names_and_values_appear_as_typed(load, format):
    nodes = [{"name": name, "log": name} for name in [*NAMES, "</script>"]]
    states = [{"name": name, "tasks": [{"log": name}]} for name in NAMES[:-1]]
    transitions = [{"if": "'</script>\\\\N' == '&lt;'", "to": "twin"}]
    documents = [
        {"behavior_tree": "</script>", "root": {"sequence": [*nodes, {"subtree": 'a"b\\'}]}},
        {"state_tree": 'a"b\\', "states": states, "transitions": transitions},
    ]
    model = graph(load("\n---\n".join(map(json.dumps, documents))), "</script>", expand=True)
    found = "\n".join(map(str, READERS[format](draw(model, format))))
    assert {name: found.count(name) for name in NAMES[:-2]} == dict.fromkeys(NAMES[:-2], 4)
    assert found.count("twin") >= 6
    assert found.count("</script>") == 4
    assert f"if {transitions[0]['if']}" in found


@pytest.mark.parametrize("format", READERS)
def test_control_characters_are_spelled_out_and_blank_names_do_no_harm(load, format):
    assets = load('behavior_tree: t\nroot: {sequence: [{name: "a\\e[0m\\0", log: ""}, {name: " ", log: " "}]}')
    assert "a\\x1b[0m\\x00" in "".join(map(str, READERS[format](draw(graph(assets, "t"), format))))


def test_a_huge_value_is_cut_short_in_a_picture_and_whole_in_text(load):
    model = graph(load(f"behavior_tree: t\nroot: {{log: {'word ' * 20_000}end}}"), "t")
    assert svg_texts(draw(model, "svg"))[-1].endswith("…")
    assert b"word end" in draw(model, "text")


def test_the_kinds_of_node_differ_in_shape(load):
    children = "{parallel: [Fail]}, {condition: time > 1}, {subtree: guard}, {for_each: {in: [1], do: Fail}}"
    model = graph(load(f"{GUARD}---\nbehavior_tree: t\nroot: {{selector: [{{sequence: [{children}]}}]}}"), "t")
    drawing = pygraphviz.AGraph().from_string(draw(model, "dot"))
    shapes = {(node.attr["shape"], node.attr["style"]) for node in drawing}
    assert len(shapes) == len({kind for _, kind in model.nodes(data="kind")}) == 8


def test_substates_are_drawn_inside_their_parent(load):
    model = graph(load(NPC), "npc")
    drawing = pygraphviz.AGraph().from_string(draw(model, "dot"))  # its subgraphs live only as long as it does
    (root,) = drawing.subgraphs()
    frames = {
        re.search("<b>(.*?)</b>", frame.graph_attr["label"])[1]: [model.nodes[n]["label"] for n in frame if n in model]
        for frame in root.subgraphs()
    }
    assert frames == {"Calm": ["Idle", "Move"], "Combat": ["Move", "failure"]}


@pytest.mark.parametrize("format", formats.FORMATS)
def test_a_tree_at_the_depth_limit_is_drawn(load, format):
    model = graph(load(chain(200)), "deep")
    drawn = draw(model, format)
    assert len(model) == 201
    assert drawn.startswith(b"\x89PNG") if format == "png" else b"Succeed" in drawn


@pytest.mark.slow
def test_states_and_tasks_at_the_depth_limit_are_drawn(load):
    assert "S199" in svg_texts(draw(graph(load(nested_states(200)), "deep"), "svg"))
    task = chain(200).partition("root: ")[2]
    assert "Succeed" in svg_texts(draw(graph(load(f"state_tree: deep\ntasks: [{task}]"), "deep"), "svg"))


def test_every_shipped_asset_is_drawn():
    assets = treeai.load_project(Path(__file__).parents[3])
    assert assets.names("plan")
    for asset in library_of(assets).by_name.values():
        assert asset.name in svg_texts(draw(graph_of(assets, asset, expand=True), "svg"))


@pytest.mark.slow
def test_the_bytes_depend_on_neither_the_process_nor_the_folder(write, tmp_path):
    script = """
import hashlib, sys, treeai
from treeai._tools.graphs import draw
from treeai._tools.graphs import formats
from treeai._tools.graphs import graph
assets = treeai.load(sys.argv[1])
for _ in range(2):
    drawn = [draw(graph(assets, name, expand=True), f) for name in (None, "npc", "combat") for f in formats.FORMATS]
    print(hashlib.sha256(b"".join(drawn)).hexdigest())
"""
    digests = []
    for seed, name in (("1", "one.yaml"), ("2", "far/away/two.yaml")):
        command = [
            sys.executable,
            "-c",
            script,
            write("\n" * int(seed) + f"# {seed}\n" * int(seed) + f"{NPC}---{SQUAD}", name),
        ]
        environment = {**os.environ, "PYTHONHASHSEED": seed, "PATH": ""}  # no Graphviz of the system's
        digests += subprocess.run(command, env=environment, capture_output=True, check=True).stdout.split()
    assert digests == digests[:1] * 4


def test_a_graph_too_large_to_lay_out_is_refused_as_a_picture_only(load):
    model = graph(load(f"behavior_tree: t\nroot: {{sequence: [{'Succeed, ' * formats.MOST_LAID_OUT}]}}"), "t")
    with pytest.raises(treeai.Error, match="5,002 nodes"):
        draw(model, "svg")
    assert draw(model, "text").count(b"Succeed") == formats.MOST_LAID_OUT


def test_an_unknown_format_is_refused(load):
    with pytest.raises(ValueError, match="unknown format 'jpeg'"):
        draw(graph(load(GUARD)), "jpeg")
