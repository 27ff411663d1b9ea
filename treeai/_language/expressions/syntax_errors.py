"""Plain words for the usual mistakes in an expression."""

from __future__ import annotations

from collections.abc import Collection

from treeai._core.diagnostics import closest, listed, unknown
from treeai._language.expressions.scope import Scope, undeclared

ODD_SPACE = r"[\u00a0\u2000-\u200f\u202f\u3000\ufeff]"
# Tried in order on an expression that cannot be parsed, once its strings are blanked out.
COMMON_MISTAKES = (
    (r"[‘’“”„‚«»]", "{0} is a typographic quote. Use a plain one: ' or \""),
    (r"[−–—]", "{0} is a typographic dash. Use a plain '-'"),
    (ODD_SPACE, "there is an invisible or non-breaking space here. Retype it"),
    (r"[≤≥≠]", "{0} is not a comparison. There are ==, !=, <, <=, > and >="),
    (r"[×÷]", "write '*' or '/', not {0}"),
    (r"[（），：＝＜＞]", "{0} is a full-width character. Use the plain one"),
    (r"\$\{?\w+", "an expression reads a key by its bare name, not as '{0}'"),
    (r"[-+*/]=|\+\+\s*$|--\s*$", "an expression changes nothing, so it has no '{0}'. Write set: {{key: =key + 1}}"),
    (r"^=", "there is one '=' too many: a single one starts an expression"),
    (r"&&", "write 'and', not '&&'"),
    (r"\|\|", "write 'or', not '||'"),
    (r"={3}|!==|<>|=>|=<", "'{0}' is not a comparison. There are ==, !=, <, <=, > and >="),
    (r"!(?!=)", "write 'not', not '!'"),
    (r"(?<![=!<>])=(?!=)", "'=' does not compare. Did you mean '=='?"),
    (r"\b(AND|OR|NOT|And|Or|Not)\b", "write '{0}' in lower case"),
    (r"\?", "write 'a if condition else b', not 'condition ? a : b'"),
    (r"\b\d+(ms|s|min)\b", "an expression counts time in plain seconds, so '{0}' cannot have a unit"),
    (r"\d+(\.\d+)?\s*%(?!\s*[\w(])", "there are no percentages. Write '{0}' as a fraction, such as 0.5"),
    (r"(?<![\w.])0\d+(?![\d.])", "write '{0}' without its leading zero"),
    (r"['\"]", "this quote is never closed. If the text has ' #' in it, put the whole expression in double quotes"),
    (r"([-+*/<>=]+|\b(and|or|not|in|if|else))$", "this expression ends too early: something must follow '{0}'"),
)
_WHERE_NAMES_WORK = {
    "event": "in a state tree",
    "unit": "in commands, unit types, assignee filters and score adjustments",
    "target": "in commands, target filters, score adjustments and capacity rules, or as a declared blackboard key",
    "variant": "in commands and score adjustments",
    "context": "in plans and sources",
    "candidate": "in filters and sources",
    "self": "where an actor runs the expression",
}
_FOREIGN = {
    "yes no on off": "In an expression, write true or false",
    "nil undefined nullptr": "Did you mean 'null'?",
    "this me owner agent npc": "Did you mean 'self'?",
    "blackboard bb": "Read a blackboard key by its bare name",
    "now": "Did you mean 'time'?",
    "delta deltatime delta_time": "Did you mean 'dt'?",
}


def why_unknown(name: str, scope: Scope, sees: tuple[str, ...], functions: Collection[str]) -> str:
    given = sorted({*sees, *scope.names, *scope.aliases})
    if name.startswith("_"):
        return f"'{name}' is private: no name in an expression can start with '_'"
    if name == "shared":
        return "'shared' needs a key, as in shared.alarm"
    if name in scope.not_yet:
        return f"a default cannot read '{name}': defaults are worked out before any key exists. Use a 'set' node"
    if name in _WHERE_NAMES_WORK:
        instead = f". This expression sees {listed(given, 'and')}" if given else ""
        return f"'{name}' cannot be used here, only {_WHERE_NAMES_WORK[name]}{instead}"
    if name in functions:
        return f"'{name}' is a function. Call it: {name}(...)"
    if advice := next((advice for words, advice in _FOREIGN.items() if name.lower() in words.split()), None):
        return unknown("name", name, (), advice)
    if scope.shared and name in scope.shared:
        return unknown("blackboard key", name, (), f"Did you mean 'shared.{name}'?")
    known = [*scope.suggestions.among(scope.keys), *given, "time"]
    if "unit" in given and not scope.keys:
        return unknown("name", name, known, "" if closest(name, known) else f"For a property, write unit.{name}")
    return undeclared(name, known, "blackboard", ", or put text in quotes")
