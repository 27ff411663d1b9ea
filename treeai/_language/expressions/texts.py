"""Finding the texts in an expression that are names: `in_state('Flee')`, `self.unit == 'ogre'`."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from treeai._language.expressions.expression import ACTOR_NAMES
from treeai._language.expressions.parser import LONGEST
from treeai._language.expressions.python import parse_python

_EQUALITIES = (ast.Eq, ast.NotEq, ast.In, ast.NotIn)
_ATTRIBUTES = ("unit", "command", "id", "senses", "level")  # those that hold a name


class NamingText(NamedTuple):
    """A string in an expression that names something, such as a state. `text` is None if it is computed."""

    kind: str
    text: str | None
    start: int = 0


def naming_texts(text: str, arguments: Mapping[str, str], result: str = "") -> Iterator[NamingText]:
    """The names in an expression's strings, each with the offset at which it starts inside its quotes.

    Args:
        text: The expression as it was written, which need not parse.
        arguments: The functions whose last argument is a name, each with the kind of that name. A pool's comes first.
        result: The kind of name that the whole expression gives, if it gives one.
    """
    source = text.removeprefix("=").lstrip().replace("\n", " ")
    if len(source) > LONGEST or not (result or any(word in source for word in (*arguments, *_ATTRIBUTES))):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = parse_python(source, "eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    places = [(result, tree)] if result else []
    places += [place for node in ast.walk(tree) for place in _places(node, arguments)]
    for kind, place in places:
        for node in _outcomes(place):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                quote = len(text) - len(source) + len(source.encode()[: node.col_offset].decode())
                yield NamingText(kind, node.value, quote + 1 + (text[quote] not in "'\""))
            elif not isinstance(node, ast.Constant) and _kind_read(node) != kind:
                yield NamingText(kind, None)


def _places(node: ast.AST, arguments: Mapping[str, str]) -> Iterator[tuple[str, ast.expr]]:
    """The parts of a call or a comparison that give a name."""
    match node:
        case ast.Call(ast.Name(function), [pool, *targets]) if arguments.get(function) == "pool":
            yield "pool", pool
            yield from (("actor", target) for target in targets if isinstance(target, ast.Constant))
        case ast.Call(ast.Name(function), [*_, last]) if function in arguments:
            yield arguments[function], last
        case ast.Compare(left, operators, others):
            for one, operator, other in zip([left, *others], operators, others, strict=False):
                for read, compared in ((one, other), (other, one)):
                    if isinstance(operator, _EQUALITIES) and (kind := _kind_read(read)):
                        yield kind, compared


def _kind_read(node: ast.expr) -> str:
    """The kind of name that an attribute holds: an actor's unit type, senses or id, a command, or a level."""
    match node:
        case ast.Attribute(ast.Name("shared") | ast.Attribute(_, "payload" | "order"), "unit" | "id"):
            return ""
        case ast.Attribute(_, "unit"):
            return "unit"
        case ast.Attribute(ast.Name("shared") | ast.Attribute(_, "payload"), "senses" | "level"):
            return ""
        case ast.Attribute(_, "senses"):
            return "senses"
        case ast.Attribute(ast.Name(name), "level") if name in ACTOR_NAMES:
            return ""
        case ast.Attribute(ast.Attribute(_, "actor") | ast.Call(ast.Name("actor")), "level"):
            return ""
        case ast.Attribute(_, "level"):
            return "level"
        case ast.Attribute(_, "id"):
            return "actor"
        case ast.Attribute(ast.Attribute(_, "order"), "command") | ast.Attribute(ast.Attribute(_, "command"), "name"):
            return "command"
    return ""


def _outcomes(top: ast.expr) -> Iterator[ast.expr]:
    """Yield the parts that may become an expression's value or an item of it, such as `a` and `b` in `a or b`."""
    waiting = [top]
    while waiting:
        match node := waiting.pop():
            case ast.IfExp(_, body, otherwise):
                waiting += [otherwise, body]
            case ast.BoolOp(_, parts) | ast.List(parts) | ast.Tuple(parts):
                waiting += reversed(parts)
            case ast.Subscript(ast.List() | ast.Tuple() as choices) | ast.ListComp(choices):
                waiting.append(choices)
            case ast.Call(ast.Name("pick"), [ast.List() as choices]):
                waiting.append(choices)
            case ast.Name(word) if word.lower() in ("null", "none"):
                pass
            case _:
                yield node
