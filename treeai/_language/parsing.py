"""Turning an expression's text into a checked tree."""

from __future__ import annotations

import ast
import re
import unicodedata
import warnings
from collections.abc import Mapping

from treeai._core.actor import HIDDEN_ATTRIBUTES
from treeai._core.errors import Location, describe
from treeai._core.names import closest, unknown
from treeai._language.expression import ACTOR_NAMES, Expression, Function, compile_part
from treeai._language.items import Invalid, Item
from treeai._language.scope import CONSTANTS, Scope

LONGEST = 4096
DEEPEST = 100

_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_WORD = re.compile(r"[^\s!-/:-@\[-^`{-~]+")
_DECIMAL_COMMA = re.compile(r"(?<![\w.])(\d+),(\d+)")
_SLIPS = (
    (r"[‘’“”„‚«»]", "{0} is a typographic quote. Use a plain one: ' or \""),
    (r"[−–—]", "{0} is a typographic dash. Use a plain '-'"),
    (r"[\u00a0\u2000-\u200f\u202f\u3000\ufeff]", "there is an invisible or non-breaking space here. Retype it"),
    (r"&&", "write 'and', not '&&'"),
    (r"\|\|", "write 'or', not '||'"),
    (r"={3}|!==|<>|=>|=<", "'{0}' is not a comparison. There are ==, !=, <, <=, > and >="),
    (r"!(?!=)", "write 'not', not '!'"),
    (r"(?<![=!<>])=(?!=)", "'=' does not compare. Did you mean '=='?"),
    (r"\b(AND|OR|NOT|And|Or|Not)\b", "write '{0}' in lower case"),
    (r"\?", "write 'a if condition else b', not 'condition ? a : b'"),
    (r"\b\d+(ms|s|min)\b", "an expression counts time in plain seconds, so '{0}' cannot have a unit"),
)
_WHERE_NAMES_WORK = {
    "event": "in a state tree",
    "unit": "in commands, unit types and plans",
    "target": "in commands, plans and capacity rules, or as a declared blackboard key",
    "variant": "in commands and score adjustments",
    "context": "in plans and sources",
    "candidate": "in filters and sources",
    "self": "where an actor runs the expression",
}
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)


def parse(
    item: Item, scope: Scope, sees: tuple[str, ...], functions: Mapping[str, Function]
) -> tuple[Expression, list[Invalid]]:
    """The expression in `item`, and all that is wrong with its names. Bad syntax raises `Invalid`."""
    text = " ".join(item.text.removeprefix("=").splitlines()).strip()
    if len(text) > LONGEST:
        raise Invalid(f"this expression has {len(text):,} characters, and the limit is {LONGEST:,}")
    # Columns are exact only where the text stands in the file as it is here.
    start = item.at.column + item.quoted + max(0, item.text.find(text))
    checker = _Checker(text, item.at._replace(column=start) if item.at.column else item.at, scope, sees, functions)
    tree = checker.check(checker.syntax_tree(), 0)
    expression = Expression(text, item.at, tree, sees, checker.called)
    if not checker.problems:
        checker.try_constants(expression)
    return expression, checker.problems


def tested_names(node: ast.expr) -> list[str]:
    """The names whose own truth decides the expression's."""
    match node:
        case ast.Name(name):
            return [name]
        case ast.UnaryOp(ast.Not(), operand):
            return tested_names(operand)
        case ast.BoolOp(_, values):
            return [name for value in values for name in tested_names(value)]
    return []


def _is_constant(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(left, _, right):
            return _is_constant(left) and _is_constant(right)
        case ast.UnaryOp(_, operand):
            return _is_constant(operand)
        case ast.List(elements):
            return all(map(_is_constant, elements))
    return isinstance(node, ast.Constant)


class _Checker:
    def __init__(
        self, text: str, at: Location, scope: Scope, sees: tuple[str, ...], functions: Mapping[str, Function]
    ) -> None:
        self.text, self.at, self.scope, self.sees, self.functions = text, at, scope, sees, functions
        self.called: dict[str, Function] = {}
        self.problems: list[Invalid] = []
        self.constants: list[ast.expr] = []
        # Python reads names in NFKC, and assets compare them in NFC.
        words = () if text.isascii() else _WORD.findall(_STRING.sub("", text))
        self.as_typed = {unicodedata.normalize("NFKC", word): word for word in words}

    def syntax_tree(self) -> ast.expr:
        if not self.text:
            raise Invalid("this expression is empty")
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.text, mode="eval").body
        except SyntaxError as error:
            raise self.slip() or Invalid(
                f"cannot read the expression '{self.text[:80]}': {error.msg}", self.column((error.offset or 1) - 1)
            ) from None
        except (RecursionError, MemoryError):
            raise Invalid(f"this expression is nested too deeply: the limit is {DEEPEST} levels") from None
        except ValueError as error:
            raise Invalid(f"cannot read this expression: {error}") from None

    def slip(self) -> Invalid | None:
        bare = _STRING.sub(lambda string: " " * len(string[0]), self.text)
        for pattern, message in _SLIPS:
            if found := re.search(pattern, bare):
                return Invalid(message.format(found[0]), self.column(found.start()))
        return self.decimal_comma() if "(" not in bare and "[" not in bare else None

    def decimal_comma(self) -> Invalid | None:
        found = _DECIMAL_COMMA.search(self.text)
        if found is None:
            return None
        return Invalid(f"'{found[0]}' has a decimal comma. Write {found[1]}.{found[2]}", self.column(found.start()))

    def column(self, offset: int) -> Location:
        return self.at._replace(column=self.at.column + min(offset, len(self.text))) if self.at.column else self.at

    def refuse(self, node: ast.expr, message: str) -> ast.expr:
        offset = len(self.text.encode()[: node.col_offset].decode(errors="ignore"))
        self.problems.append(Invalid(message, self.column(offset)))
        return ast.Constant(None)

    def check(self, node: ast.expr, depth: int) -> ast.expr:
        """The node, with constants and aliases in their one spelling."""
        if depth > DEEPEST:
            raise Invalid(f"this expression is nested too deeply: the limit is {DEEPEST} levels")
        match node:
            case ast.Constant(bool() | int() | float() | str() | None):
                return node
            case ast.Name():
                return self.name(node)
            case ast.Attribute():
                return self.attribute(node, depth)
            case ast.Call():
                return self.call(node, depth)
            case ast.Tuple(elements):
                if self.text.encode()[node.col_offset :][:1] != b"(" or self.decimal_comma():
                    raise self.decimal_comma() or Invalid("a list needs brackets: [a, b]")
                return self.check(ast.copy_location(ast.List(elements, ast.Load()), node), depth)
            case ast.BinOp(op=op) if not isinstance(op, _ARITHMETIC):
                return self.refuse(node, "there are no bitwise operators. Use 'and', 'or', or '**' for a power")
            case ast.UnaryOp(ast.Invert()):
                return self.refuse(node, "write 'not', not '~'")
            case ast.Compare(ops=ops, comparators=others):
                self.check_children(node, depth)
                for comparison, other in zip(ops, node.comparators, strict=True):
                    is_singleton = isinstance(other, ast.Constant) and isinstance(other.value, bool | None)
                    if isinstance(comparison, ast.Is | ast.IsNot) and not is_singleton:
                        return self.refuse(others[0], "'is' is only for null, true and false. Use '==' or '!='")
                return node
            case ast.BinOp() | ast.UnaryOp() | ast.BoolOp() | ast.IfExp() | ast.List() | ast.Subscript() | ast.Slice():
                self.check_children(node, depth)
                if isinstance(node, ast.BinOp) and _is_constant(node):
                    self.constants.append(node)
                return node
        shown = ast.get_source_segment(self.text, node) or self.text
        return self.refuse(node, f"'{shown[:60]}' is not allowed in an expression")

    def check_children(self, node: ast.expr, depth: int) -> None:
        for name in node._fields:
            child = getattr(node, name)
            if isinstance(child, ast.expr):
                setattr(node, name, self.check(child, depth + 1))
            elif isinstance(child, list) and name != "ops":
                setattr(node, name, [self.check(element, depth + 1) for element in child])

    def name(self, node: ast.Name) -> ast.expr:
        name = self.as_typed.get(node.id, node.id)
        node.id = name = self.scope.aliases.get(name, name)
        if name in self.sees or name in self.scope.names or name in ("time", "dt"):
            return node
        if name in self.scope.keys:
            self.scope.used.add(name)
            return node
        if name.lower() in CONSTANTS:
            return ast.Constant(CONSTANTS[name.lower()])
        return self.refuse(node, self.why_unknown(name))

    def why_unknown(self, name: str) -> str:
        visible = [*self.scope.keys, *self.sees, *self.scope.names, *self.scope.aliases]
        if name.startswith("_"):
            return f"'{name}' is private: no name in an expression can start with '_'"
        if name == "shared":
            return "'shared' needs a key, as in shared.alarm"
        if name in _WHERE_NAMES_WORK:
            return f"'{name}' cannot be used here, only {_WHERE_NAMES_WORK[name]}"
        if name in self.functions:
            return f"'{name}' is a function. Call it: {name}(...)"
        if name.lower() in ("yes", "no", "on", "off"):
            return f"unknown name '{name}'. In an expression, write true or false"
        if self.scope.shared and name in self.scope.shared:
            return unknown("blackboard key", name, (), f"Did you mean 'shared.{name}'?")
        advice = "" if closest(name, visible) else "Declare it under 'blackboard:', or put text in quotes"
        return unknown("blackboard key", name, visible, advice)

    def attribute(self, node: ast.Attribute, depth: int) -> ast.expr:
        private = node.attr.startswith("_")
        node.attr = key = self.as_typed.get(node.attr, node.attr)
        if private:
            return self.refuse(node, f"'{key}' is private: no attribute in an expression can start with '_'")
        if isinstance(node.value, ast.Name) and node.value.id == "shared":
            declared = self.scope.shared
            if declared is not None and key not in declared:
                advice = "" if closest(key, declared) else "Declare it under 'shared:'"
                return self.refuse(node, unknown("shared key", key, declared, advice))
            self.scope.used.add(f"shared.{key}")
            return node
        node.value = self.check(node.value, depth + 1)
        if isinstance(node.value, ast.Name) and node.value.id in ACTOR_NAMES and key in HIDDEN_ATTRIBUTES:
            return self.refuse(node, f"an expression cannot read an actor's '{key}'")
        return node

    def call(self, node: ast.Call, depth: int) -> ast.expr:
        node.args = [self.check(argument, depth + 1) for argument in node.args]
        if not isinstance(node.func, ast.Name):
            self.check(node.func, depth + 1)
            return self.refuse(node, "a method cannot be called in an expression, only a registered function")
        node.func.id = name = self.as_typed.get(node.func.id, node.func.id)
        function = self.functions.get(name)
        if function is None:
            return self.refuse(node, unknown("function", name, self.functions))
        if node.keywords:
            return self.refuse(node, f"give {name}() its arguments in order, without names. To compare, write '=='")
        if not function.fewest <= len(node.args) <= function.most:
            few = len(node.args) < function.fewest
            bound = "" if function.fewest == function.most else "at least " if few else "at most "
            count = function.fewest if few else int(function.most)
            comma = None if few else self.decimal_comma()
            message = f"{name}() takes {bound}{count} argument{'s' * (count != 1)}, not {len(node.args)}"
            return self.refuse(node, f"{message}. {comma}" if comma else message)
        self.called[name] = function
        return node

    def try_constants(self, expression: Expression) -> None:
        """Arithmetic on literals that is sure to fail, such as `9**9**9`, fails now."""
        for node in self.constants:
            try:
                compile_part(expression, node)(None, *[None] * len(self.sees))
            except Exception as error:
                self.refuse(node, f"'{ast.unparse(node)[:60]}' cannot be worked out: {describe(error)}")
                return
