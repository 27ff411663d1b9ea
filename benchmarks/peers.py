"""npc.yaml in other libraries, and by hand. Each gives a function that ticks one frame, and the blackboards."""

from functools import cache, partial

import yaml

from benchmarks.measuring import WORKLOADS

AGENTS = 1000
NPC = yaml.safe_load((WORKLOADS / "npc.yaml").read_text(encoding="utf-8"))


def _boards(agents):
    return [dict(NPC["blackboard"]) for _ in range(agents)]


def _each(ticks):
    def frame():
        for tick in ticks:
            tick()

    return frame


@cache
def _test(condition):
    key, _, rest = condition.partition(" ")
    return eval(f"lambda board: board[{key!r}] {rest}")


def _translate(node, task, condition, invert, sequence, selector):
    if isinstance(node, str):
        return task(node)
    if "condition" in node:
        return invert(condition(node["condition"])) if "result" in node else condition(node["condition"])
    [(kind, children)] = node.items()
    composite = selector if kind.endswith("selector") else sequence
    return composite([_translate(child, task, condition, invert, sequence, selector) for child in children])


def stock_crowd(agents=AGENTS):
    from py_trees import behaviour, common, composites, decorators

    success, failure, running = common.Status.SUCCESS, common.Status.FAILURE, common.Status.RUNNING

    class Leaf(behaviour.Behaviour):
        def __init__(self, board, test=None):
            super().__init__(type(self).__name__)
            self.board, self.test = board, test

        def update(self):
            return success if self.test(self.board) else failure

    class Act(Leaf):
        def update(self):
            self.board["acts"] += 1
            return success

    class Work(Leaf):
        def update(self):
            self.board["work"] += 1
            return running

        def terminate(self, new_status):
            self.board["halts"] += self.status is running

    def tree(board):
        return _translate(
            NPC["root"],
            task=lambda name: {"Act": Act, "Work": Work}[name](board),
            condition=lambda text: Leaf(board, _test(text)),
            invert=partial(decorators.Inverter, "not"),
            sequence=partial(composites.Sequence, "sequence", False),
            selector=partial(composites.Selector, "selector", False),
        )

    boards = _boards(agents)
    return _each([tree(board).tick_once for board in boards]), boards


def bonsai_crowd(agents=AGENTS):
    """Bonsai does not tell a task that it was interrupted, so it does a little less than the others."""
    import bonsai_bt as bonsai

    success, failure, running = (bonsai.Status.Success, 0.0), (bonsai.Status.Failure, 0.0), bonsai.RUNNING

    def act(board):
        board["acts"] += 1
        return True

    def work(board):
        board["work"] += 1

    def callback(arguments, board):
        result = arguments.action(board)
        return success if result else running if result is None else failure

    tree = _translate(
        NPC["root"],
        task=lambda name: bonsai.Action({"Act": act, "Work": work}[name]),
        condition=lambda text: bonsai.Action(_test(text)),
        invert=bonsai.Invert,
        sequence=partial(bonsai.Sequence, memory=False),
        selector=partial(bonsai.Select, memory=False),
    )
    boards = _boards(agents)
    return _each([partial(bonsai.BT(tree, board).tick, 1 / 60, callback) for board in boards]), boards


def behaviortreepy_crowd(agents=AGENTS):
    import behaviortreepy as cpp

    success, failure, running = cpp.NodeStatus.SUCCESS, cpp.NodeStatus.FAILURE, cpp.NodeStatus.RUNNING
    factory, names, board = cpp.BehaviorTreeFactory(), {}, None

    def act(*_):
        board["acts"] += 1
        return success

    def work(*_):
        board["work"] += 1
        return running

    def halt(*_):
        board["halts"] += 1

    def condition(text):
        if text not in names:
            names[text], test = f"Test{len(names)}", _test(text)
            factory.register_simple_condition(names[text], lambda *_: success if test(board) else failure)
        return f"<{names[text]}/>"

    def element(name, children):
        return f"<{name}>{''.join(children)}</{name}>"

    factory.register_simple_action("Act", act)
    factory.register_simple_stateful_action("Work", work, work, halt)
    composites = (partial(element, name) for name in ("Inverter", "ReactiveSequence", "ReactiveFallback"))
    xml = _translate(NPC["root"], "<{}/>".format, condition, *composites)
    factory.register_behavior_tree_from_text(f'<root BTCPP_format="4"><BehaviorTree ID="N">{xml}</BehaviorTree></root>')
    boards = _boards(agents)
    trees = [(own, factory.create_tree("N").tick_exactly_once) for own in boards]

    def frame():
        nonlocal board
        for board, tick in trees:  # noqa: B007  # the callbacks read it
            tick()

    return frame, boards


def plain_crowd(agents=AGENTS):
    def think(b):
        if b["hp"] < 20 and b["dist"] < 15 and not b["cornered"]:
            branch = 0
        elif b["ammo"] == 0 and b["reserve"] > 0 and not b["stunned"]:
            branch = 1
        elif b["visible"] and b["dist"] < 2 and b["stamina"] > 10:
            branch = 2
        elif b["visible"] and b["dist"] < 20 and b["ammo"] > 0:
            branch = 3
        elif b["noise"] > 0.5 and not b["alarm"] and b["stamina"] > 5:
            branch = 4
        elif b["route"] and not b["stunned"]:
            branch = 5
        else:
            return
        b["acts"] += 1
        if b.get("branch", branch) != branch:
            b["halts"] += 1
        b["branch"] = branch
        b["work"] += 1

    boards = _boards(agents)
    return _each([partial(think, board) for board in boards]), boards
