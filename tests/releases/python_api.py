"""The public Python API as plain data, and the changes to it that would break a program."""

import ast
import enum
import inspect
import re
import textwrap
from inspect import Parameter

# Games are given these, and never construct them.
GIVEN = {
    "Actor",
    "AllocationProblem",
    "Assets",
    "Brain",
    "Child",
    "Context",
    "Evaluation",
    "Expression",
    "Lanes",
    "Order",
    "Output",
    "Session",
    "Tactics",
}
# Games assign to these. Any other attribute may become a property without a setter.
WRITABLE = {("World", "game"), *(("Actor", name) for name in ("position", "tags", "team", "squad", "side"))}
SPECIAL_METHOD = re.compile(r"__(enter|exit|call|iter|len|contains|getitem|eq|hash|neg|r?(add|sub|mul|truediv|or))__")
BUILT_IN_BASES = (Exception, LookupError, ValueError, tuple, frozenset, str, enum.Enum)
REQUIRED = "(required)"
POSITIONAL = {"positional_only", "positional_or_keyword"}
VARIADIC = {"var_positional", "var_keyword"}


def describe(module):
    """By dotted name, the facts about each export and each public member."""
    exports = {name: getattr(module, name) for name in module.__all__}
    bases = {name: value for name, value in exports.items() if inspect.isclass(value)}
    bases |= {base.__name__: base for base in BUILT_IN_BASES}
    found = {}
    for name, value in exports.items():
        path = f"{module.__name__}.{name}"
        found[path] = {"parameters": parameters_of(value)} if inspect.isfunction(value) else {}
        if inspect.isclass(value):
            found[path]["bases"] = [base for base, cls in bases.items() if cls in value.__mro__[1:]]
            if name not in GIVEN and not issubclass(value, enum.Enum) and _has_constructor(value):
                found[path]["parameters"] = parameters_of(value)
            found |= {f"{path}.{member}": _member(value, member) for member in sorted(set(_member_names(value)))}
    return found


def breaks(released, today):
    """A sentence for each released name that is gone, or that cannot be used as before."""
    for name, old in released.items():
        if name not in today:
            yield f"{name} is gone"
            continue
        for fact, was in old.items():
            now = today[name].get(fact)
            if fact == "parameters" and now is not None:
                yield from (f"{name}: {problem}" for problem in _call_breaks(was, now))
            elif isinstance(was, list) and now is not None:
                yield from (f"{name}: {lost} is no longer among its {fact}" for lost in was if lost not in now)
            elif now != was:
                yield f"{name}: {fact} was {was}, and is {now}"


def _call_breaks(old, new):
    old_places = [name for name, kind, _ in old if kind in POSITIONAL]
    new_places = [name for name, kind, _ in new if kind in POSITIONAL]
    unmatched = {name: (kind, default) for name, kind, default in new}
    for name, kind, default in old:
        place = old_places.index(name) if kind in POSITIONAL else None
        in_its_place = new_places[place] if place is not None and place < len(new_places) else None
        if kind in VARIADIC:
            successor = next((other for other, other_kind, _ in new if other_kind == kind), None)
        else:
            successor = in_its_place if kind == "positional_only" else name
        if successor not in unmatched:
            yield f"the parameter {name} is gone"
            continue
        new_kind, new_default = unmatched.pop(successor)
        if new_kind not in (kind, "positional_or_keyword"):
            yield f"the parameter {name} became {new_kind}"
        elif place is not None and successor != in_its_place:
            yield f"the parameter {name} moved"
        elif kind == "var_positional" and len(new_places) > len(old_places):
            yield f"a new parameter takes the first of *{name}"
        if default not in (REQUIRED, new_default) and " at 0x" not in str(default):  # an address is no promise
            yield f"the default of {name} was {default}, and is {new_default}"
    for name, (_, default) in unmatched.items():
        if default == REQUIRED:
            yield f"the new parameter {name} is required"


def _own_classes(cls):
    """The class and its bases, private ones too, but not Python's, whose members vary with its version."""
    package = cls.__module__.partition(".")[0]
    return [base for base in cls.__mro__ if base.__module__.partition(".")[0] == package]


def _has_constructor(cls):
    return inspect.isfunction(cls.__init__) or inspect.isfunction(cls.__new__) or cls.__base__ is object


def _member_names(cls):
    for base in _own_classes(cls):
        names = {*vars(base), *inspect.get_annotations(base), *_assigned_to_self(base)}
        yield from (name for name in names if not name.startswith("_"))
        yield from (name for name, value in vars(base).items() if SPECIAL_METHOD.fullmatch(name) and callable(value))


def _assigned_to_self(cls):
    """Instance attributes, from the code: a docstring may go on naming one that is gone."""
    for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls)))):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()):
                yield node.attr


def _member(cls, name):
    static = inspect.getattr_static(cls, name, None)
    if issubclass(cls, enum.Enum) and name in cls.__members__:
        return {"value": repr(cls[name].value)}
    if name.startswith("__") and name != "__call__":
        return {}
    if isinstance(static, classmethod | staticmethod):
        return {"called_on": "the class", "parameters": parameters_of(getattr(cls, name))}
    if inspect.isfunction(static):
        return {"parameters": parameters_of(static)[1:]}
    if (cls.__name__, name) in WRITABLE:
        return {"attribute": True, "writable": not isinstance(static, property) or static.fset is not None}
    return {"attribute": True}


def parameters_of(function):
    return [
        [name, parameter.kind.name.lower(), _default(parameter)]
        for name, parameter in inspect.signature(function).parameters.items()
    ]


def _default(parameter):
    if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
        return None
    if parameter.default is Parameter.empty:
        return REQUIRED
    shown = repr(parameter.default)
    return "(an object)" if " at 0x" in shown else shown
