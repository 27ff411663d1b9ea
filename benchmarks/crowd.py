"""A thousand agents, a fifth of which change situation each frame. Every contestant must do the same work."""

import gc
import random
from functools import partial
from statistics import fmean

import treeai
from benchmarks import peers
from benchmarks.measuring import WORKLOADS, bytes_kept, row, timed
from benchmarks.peers import stock_crowd

AGENTS, FRAMES, TURNS = 1000, 30, 5
SITUATIONS = [
    {"dist": 30, "noise": 0.0, "hp": 100},
    {"dist": 30, "noise": 0.9, "hp": 100},
    {"dist": 10, "noise": 0.0, "hp": 100},
    {"dist": 10, "noise": 0.0, "hp": 15},
]


def treeai_world(agents=AGENTS, workload="npc", engine="compiled"):
    registry, running = treeai.Registry(), treeai.Status.RUNNING

    @registry.task
    def act(ctx: treeai.Context) -> None:
        ctx.blackboard["acts"] += 1

    @registry.task
    class Work(treeai.Task):
        def tick(self, ctx):
            ctx.blackboard["work"] += 1
            return running

        def exit(self, ctx, outcome):
            ctx.blackboard["halts"] += 1

    world = treeai.World(treeai.load(WORKLOADS / f"{workload}.yaml", registry=registry), seed=1, engine=engine)
    for _ in range(agents):
        world.spawn(brain=workload)
    return world


def treeai_crowd(agents=AGENTS, **options):
    """A function that ticks one frame, and the agents' blackboards."""
    world = treeai_world(agents, **options)
    return partial(world.tick, 1 / 60), [actor.brain.blackboard for actor in world.actors]


def frame_times(frame, boards, frames=FRAMES, seed=1):
    rng, times = random.Random(seed), []
    for _ in range(frames):
        for board in rng.sample(boards, len(boards) // 5):
            board.update(rng.choice(SITUATIONS))
        times.append(timed(frame)[0])
    return times


def race(crowds, frames, turns=TURNS):
    """Each crowd's times an agent, in microseconds. They take turns, so that a slow spell of the machine hits all."""
    times = [[] for _ in crowds]
    gc.collect()  # or building them would bring on a full collection in somebody's turn
    for turn in range(turns):
        for own, (frame, boards) in zip(times, crowds, strict=True):
            gc.collect(1)  # or one crowd would pay for collecting what the one before it made
            own += [seconds / len(boards) * 1e6 for seconds in frame_times(frame, boards, frames // turns, turn)]
    return times


def compare(title, contestants, frames=FRAMES):
    row(title, "best µs/agent", "mean µs/agent", "speed-up, best", "by the means")
    crowds = {}
    for name, build in contestants.items():
        try:
            crowds[name] = build()
        except ImportError as error:
            row(f"  {name}", f"{error.name} is not installed")
    times = race(list(crowds.values()), frames)
    work = [[(board["acts"], board["work"]) for board in boards] for _, boards in crowds.values()]
    for name, own, done in zip(crowds, times, work, strict=True):
        if done != work[0]:
            raise SystemExit(f"{name} did different work")
        row(
            f"  {name}",
            f"{min(own):.2f}",
            f"{fmean(own[1:]):.2f}",
            f"{min(times[0]) / min(own):.1f} x",
            f"{fmean(times[0][1:]) / fmean(own[1:]):.1f} x",
        )


def memory(build, agents):
    def ticked(count):
        frame, boards = build(count)
        frame_times(frame, boards, frames=2)
        return frame, boards

    ticked(5)  # imports and caches
    return bytes_kept(partial(ticked, agents + 5)) - bytes_kept(partial(ticked, 5))


def main():
    on_py_trees = partial(treeai_crowd, engine="py_trees")
    compare(
        "npc.yaml",
        {
            "py_trees": stock_crowd,
            "behaviortreepy": peers.behaviortreepy_crowd,
            "bonsai-bt": peers.bonsai_crowd,
            "hand-written if/else": peers.plain_crowd,
            "treeai, py_trees engine": on_py_trees,
            "treeai": treeai_crowd,
        },
    )
    for workload in ("npc_states", "npc_timers"):
        engines = {"treeai, py_trees engine": on_py_trees, "treeai": treeai_crowd}
        compare(f"{workload}.yaml", {name: partial(build, workload=workload) for name, build in engines.items()}, 60)
    row("Memory on npc.yaml", "bytes/agent")
    small, large = memory(treeai_crowd, AGENTS), memory(treeai_crowd, 10 * AGENTS)
    row("  py_trees", f"{memory(stock_crowd, 200) / 200:,.0f}")
    row("  treeai", f"{small / AGENTS:,.0f}")
    few, many = race([treeai_crowd(), treeai_crowd(10 * AGENTS)], 20 * FRAMES, turns=100)
    slower = 10 * fmean(many) / fmean(few)  # not the best: a short frame fits a quiet moment more easily
    row("Ten times the agents", f"{slower:.1f} x time", f"{large / small:.1f} x memory")
