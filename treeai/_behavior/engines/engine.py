"""One world's trees, ready to run."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from treeai._behavior.engines.compiled import Compiler
from treeai._behavior.nodes.definitions import Node, Tree
from treeai._behavior.running.blackboards import rename_keys
from treeai._behavior.running.control_ops import Programs
from treeai._behavior.running.lowering import lower
from treeai._behavior.running.program import Program
from treeai._behavior.running.run import Run
from treeai._core.actors import Actor
from treeai._core.runtime import Data, Decoder, Encoder, Patch, Reload, Runtime, System
from treeai._language.schema.catalog import Extension
from treeai._language.schema.references import Asset, AssetTable
from treeai._language.schema.values import Arguments, constants_of, copied, is_equal

EngineName = Literal["compiled", "py_trees"]
ENGINES = ("compiled", "py_trees")


class Engine(System, Programs):
    """Lowers and compiles a world's trees, and gives the shared blackboard their defaults.

    Attributes:
        mocks: Stand-ins, by the names of the tasks that they replace.
        gates_orders: Whether any of the world's trees has had `ObeyOrders`.
    """

    def __init__(self, runtime: Runtime, assets: AssetTable, name: EngineName) -> None:
        if name not in ENGINES:
            raise ValueError(f"the engine is 'compiled' or 'py_trees', not {name!r}")
        self.mocks: Mapping[str, Extension] = {}
        self.gates_orders = False
        self._runtime = runtime
        self._programs: dict[Node, Program] = {}  # those that this world uses
        self._lowered = assets.programs
        self._compiler = Compiler(runtime)
        runtime.provide(Programs, self)
        self._py_trees = importlib.import_module("treeai._behavior.engines.on_py_trees") if name == "py_trees" else None
        self._declared: dict[str, list[str]] = {}  # by tree, the shared keys whose defaults have been worked out
        self._defaults: dict[str, dict[str, Any]] = {}  # by tree, the constant defaults of its shared keys

    def program_of(self, tree: Tree) -> Program:
        if tree.root not in self._programs:
            self._declare_shared(tree)  # before its subtrees, so that a caller's default wins
        return self.program(tree.root, tree)

    def _declare_shared(self, tree: Tree) -> None:
        """Each default is worked out once in a world's life, so that no reload or restore draws a random number."""
        declared = self._declared.get(tree.name, [])
        shared = self._runtime.shared
        if constants := constants_of(tree.shared, self._runtime.global_context):
            self._defaults[tree.name] = constants | self._defaults.get(tree.name, {})
        if new := {key: default for key, default in tree.shared.given.items() if key not in declared}:
            needed = Arguments({key: default for key, default in new.items() if key not in shared})
            shared.update(needed.evaluate(self._runtime.global_context))
            self._declared[tree.name] = [*declared, *new]

    def program(self, root: Node, asset: Asset) -> Program:
        """The lowered program of a tree or a command. Raises `AssetError` if a task in it has no code."""
        if root not in self._programs:
            key = (root, frozenset(self.mocks.values()))
            program = self._lowered.get(key)
            if program is None:
                program = self._lowered.setdefault(key, lower(root, asset, self.mocks, self.program_of))
            for tree in program.callees:
                self.program_of(tree)
            self._programs[root] = program
            self.gates_orders |= program.gates_orders
        return self._programs[root]

    def assets_in_use(self) -> list[Asset]:
        return [program.asset for program in self._programs.values()]

    @property
    def hosts_other_code(self) -> bool:
        """Whether any tree has a generator or a py_trees behaviour."""
        return any(getattr(op, "wraps", False) for program in self._programs.values() for op in program.named.values())

    def compile_lazily(self) -> None:
        """Interpret the trees until they prove hot. This is for trees that a reload is about to replace."""
        self._compiler.is_lazy = True

    def compile(self, program: Program) -> None:
        """Get a program ready now, so that the tick which first runs it is no longer than the others."""
        if self._py_trees is None:
            self._compiler.runner_class(program)

    def start(self, program: Program, actor: Actor, blackboard: MutableMapping[str, Any]) -> Run:
        run = Run(self._runtime, actor)
        if self._py_trees is None:
            run.runner = self._compiler.runner_class(program)(run, blackboard)
        else:
            run.runner = self._py_trees.PyTreesRunner(program, run, blackboard)
        run.ticker = run.runner
        if run.is_followed:
            run.runner.follow_probe()
        return run

    def recompile(self) -> None:
        self._compiler.recompile()

    @contextmanager
    def replacing_programs(self, patch: Patch) -> Iterator[Reload]:
        """Forget the programs so far, to prepare others. If that fails, the world is left as it was.

        New defaults must see the shared keys under their new names, and exits under their old ones. So the keys are
        renamed for as long as this lasts, and again by the `Reload` that it gives.
        """
        runtime = self._runtime
        shared = runtime.shared
        before = (self._programs, self._lowered, self._compiler.kept, self._declared, self._defaults)
        values = dict(shared)
        random = runtime.random.getstate()
        new_tree = partial(patch.new_name, "tree")
        new_key = partial(patch.new_name, "shared")
        reload = _SharedKeysReload(self, shared, patch, {key: new_key(key) for key in shared})
        self._programs = {}
        self._lowered = patch.assets.programs
        self._compiler.kept = []
        self._compiler.is_lazy = False
        self._declared = {new_tree(tree): list(map(new_key, keys)) for tree, keys in self._declared.items()}
        self._defaults = {
            new_tree(tree): {new_key(key): value for key, value in own.items()} for tree, own in self._defaults.items()
        }
        rename_keys(shared, reload.names)
        try:
            yield reload
            reload.added = {key: value for key, value in shared.items() if key not in reload.names.values()}
        except BaseException:
            self._programs, self._lowered, self._compiler.kept, self._declared, self._defaults = before
            runtime.random.setstate(random)
            raise
        finally:
            shared.clear()
            shared.update(values)
            reload.add_new_keys()

    def renew_shared(self, patch: Patch) -> None:
        """A shared key that still holds its old default gets the new one. One that no tree declares now is a loss."""
        shared = self._runtime.shared
        trees = {tree.name: tree for tree in patch.assets.all("tree")}
        declared = patch.assets.shared_keys
        for name, keys in tuple(self._declared.items()):
            old = self._defaults.pop(name, {})
            new = constants_of(trees[name].shared, self._runtime.global_context) if name in trees else {}
            for key in filter(shared.__contains__, keys):
                is_untouched = key in old and is_equal(shared[key], old[key])
                if key not in declared and not is_untouched:
                    patch.losses.note(
                        f"no tree declares the shared key '{key}' now. Its value is only in `world.shared`", None, None
                    )
                elif is_untouched and key in new and not is_equal(new[key], old[key]):
                    shared[key] = copied(new[key])
            self._declared[name] = [key for key in keys if key in declared]
            self._defaults |= {name: new} if new else {}

    def save(self, encode: Encoder) -> Data:
        defaults = {tree: encode.entries(values, tree) for tree, values in self._defaults.items()}
        return {"declared": self._declared, "shared_defaults": defaults}

    def restore(self, decode: Decoder) -> None:
        self._declared = dict(decode.world["declared"])
        self._defaults = {tree: decode.entries(values) for tree, values in decode.world["shared_defaults"].items()}


@dataclass
class _SharedKeysReload(Reload):
    """Gives the shared keys their new `names`, and the ones that an edit has `added` their defaults."""

    engine: Engine
    shared: dict[str, Any]
    patch: Patch
    names: dict[str, str]
    added: dict[str, Any] = field(default_factory=dict)

    def add_new_keys(self) -> None:
        self.shared |= {key: value for key, value in self.added.items() if key not in self.shared}

    def apply(self) -> None:
        rename_keys(self.shared, self.names)
        self.add_new_keys()  # again, for one that has taken an old name
        self.engine.renew_shared(self.patch)
