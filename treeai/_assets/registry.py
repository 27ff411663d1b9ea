"""The registry: the one door through which code becomes usable from YAML."""

from __future__ import annotations

import dataclasses
import importlib
import inspect
import math
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from types import ModuleType
from typing import Any, TypeVar, get_origin, overload

from treeai._assets.builtins import register_built_ins
from treeai._behavior.nodes.reading import is_keyword
from treeai._behavior.nodes.registration import node_extension
from treeai._core.actors import check_binding
from treeai._core.diagnostics import normal
from treeai._core.runtime import BaseContext, BaseControl, BaseGame
from treeai._language.expressions.expression import Function
from treeai._language.schema.annotations import signature_of
from treeai._language.schema.catalog import Catalog, Extension
from treeai._language.schema.codecs import Codec, Codecs
from treeai._language.schema.fields import Fields
from treeai._language.schema.hints import class_fields, function_fields, pascal_case, snake_case, summary
from treeai._language.schema.traits import Traits
from treeai._systems.tactics.definitions.capacity import policy_from_function
from treeai._systems.tactics.definitions.commands import command_from_class
from treeai._systems.tactics.sources.source import BaseSource

T = TypeVar("T", bound=Callable[..., Any])
V = TypeVar("V")

ENTRY_POINTS = "treeai.plugins"


class _Decorator:
    """`@registry.task`, `@registry.task(name="Other")`, or `registry.task(code)`. It returns the code unchanged."""

    def __init__(self, catalog: Catalog, naming: Callable[[str], str], describe: Callable[..., Extension]) -> None:
        self._catalog = catalog
        self._naming = naming
        self._describe = describe

    @overload
    def __call__(self, code: T, /, *, name: str | None = None, replace: bool = False, **options: Any) -> T: ...
    @overload
    def __call__(self, /, *, name: str | None = None, replace: bool = False, **options: Any) -> Callable[[T], T]: ...
    def __call__(self, code: Any = None, /, *, name: str | None = None, replace: bool = False, **options: Any) -> Any:
        if code is None:
            return lambda code: self(code, name=name, replace=replace, **options)
        is_fallback = options.pop("fallback", False)
        if not callable(code):
            raise TypeError(f"only a function or a class can be registered, not {code!r}. Give a name as name=...")
        name = normal(name or self._naming(getattr(code, "__name__", "")))
        if not name.isidentifier() or name.startswith("_"):
            raise ValueError(f"'{name}' cannot be a name in YAML. Give one as name=...")
        if unknown := options.keys() - inspect.signature(self._describe).parameters.keys():
            raise TypeError(f"registering {name}: there is no option '{min(unknown)}'")
        extension = self._describe(code, name, **options)
        if extension.role == "node" and is_keyword(name, self._catalog):
            raise ValueError(f"'{name}' is a word of the tree language, and cannot be registered")
        if not is_fallback:
            self._catalog.add(extension, replace)
        elif not self._catalog.own(extension.role, name):
            self._catalog.add(extension, replace)
            self._catalog.built_ins[extension.role, name] = extension
        return code


class Registry:
    """A registry holds the tasks and other code that assets may name. A new one has only the built-ins.

    >>> registry = treeai.Registry()
    >>> @registry.task
    ... def heal(ctx, amount: int = 10) -> None:
    ...     ctx.actor.health += amount
    >>> assets = treeai.load_text({"medic.yaml": "{behavior_tree: medic, root: Heal}"}, registry=registry)

    Each attribute is a decorator that takes `name=` and `replace=`. By default a name is the code's own: in
    PascalCase for tasks, controls, sources, filters, resolvers, allocators and games, and in snake_case for the rest.
    Your own code shadows a built-in of the same name. To take one of your own names twice, pass `replace=True`.
    A plugin passes `fallback=True` for code that a game's own of that name should shadow, as it does a built-in.

    Attributes:
        task: A function `(ctx, ...)`, a generator, a `Task`, or a py_trees behaviour or subtree.
            Options: `instant`, `ends_turn`.
        control: A `Control`.
        function: A function for expressions, given the context if its first parameter is `ctx`. Option: `pure`.
        source: A function `(ctx, ...)` that gives actors, positions or targets, or a `Source`.
        filter: A function `(ctx, candidate, ...)` that says whether a unit or a target passes.
        resolver: A function `(unit, intent, source_tag, ...)` that gives a command's name, `(name, variant)` or None.
        allocator: A function `(problem, ...)` that gives the candidates that it picks.
        command: A `Command`.
        capacity_policy: A function `(ctx, target)` that gives a capacity. Options: `location_grid`, `per`.
        spawn_strategy: A function `(ctx, lanes, side, threshold)` that gives a lane's number, or None for anywhere.
        game: A `Game`, for scenarios to play.
    """

    def __init__(self) -> None:
        self._catalog = catalog = Catalog()
        codecs = catalog.codecs
        self._plugins: list[str] = []
        self.task = _Decorator(catalog, pascal_case, partial(_task, codecs))
        self.control = _Decorator(catalog, pascal_case, partial(_control, codecs))
        self.function = _Decorator(catalog, str, _function)
        self.source = _Decorator(catalog, pascal_case, partial(_source, codecs))
        self.filter = _Decorator(catalog, pascal_case, _with_parameters(codecs, "filter", 2))
        self.resolver = _Decorator(catalog, pascal_case, _with_parameters(codecs, "resolver", 3))
        self.allocator = _Decorator(catalog, pascal_case, _with_parameters(codecs, "allocator", 1))
        self.command = _Decorator(catalog, snake_case, partial(_command, codecs))
        self.capacity_policy = _Decorator(catalog, snake_case, _policy)
        self.spawn_strategy = _Decorator(catalog, snake_case, _strategy)
        self.game = _Decorator(catalog, pascal_case, partial(_game, codecs))
        register_built_ins(self)
        catalog.built_ins = {(e.role, e.name): e for known in catalog.extensions.values() for e in known.values()}

    def codec(self, cls: type[V], *, save: Callable[[V], Any], load: Callable[[Any], V], replace: bool = False) -> None:
        """Let a class of the game's own, with its subclasses, be saved, recorded and used as a parameter.

        Call it before registering anything that has such a parameter.

        Args:
            cls: The class.
            save: Turns an instance into anything that can be saved.
            load: Makes an instance from what `save` gave, or from what an asset gives a parameter.
            replace: Whether it may take the place of an earlier codec for that class.
        """
        self._catalog.codecs.add(Codec(cls, save, load), replace)

    def add_plugin(self, plugin: str | ModuleType) -> None:
        """Import a module, if it is given by name, and call its `register(registry)`. A second time does nothing."""
        module = importlib.import_module(plugin) if isinstance(plugin, str) else plugin
        if not callable(getattr(module, "register", None)):
            raise TypeError(f"the plugin '{module.__name__}' has no function register(registry)")
        self._install(module.__name__, module.register)

    def add_installed_plugins(self) -> None:
        """Add the plugins that installed packages name in the `treeai.plugins` entry-point group."""
        from importlib.metadata import entry_points

        for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
            plugin = entry.load()
            if isinstance(plugin, ModuleType):
                self.add_plugin(plugin)
            else:
                self._install(entry.module if entry.attr == "register" else entry.value, plugin)

    def _install(self, name: str, register: Callable[[Registry], None]) -> None:
        if name not in self._plugins:
            self._plugins.append(name)
            register(self)


def catalog_of(registry: Registry) -> Catalog:
    """What has been registered, for the loader and the tools."""
    return registry._catalog


def with_extensions(registry: Registry, extensions: Iterable[Extension]) -> Registry:
    """A copy of a registry, for loading only, in which some extensions take the place of any namesakes."""
    twin = copy(registry)
    twin._catalog = registry._catalog.copy()
    for extension in extensions:
        twin._catalog.add(extension, replace=True)
    return twin


def plugins_of(registry: Registry) -> list[str]:
    """The names of the plugins that have been added."""
    return registry._plugins


def _task(codecs: Codecs, code: Any, name: str, instant: bool = False, ends_turn: bool = False) -> Extension:
    if isinstance(code, type) and issubclass(code, BaseControl):
        raise TypeError(f"{name} is a control node: register it with registry.control")
    return dataclasses.replace(node_extension(code, name, codecs, instant), ends_turn=bool(ends_turn))


def _control(codecs: Codecs, code: Any, name: str) -> Extension:
    if not (isinstance(code, type) and issubclass(code, BaseControl)):
        raise TypeError(f"the control node {name} must be a subclass of treeai.Control")
    return node_extension(code, name, codecs)


def _function(code: Any, name: str, pure: bool = False) -> Extension:
    try:
        parameters = list(signature_of(code).parameters.values())
    except ValueError:  # some of Python's own functions do not tell
        parameters = [inspect.Parameter("values", inspect.Parameter.VAR_POSITIONAL)]
    hint = parameters[0].annotation if parameters else None
    hint = get_origin(hint) or hint
    takes_context = bool(parameters) and (
        parameters[0].name == "ctx" or (isinstance(hint, type) and BaseContext in hint.__mro__)
    )
    given = [p for p in parameters[takes_context:] if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    most = math.inf if any(p.kind is p.VAR_POSITIONAL for p in parameters) else len(given)
    function = Function(code, sum(p.default is p.empty for p in given), most, takes_context, pure)
    return Extension("function", name, function, summary(code.__doc__))


def _source(codecs: Codecs, code: Any, name: str, shorthand: str | None = None) -> Extension:
    if not isinstance(code, type):
        return _with_parameters(codecs, "source", 1)(code, name, shorthand)
    if not issubclass(code, BaseSource):
        raise TypeError(f"the source {name} must be a function or a subclass of treeai.Source")
    return _extension("source", name, code, class_fields(code, codecs=codecs), shorthand)


def _game(codecs: Codecs, code: Any, name: str) -> Extension:
    if not (isinstance(code, type) and issubclass(code, BaseGame)):
        raise TypeError(f"the game {name} must be a subclass of treeai.Game")
    check_binding(getattr(code, "binding", None))
    return _extension("game", name, code, class_fields(code, ignore=("binding",), codecs=codecs), None)


def _with_parameters(codecs: Codecs, role: str, leading: int) -> Callable[..., Extension]:
    def describe(code: Any, name: str, shorthand: str | None = None) -> Extension:
        if isinstance(code, type):
            raise TypeError(f"the {role} {name} must be a function")
        return _extension(role, name, code, function_fields(code, leading, codecs=codecs), shorthand)

    return describe


def _extension(role: str, name: str, code: Any, parameters: Fields, shorthand: str | None) -> Extension:
    traits = Traits.of(code)
    return Extension(role, name, code, summary(code.__doc__), parameters, shorthand or traits.shorthand, traits=traits)


def _command(codecs: Codecs, code: Any, name: str) -> Extension:
    return Extension("command", name, command_from_class(code, name, codecs), summary(code.__doc__))


def _policy(code: Any, name: str, location_grid: float = 1.0, per: Sequence[Any] = ()) -> Extension:
    policy = policy_from_function(code, name, location_grid, per)
    return Extension("capacity_policy", name, policy, summary(code.__doc__))


def _strategy(code: Any, name: str) -> Extension:
    return Extension("spawn_strategy", name, code, summary(code.__doc__))
