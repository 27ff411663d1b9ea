"""The page of the Python API."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import treeai
import treeai.sandbox
from scripts.reference.markdown import anchor, docstring, fenced, texts_after_assignments

WIDTH = 80
# These come from private bases, and a game has no use for them.
LEFT_OUT = {"Game.save_state", "Game.restore_state", "Sees.read", "Sees.schema", "Sees.convert", "Sees.refuse"}


def page() -> Iterator[str]:
    yield "# Python API"
    for module in (treeai, treeai.trace, treeai.sandbox):
        names = sorted(set(module.__all__) - {"trace"}, key=str.lower)
        headings = {name: f"`{module.__name__}.{name}`" for name in names}
        yield f"## Module `{module.__name__}`"
        yield from docstring(module.__doc__)
        yield ", ".join(f"[`{name}`](#{anchor(heading)})" for name, heading in headings.items())
        for name, heading in headings.items():
            yield f"### {heading}"
            yield from _entry(name, getattr(module, name))


def _members(cls: type) -> dict[str, Any]:
    """The public methods and properties that treeai gives a class, without those of its public bases."""
    described = {base for public in filter(_is_public, cls.__bases__) for base in public.__mro__}
    bases = [base for base in reversed(cls.__mro__) if base.__module__.startswith("treeai") and base not in described]
    return {
        name: member
        for base in bases
        for name, member in vars(base).items()
        if not name.startswith("_") and (inspect.isroutine(member) or isinstance(member, property | cached_property))
    }


def _is_public(cls: type) -> bool:
    return cls.__name__ in treeai.__all__


def _entry(name: str, value: Any) -> Iterator[str]:
    if hasattr(value, "__metadata__"):  # a type alias
        home = inspect.getmodule(type(value.__metadata__[0]))
        yield from docstring(texts_after_assignments(ast.parse(inspect.getsource(home)).body)[name])
    elif not inspect.isclass(value):
        yield from (_signature(name, value), *docstring(value.__doc__))
    else:
        yield from _class(name, value)


def _class(name: str, cls: type) -> Iterator[str]:
    # A game makes only those classes whose docstrings say how.
    if "Args:" in cls.__doc__ or f"treeai.{name}(" in cls.__doc__:
        yield _signature(name, vars(cls).get("__new__") or cls.__init__)
    yield from docstring(cls.__doc__)
    for base in filter(_is_public, cls.__bases__):
        yield f"It is a subclass of [`{base.__name__}`](#{anchor(f'treeai.{base.__name__}')})."
    for key, member in _members(cls).items():
        if f"{name}.{key}" in LEFT_OUT:
            continue
        yield f"#### `{name}.{key}`"
        if not isinstance(member, property | cached_property):
            yield _signature(key, member)
        yield from docstring(inspect.getdoc(getattr(cls, key)))


def _signature(name: str, function: Any) -> str:
    """The signature as its source has it, which is the same on every version of Python."""
    [definition] = ast.parse(textwrap.dedent(inspect.getsource(inspect.unwrap(function)))).body
    parameters = _parameters(definition.args)
    if parameters[:1] in (["self"], ["cls"]):
        parameters = parameters[2:] if parameters[1:2] == ["/"] else parameters[1:]
    result = "" if definition.name.startswith("__") else f" -> {ast.unparse(definition.returns)}"
    line = f"{name}({', '.join(parameters)}){result}"
    lines = [f"{name}(", *(f"    {parameter}," for parameter in parameters), f"){result}"]
    return fenced("py", line if len(line) <= WIDTH else "\n".join(lines))


def _parameters(arguments: ast.arguments) -> list[str]:
    def written(argument: ast.arg, default: ast.expr | None) -> str:
        return ast.unparse(argument) + (f" = {ast.unparse(default)}" if default else "")

    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    parameters = list(map(written, positional, defaults))
    if arguments.posonlyargs:
        parameters.insert(len(arguments.posonlyargs), "/")
    if arguments.vararg or arguments.kwonlyargs:
        parameters.append(f"*{ast.unparse(arguments.vararg) if arguments.vararg else ''}")
    parameters += map(written, arguments.kwonlyargs, arguments.kw_defaults)
    return parameters + ([f"**{ast.unparse(arguments.kwarg)}"] if arguments.kwarg else [])
