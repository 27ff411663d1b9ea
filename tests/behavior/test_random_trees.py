import io
import json
import re
from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeai
from tests.behavior.random_trees import (
    CONDITIONS,
    EVENTS,
    REGISTRY,
    Referee,
    SeededDrawing,
    load,
    mappings,
    play,
    projects,
    spawn,
)
from treeai._behavior.engines import compiled
from treeai._systems.states.inlining import _Leaf

SEEDS = st.integers(0, 2**16)
fewer = settings(max_examples=settings.default.max_examples * 3 // 10)  # each example is many runs
either_kind = pytest.mark.parametrize("kind", ["behavior_tree", "state_tree"])


@either_kind
@fewer
@given(data=st.data(), seed=SEEDS)
def test_every_enter_has_one_exit_and_the_old_task_exits_before_the_new_enters(kind, data, seed):
    assets = load(data.draw(projects(kind)), REGISTRY)
    for engine in ("compiled", "py_trees"):
        for on_error, mischief in (("raise", 0), ("raise", 0.2), ("fail", 0.2)):
            referee, _ = play(assets, seed, engine=engine, on_error=on_error, mischief=mischief)
            assert referee.broken == [], (engine, on_error, referee.calls)


@pytest.fixture
def written_out(monkeypatch):
    """Gets the active leaf each time that a state tree is ticked by generated code, and not by the interpreter."""
    leaves, write = [], _Leaf.write

    def write_with_a_counter(self):
        self.out.write(f"{self.out.constant(lambda: leaves.append(self.leaf))}()")
        write(self)

    monkeypatch.setattr(_Leaf, "write", write_with_a_counter)
    return leaves


@pytest.mark.slow
@either_kind
def test_the_engines_make_the_same_calls_and_traces_and_can_be_switched_mid_run(kind, written_out):
    trees = Counter()

    @fewer
    @given(projects(kind), SEEDS, st.sampled_from(["raise", "fail"]), st.sampled_from([0.2, 0]))
    def compare(documents, seed, on_error, mischief):
        assets = load(documents, REGISTRY)

        def run(engine, **options):
            referee, seen = play(assets, seed, engine=engine, on_error=on_error, mischief=mischief, **options)
            return referee.calls, seen

        written_out.clear()
        plain, traced = run("compiled"), run("compiled", traced=True)
        trees["written out" if written_out else "interpreted"] += 1
        assert run("py_trees") == plain
        assert run("py_trees", traced=True) == traced
        assert run("compiled", traced=True, switch_at=1 + seed % 8) == traced
        assert traced[0] == plain[0]

    compare()
    if kind == "state_tree":  # a tree that ends in its first tick never reaches the generated code
        assert trees["written out"] >= trees.total() * 2 / 3, trees


class Delaying(SeededDrawing):
    """Often draws a condition that must hold for a while, which by chance is rare."""

    def transition(self, states):
        delayed = {"if": self.pick(CONDITIONS), "delay": 2, "to": self.pick(states)["name"]}
        return delayed if self.pick(range(4)) == 0 else super().transition(states)


def features(leaf):
    """What the code for a leaf has to handle."""
    rules = [transition.definition for transition in (*leaf.triggered, *leaf.completions)]
    keys = ("if_", "event", "after", "delay", "outcome", "finish", "reenter")
    yield from (key for key in keys if any(getattr(rule, key) not in (None, False) for rule in rules))
    yield from (state.state.select for state in leaf.from_root[:-1])
    if sum(len(state.tasks) for state in leaf.from_root) > 1:
        yield "several tasks"
    yield from (key for key in ("do", "is_internal") if any(getattr(rule, key) for rule in rules))
    yield from (key for key in ("history", "defer") if any(getattr(one.state, key) for one in leaf.from_root))
    if any(state.rescores for state in leaf.from_root[:-1]):
        yield "rescore"
    tasks = (node for state in leaf.from_root for task in state.state.tasks for node in task.walk())
    if any(node.modifiers.get("uninterruptible") for node in tasks):
        yield "uninterruptible"
    if leaf.depth > 1:
        yield "nested"


@pytest.mark.slow
def test_state_trees_that_are_written_out_make_the_same_calls_as_the_interpreter(written_out):
    count, covered = settings.default.max_examples * 3 // 2, Counter()
    for seed in range(count):
        drawing = Delaying(Random(seed))
        drawing.tree("state_tree", "", 2)
        assets = load(drawing.assets, REGISTRY)
        trouble = {"on_error": ("fail", "raise")[seed % 2], "mischief": (0, 0, 0.2)[seed % 3]}
        written_out.clear()
        expected, seen = play(assets, seed, engine="py_trees", **trouble)
        assert written_out == []
        referee, seen_compiled = play(assets, seed, engine="compiled", **trouble)
        assert (referee.calls, seen_compiled, referee.broken) == (expected.calls, seen, []), seed
        covered.update({feature for leaf in set(written_out) for feature in ("trees", *features(leaf))})
    assert covered["trees"] >= count * 0.7, covered  # the rest finish in the tick that they start
    wanted = ["if_", "event", "after", "delay", "outcome", "finish", "reenter"]
    wanted += ["in_order", "random", "utility", "several tasks", "nested"]
    wanted += ["do", "is_internal", "history", "defer", "rescore", "uninterruptible"]
    assert [feature for feature in wanted if covered[feature] < count / 30] == [], covered


@either_kind
@fewer
@given(data=st.data(), seed=SEEDS, on_error=st.sampled_from(["raise", "fail"]), mischief=st.sampled_from([0.2, 0]))
def test_a_tree_too_large_to_compile_at_once_makes_the_same_calls(kind, data, seed, on_error, mischief):
    assets = load(data.draw(projects(kind)), REGISTRY)

    def run(engine, traced):
        referee, seen = play(assets, seed, engine=engine, on_error=on_error, mischief=mischief, traced=traced)
        return referee.calls, seen

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled, "COMPILED_AT_ONCE", data.draw(st.sampled_from([0, 12])))
        patch.setattr(compiled, "_LARGEST_PART", data.draw(st.sampled_from([6, 20, 100])))
        patch.setattr(compiled, "_HOT", data.draw(st.sampled_from([0, 5, 100])))
        for traced in (False, True):
            assert run("compiled", traced) == run("py_trees", traced)


@either_kind
@given(data=st.data(), seed=SEEDS, engine=st.sampled_from(["compiled", "py_trees"]))
def test_an_uninterruptible_task_is_interrupted_only_when_its_world_closes(kind, data, seed, engine):
    documents = data.draw(projects(kind))
    for node in mappings(documents):
        if "Work" in node and (node.get("uninterruptible") or seed % 2):
            node.update(Work={"place": node["Work"]["place"] + "!"}, uninterruptible=True)
    referee, _ = play(load(documents, REGISTRY), seed, engine=engine, on_error="fail", mischief=0)
    interrupted = [(time, place) for time, _, verb, place in referee.calls if verb == "exit interrupted"]
    assert [time for time, place in interrupted if place.endswith("!") and time < 12] == []


@either_kind
@fewer
@given(data=st.data(), seed=SEEDS)
def test_a_save_at_every_tick_changes_nothing(kind, data, seed):
    text = json.dumps(data.draw(projects(kind)))
    assets = load(json.loads(re.sub('"(Steps|Theirs)"', '"Work"', text)), REGISTRY)  # those two start over

    def story(is_saved):
        referee = Referee(seed, mischief=0)
        world = treeai.World(assets, seed=seed, on_error="fail")
        npc = spawn(world, referee).id
        for tick in range(12):
            world.send(npc, EVENTS[tick % 3])
            if is_saved:
                world.save(file := io.StringIO())
                engine = ("compiled", "py_trees")[tick % 2]
                file.seek(0)
                world = treeai.World.restore(file, assets, engine=engine, components={npc: [referee]})
            world.tick(1)
            brain = world.actor(npc).brain
            yield brain.status, brain.state, dict(brain.blackboard), referee.calls.copy(), world.random.getstate()

    assert list(story(is_saved=True)) == list(story(is_saved=False))
