"""On random trees: collecting decisions changes no run, and nothing is decided without one."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeai
from tests.behavior.random_trees import EVENTS, REGISTRY, Referee, load, play, projects, spawn
from treeai._behavior.nodes.definitions import GATES, GUARDS
from treeai._behavior.running.trace import NodeEntered, Ticked
from treeai._core.runtime.probe import Detail
from treeai._core.runtime.trace import Diagnosed
from treeai._systems.states.trace import Reacted, StateChanged
from treeai._trace.replay.decisions import DecisionSampler
from treeai._trace.wording.answers import ActorStory
from treeai._world.world import probe_of

SEEDS = st.integers(0, 2**16)
ENGINES = st.sampled_from(["compiled", "py_trees"])
fewer = settings(max_examples=settings.default.max_examples // 2)
either_kind = pytest.mark.parametrize("kind", ["behavior_tree", "state_tree"])


@either_kind
@fewer
@given(data=st.data(), seed=SEEDS, engine=ENGINES, followed=st.sets(st.integers(0, 12), min_size=1))
def test_collecting_decisions_of_all_or_of_one_changes_no_run(kind, data, seed, engine, followed):
    assets = load(data.draw(projects(kind)), REGISTRY)

    def run(**options):
        referee, seen = play(assets, seed, engine=engine, on_error="fail", mischief=0.1, **options)
        return referee.calls, seen[-1]  # which is the generator's next number

    assert run() == run(traced=True) == run(followed=followed)


def ticks(assets, seed, engine, is_followed):
    """For each tick without an error: the state that it began in, and its trace events."""
    world = treeai.World(assets, seed=seed, engine=engine, on_error="fail")
    npc = spawn(world, Referee(seed, mischief=0))
    events = []
    probe_of(world).attach(events.append, *[Detail.VISITS] * (not is_followed), following=[npc] * is_followed)
    sampler, story = DecisionSampler(), ActorStory(npc.id)
    for tick in range(12):
        world.send(npc, EVENTS[tick % 3])
        state = npc.brain.state
        events.clear()
        world.tick(1)
        story.add({"time": world.time, **sampler.sample(events[-1])})
        standing = [answer for answer in story.answers if answer.until is None and answer.text]
        assert len(standing) == len(events[-1].brain_decisions[npc])
        if not any(isinstance(event, Diagnosed) for event in events):
            yield npc, state, events


@either_kind
@fewer
@given(data=st.data(), seed=SEEDS, engine=ENGINES, is_followed=st.booleans())
def test_each_refusal_has_a_decision(kind, data, seed, engine, is_followed):
    for npc, _, events in ticks(load(data.draw(projects(kind)), REGISTRY), seed, engine, is_followed):
        refusals = Counter()
        for visit in events[-1].brains[npc]:
            if visit.node.modifiers.keys() & {*GUARDS, *GATES} and visit.status is not treeai.Status.INTERRUPTED:
                refusals[visit.node.id] += -1 if visit.status is None else 1
        explained = Counter(
            question.subject
            for question, _, verdict, _ in events[-1].brain_decisions[npc]
            if question.kind == "gate" or (question.kind in GUARDS and not verdict and question.subject[-1] != "]")
        )
        assert +refusals == explained


@fewer
@given(data=st.data(), seed=SEEDS, engine=ENGINES, is_followed=st.booleans())
def test_each_transition_of_the_active_states_has_a_decision(data, seed, engine, is_followed):
    for npc, state, events in ticks(load(data.draw(projects("state_tree")), REGISTRY), seed, engine, is_followed):
        made = [one for one in events[-1].brain_decisions[npc] if one[0].kind == "transition"]
        own = [question.subject for question, runner, _, _ in made if runner.caller is None]
        states = npc.brain.tree.chart.by_path[state].from_root if state is not None else ()
        assert sorted(own) == sorted(transition.id for one in states for transition in one.transitions)
        taken = {
            event.transition.id for event in events if isinstance(event, StateChanged | Reacted) and event.transition
        }
        assert taken == {question.subject for question, _, verdict, _ in made if verdict[0] == "fired"}
        assert "error" not in [verdict[0] for _, _, verdict, _ in made]


def test_a_listener_hears_the_nodes_of_the_actors_that_it_follows_and_no_others(load, engine):
    text = "{behavior_tree: inner, root: {wait: 9}}\n---\n{behavior_tree: npc, root: {subtree: inner}}"
    world = treeai.World(load(text), engine=engine)
    followed, _ = world.spawn(brain="npc"), world.spawn(brain="npc")
    events = []
    probe_of(world).attach(events.append, following=[followed])
    for _ in range(2):
        world.tick(1)
        assert [(event.actor, event.node.kind) for event in events if isinstance(event, NodeEntered)] == [
            (followed, "subtree"),
            (followed, "wait"),
        ]
        assert [list(event.brains) for event in events if isinstance(event, Ticked)] == [[followed]]
        events.clear()
        followed.brain = "npc"
