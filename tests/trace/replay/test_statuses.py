"""On random trees that call one subtree from several places, the page agrees with each node's enter and exit."""

import json
import random
from collections import defaultdict
from contextlib import suppress

import pytest

import treeai
from treeai import Status
from treeai._assets.assets import library_of
from treeai._behavior.running.trace import NodeEntered, NodeExited
from treeai._core.runtime.probe import Detail
from treeai._trace.replay.definitions import chart_of
from treeai._trace.replay.page import write_page
from treeai._world.world import probe_of

ACTORS, TICKS = 24, 5
COMPOSITES = ["race", "race", "parallel", "reactive_selector", "sequence", "sequence"]
MODIFIERS = [{"timeout": 1}, {"while": "time != 3"}, {"on_exit": "Succeed"}, {"if": "time > 1"}, {"attempts": 2}]
ROWS = """async (ticks) => {
  const modules = ["run", "view", "tree"].map((name) => import(`replay/${name}.js`));
  const [{ Run }, { View }, { treesOf }] = await Promise.all(modules);
  const unpack = ({ textContent }) => {
    const packed = new Response(Uint8Array.from(atob(textContent), (letter) => letter.charCodeAt(0)));
    return new Response(packed.body.pipeThrough(new DecompressionStream("deflate"))).json();
  };
  const { about, summaries } = await unpack(document.querySelector("script.index"));
  const run = new Run(about);
  const chunks = document.querySelectorAll("script.chunk");
  summaries.forEach((summary, index) => run.add(summary, () => unpack(chunks[index])));
  const found = [];
  for (let tick = 1; tick <= ticks; tick++) {
    const moment = await run.moment(run.frameAt(tick));
    for (const actor of moment.actors.values())
      for (const { kind, call, id, status } of treesOf(actor, moment, new View())[0].rows)
        if (kind === "node" && status) found.push([tick, actor.id, call, id, status]);
  }
  return JSON.stringify(found);
}"""


def node(draws, depth, callees):
    leaves = [{"wait": 1}, {"wait": 2}, {"KeepRunning": None}, {"Succeed": None}, {"Fail": None}, {"Slip": None}]
    leaves += [{"subtree": callee} for callee in callees] * 4
    leaves += [{"subtree": f"='{callee}' if time > 0 else '{callee}'"} for callee in callees] * 2
    if depth and draws.random() < 0.8:
        bare = {draws.choice(COMPOSITES): [node(draws, depth - 1, callees) for _ in range(draws.randint(2, 3))]}
    else:
        bare = draws.choice(leaves)
    return bare | draws.choice([*MODIFIERS, *[{}] * 8])


def assets_of(seed):
    draws = random.Random(seed)
    documents = []
    for number in range(ACTORS):
        inner, outer = f"inner{number}", f"outer{number}"
        documents.append({"behavior_tree": inner, "root": node(draws, 2, [])})
        documents.append({"behavior_tree": outer, "root": node(draws, 1, [inner])})
        tasks = [node(draws, 2, [inner, outer]), node(draws, 1, [outer])]
        states = [{"name": "A", "tasks": tasks, "complete": "any", "transitions": [{"after": 2, "to": "B"}]}]
        states.append({"name": "B", "tasks": [{"subtree": outer}]})
        brains = [
            {"behavior_tree": f"t{number}", "root": {"race": tasks}},
            {"state_tree": f"t{number}", "states": states},
        ]
        documents.append(brains[number % 4 == 0])
    return "\n---\n".join(map(json.dumps, documents))


def populated(assets, **options):
    world = treeai.World(assets, **options)
    for number in range(ACTORS):
        world.spawn(f"a{number}", brain=f"t{number}")
    return world


def tick(world):
    with suppress(treeai.RunError):
        world.tick(1)


def truth(world):
    """By tick, the nodes that were running at its end, all that were active in it, and those that succeeded."""
    running, touched, finished, by_tick = set(), set(), set(), {}

    def hear(event):
        if isinstance(event, NodeEntered | NodeExited):
            key = (event.actor.id, event.call, event.node.id)
            touched.add(key)
            finished.update([key] if isinstance(event, NodeExited) and event.outcome is Status.SUCCESS else [])
            (running.add if isinstance(event, NodeEntered) else running.discard)(key)

    probe_of(world).attach(hear, Detail.NODES)
    for number in range(1, TICKS + 1):
        touched.clear()
        finished.clear()
        tick(world)
        by_tick[number] = (set(running), touched | running, set(finished))
    return by_tick


@pytest.mark.parametrize(("seed", "on_error"), [(1, "raise"), (2, "fail")])
def test_a_row_is_marked_only_if_its_node_ran_and_runs_only_if_it_still_does(
    load, registry, viewer, tmp_path, seed, on_error
):
    registry.task(lambda ctx: 1 / ((ctx.time + len(ctx.blackboard)) % 2) > 0, name="Slip")
    assets = load(assets_of(seed))
    wanted = truth(populated(assets, on_error=on_error))
    world = populated(assets, on_error=on_error)
    with treeai.Recorder(world, tmp_path / "run.rec"):
        for _ in range(TICKS):
            tick(world)
    write_page(tmp_path / "run.rec", tmp_path / "run.html")
    rows = json.loads(viewer.open(tmp_path / "run.html").page.evaluate(ROWS, TICKS))
    nodes = {one.id: one for asset in library_of(assets).by_name.values() for one in asset.nodes()}
    shown = defaultdict(set)
    faults = []
    for number, actor, call, id, status in rows:
        running, touched, _ = wanted[number]
        shown[number].update([(actor, call, id)] if status == "running" else [])
        # Between its attempts a node is running although it has exited, and one that is refused never enters.
        if status == "running" and (actor, call, id) not in running and "attempts" not in nodes[id].modifiers:
            faults.append(("not running", number, actor, call, id))
        if (actor, call, id) not in touched and not (status != "success" and nodes[id].modifiers):
            faults.append(("not reached", number, actor, call, id, status))
    for number, (running, _, finished) in wanted.items():
        marked = {tuple(row[1:4]) for row in rows if row[0] == number}
        faults += [("succeeded", number, *key) for key in finished - marked if not chart_of(nodes[key[2]])]
        faults += [("running", number, *key) for key in running - shown[number] if not chart_of(nodes[key[2]])]
    assert faults == []
    assert {"running", "interrupted", "error"} <= {row[-1] for row in rows}
