"""What fits a place inside an expression, or where a key to write to is named."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from treeai._core.actors import WRITABLE_ATTRIBUTES, Order, Position
from treeai._editing.completion.names import Names
from treeai._editing.completion.options import Option, key_option, plain_option
from treeai._language.expressions.names import STRING, variables_in
from treeai._language.expressions.scope import Scope
from treeai._systems.senses.memory import Contact

_PROVIDED = {
    "self": "The actor that runs this.",
    "context": "The actor that runs the plan.",
    "event": "The event that is being handled, with its tag and payload; or null.",
    "unit": "The unit that is asked about, or that carries out the order.",
    "target": "What the command is aimed at.",
    "variant": "The number that the order or the mapping gives the command.",
    "candidate": "The unit or the target that is being judged.",
    "time": "The world's time, in seconds.",
    "dt": "The seconds that this tick covers.",
    "shared": "The world's shared blackboard, as in shared.alarm.",
}
_WORDS = ("true", "false", "null", "and", "or", "not", "in", "if", "else", "for")
_OWNER = re.compile(r"(\w*)\s*\.\s*$")
_CONTACT = re.compile(r"\b(contact\(([^()]|\([^()]*\))*\)|contacts(\(([^()]|\([^()]*\))*\))?\[[^\]]*\])\s*\.\s*$")
_CONTACTS = re.compile(r"\s*(\w+\.)?contacts\b")
# What a text names, by what comes just before it. The first that fits wins.
_TEXTS = {
    "state": r"\bin_state\((([^()]|\([^()]*\))*,)?",
    "actor": r"\bactor\(|\b(room|holders)\([^(),]*,|\.id\s*[=!]=",
    "unit": r"\bunit_type\([^()]*\)\s*[=!]=",
    "pool": r"\b(room|holders)\(",
    "senses": r"\.senses\s*([=!]=|(not\s+)?in\s*\[[^\]]*)",
    "level": r"\.level\s*([=!]=|(not\s+)?in\s*\[[^\]]*)",
    "event": r"\bevent\.tag\s*(,|[=!]=|(not\s+)?in\s*\[[^\]]*)",
    "source_tag": r"\.source_tag\s*(,|[=!]=|(not\s+)?in\s*\[[^\]]*)",
    "team": r"\.team\s*([=!]=|(not\s+)?in\s*\[[^\]]*)",
    "tag": r"\bhas_tag\(([^()]|\([^()]*\))*,",
    "property": r"\bhas_property\(([^()]|\([^()]*\))*,",
}


def open_quote(before: str) -> int | None:
    """Where the string starts that the first part of an expression ends in, if it does."""
    quote = re.search("['\"]", STRING.sub(lambda string: " " * len(string[0]), before))
    return quote.start() if quote else None


def in_string(before: str, names: Names) -> Iterable[Option]:
    """The texts that fit after `before`, which stops short of the opening quote."""
    kind = next((kind for kind, pattern in _TEXTS.items() if re.search(rf"(?:{pattern})\s*$", before)), None)
    if kind == "state":
        return names.states(None)
    if kind == "level":
        return names.levels()
    if kind in ("unit", "senses", "pool"):
        return names.assets(kind)
    return names.actors() if kind == "actor" else names.labels(kind) if kind else ()


def in_code(
    before: str, after: str, scope: Scope, sees: tuple[str, ...], names: Names, functions: Iterable[Option]
) -> Iterator[Option]:
    """The words that fit between `before` and `after`."""
    text = f"{before}_{after}"
    variables = {one.name: text[one.items.start :] for one in variables_in(text) if one.is_seen_at(len(before))}
    owner = _OWNER.search(before)
    if _CONTACT.search(before) or (owner and _CONTACTS.match(variables.get(owner[1], ""))):
        yield from (plain_option(name, "property", "Built in.") for name in Contact._visible)
        return
    if owner:
        yield from _attributes(owner[1], scope, names)
        return
    yield from (plain_option(name, "name", "The current item of the comprehension.") for name in variables)
    provided = dict.fromkeys([*sees, *sorted(scope.names), *scope.aliases, "time", "dt"])
    for key, declaration in scope.keys.items():
        if key not in provided:
            yield key_option(key, "key", declaration) if declaration or key not in _PROVIDED else _provided(key)
    yield from map(_provided, [*provided, *(["shared"] if scope.shared != {} else [])])
    yield from functions
    yield from (plain_option(word, "word") for word in _WORDS)


def to_write(scope: Scope, names: Names) -> Iterator[Option]:
    """The keys and properties that can be written to."""
    yield from (key_option(key, "key", item) for key, item in scope.keys.items() if key not in scope.read_only)
    yield from (option._replace(name=f"shared.{option.name}") for option in _attributes("shared", scope, names))
    if "self" in scope.names:
        writable = [
            *names.labels("property"),
            *(plain_option(name, "property") for name in sorted({*WRITABLE_ATTRIBUTES, "unit", "tick_interval"})),
        ]
        yield from (option._replace(name=f"self.{option.name}") for option in writable)


def _provided(name: str) -> Option:
    return Option(name, "name", f"{name}: provided here", _PROVIDED.get(name, ""))


def _attributes(owner: str, scope: Scope, names: Names) -> Iterable[Option]:
    if owner == "shared" and scope.shared is not None:
        return (key_option(key, "shared", default) for key, default in scope.shared.items())
    if owner == "shared":
        return names.shared_keys()
    fixed = {"event": ("tag", "payload"), "order": Order._visible, "payload": (), "position": Position._visible}
    if owner in fixed:
        return (plain_option(name, "property", "Built in.") for name in fixed[owner])
    return () if owner.isdecimal() else names.attributes()
