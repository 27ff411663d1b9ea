"""What `treeai.Recorder` adds to py_trees' own tick of a tree of 100 nodes."""

import random
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import py_trees
from py_trees.common import Access, ParallelPolicy, Status
from py_trees.composites import Parallel, Selector, Sequence
from py_trees.decorators import Inverter

import treeai
from benchmarks.measuring import row

TICKS = 500
ROUNDS = 15


class Check(py_trees.behaviour.Behaviour):
    def __init__(self, name, result):
        super().__init__(name)
        self.result = result

    def update(self):
        return self.result


class Work(py_trees.behaviour.Behaviour):
    """Takes a few ticks. In each it writes to the blackboard, and has a new message."""

    def __init__(self, name, seed):
        super().__init__(name)
        self.random = random.Random(seed)
        self.board = self.attach_blackboard_client(namespace=name)
        self.board.register_key("left", Access.WRITE)

    def initialise(self):
        self.left = self.random.randint(2, 9)

    def update(self):
        self.left -= 1
        self.board.left = self.left
        self.feedback_message = f"{self.left} ticks left"
        return Status.RUNNING if self.left else Status.SUCCESS


def branch(number):
    """11 nodes, of which 10 are ticked."""
    alarms = [Check(f"Alarm {index}", Status.FAILURE) for index in range(3)]
    checks = [Check(f"Ready {index}", Status.SUCCESS) for index in range(2)]
    clear = Inverter("Clear", Check("Blocked", Status.FAILURE))
    job = Sequence("Job", False, [*checks, clear, Work(f"work{number}", number)])
    return Selector(f"Branch {number}", False, [*alarms, job, Check("Idle", Status.RUNNING)])


def side_by_side():
    return Parallel("Root", ParallelPolicy.SuccessOnAll(synchronise=False), [branch(number) for number in range(9)])


def one_at_a_time():
    return Sequence("Root", True, [branch(number) for number in range(9)])


def of_stock_behaviours():
    """Only py_trees' own classes, and every node is ticked."""
    stock = py_trees.behaviours

    def branch(number):
        checks = [stock.Success(f"Check {index}") for index in range(9)]
        return Sequence(f"Branch {number}", False, [*checks, stock.Periodic("Work", number + 1)])

    return Parallel("Root", ParallelPolicy.SuccessOnAll(synchronise=False), [branch(number) for number in range(9)])


TREES = {
    "Stock behaviours, all ticked": of_stock_behaviours,
    "91 ticked, with 9 new messages and 9 writes": side_by_side,
    "About 13 ticked, with 1 of each": one_at_a_time,
}


def seconds_a_tick(tree, recorder=None):
    """The time of all threads, until the file is closed."""
    start = time.process_time()
    with recorder or nullcontext():
        for _ in range(TICKS):
            tree.tick()
    return (time.process_time() - start) / TICKS


def main():
    row("µs a tick, the best of 15 rounds", "py_trees", "recorded", "added", "SnapshotVisitor")
    with tempfile.TemporaryDirectory() as folder:
        for label, build in TREES.items():
            py_trees.blackboard.Blackboard.clear()
            plain, recorded, visited = [py_trees.trees.BehaviourTree(build()) for _ in range(3)]
            assert len(list(recorded.root.iterate())) == 100
            visited.add_visitor(py_trees.visitors.SnapshotVisitor())
            path = Path(folder, "run.rec")
            rounds = [
                (
                    seconds_a_tick(plain),
                    seconds_a_tick(recorded, treeai.Recorder(recorded, path)),
                    seconds_a_tick(visited),
                )
                for _ in range(ROUNDS)
            ]
            bare, ours, theirs = map(min, zip(*rounds, strict=True))
            row(label, f"{bare * 1e6:.0f}", f"{ours * 1e6:.0f}", f"{ours / bare - 1:.0%}", f"{theirs / bare - 1:.0%}")
