"""Turning an expression's text into a checked tree."""

from __future__ import annotations

import ast
import dataclasses
import keyword
import re
import unicodedata
import warnings
from collections.abc import Mapping

from treeai._core.actors import HIDDEN_ATTRIBUTES
from treeai._core.diagnostics import Location, closest, counted, describe, unknown
from treeai._core.runtime import Event
from treeai._language.expressions.expression import ACTOR_NAMES, CheckedExpression, Function
from treeai._language.expressions.names import STRING, WORD
from treeai._language.expressions.python import parse_python
from treeai._language.expressions.scope import CONSTANTS, RESERVED, Scope, undeclared
from treeai._language.expressions.syntax_errors import COMMON_MISTAKES, ODD_SPACE, why_unknown
from treeai._language.yaml.items import Invalid, Item
from treeai._language.yaml.vocabulary import decimal_comma

LONGEST = 4096
DEEPEST = 100

_DECIMAL_COMMA = re.compile(r"(?<![\w.])(\d+),(\d+)")
_DUBIOUS = re.compile(r"\\|\d\.?[a-zA-Z]")  # what Python may warn of, on its own terms
_LITERALS = frozenset({bool, int, float, str, type(None)})
_EVENT_KEYS = tuple(field.name for field in dataclasses.fields(Event))
_LOAD = ast.Load()
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)


def parse(
    item: Item, scope: Scope, sees: tuple[str, ...], functions: Mapping[str, Function]
) -> tuple[CheckedExpression, list[Invalid]]:
    """The expression in `item`, and all that is wrong with its names. Bad syntax raises `Invalid`."""
    text = " ".join(item.text.removeprefix("=").splitlines()).strip()
    if type(item.value) is int:
        text = str(item.value)  # YAML's 010 is no number in Python
    if len(text) > LONGEST:
        raise Invalid(f"this expression has {len(text):,} characters, and the limit is {LONGEST:,}")
    # Columns are exact only where the text stands in the file as it is here.
    start = item.at.column + item.quoted + len(item.text) - len(item.text.removeprefix("=").lstrip())
    checker = _Checker(text, item.at, start, scope, sees, functions)
    tree = checker.check(checker.syntax_tree(), 0)
    expression = CheckedExpression(text, item.at, tree, sees, checker.called)
    if checker.constants and not checker.problems:
        checker.try_constants(expression)
    return expression, checker.problems


def tested_names(node: ast.expr) -> list[str]:
    """The names whose own truth decides the expression's."""
    if type(node) is ast.Name:
        return [node.id]
    if type(node) is ast.Compare:
        return tested_names(node.left) if type(getattr(node.comparators[0], "value", None)) is bool else []
    match node:
        case ast.BoolOp(_, values):
            return [name for value in values for name in tested_names(value)]
        case ast.Attribute(ast.Name("shared"), key):
            return [f"shared.{key}"]
        case ast.UnaryOp(ast.Not(), operand):
            return tested_names(operand)
    return []


def _parsed(text: str) -> ast.expr:
    tree: ast.expr = parse_python(text, "eval").body
    return tree


def _is_constant(node: ast.expr) -> bool:
    if type(node) is ast.Name:
        return False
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
        self,
        text: str,
        at: Location,
        start: int,
        scope: Scope,
        sees: tuple[str, ...],
        functions: Mapping[str, Function],
    ) -> None:
        self.text = text
        self.at = at
        self.scope = scope
        self.sees = sees
        self.functions = functions
        self.start = start
        self.called: dict[str, Function] = {}
        self.problems: list[Invalid] = []
        self.constants: list[ast.expr] = []
        self.variables: list[str] = []  # of the comprehensions around the node that is being checked
        # Python reads names in NFKC, and assets compare them in NFC.
        self.as_typed: dict[str, str] = {}
        if not text.isascii():
            self.as_typed = {unicodedata.normalize("NFKC", word): word for word in WORD.findall(STRING.sub("", text))}

    def syntax_tree(self) -> ast.expr:
        if not self.text:
            raise Invalid("this expression is empty")
        if "#" in self.text and (comment := STRING.sub(lambda string: " " * len(string[0]), self.text).find("#")) >= 0:
            raise Invalid("an expression cannot have a '#'. A comment needs a space before it", self.column(comment))
        if self.text.isascii() and self.text.isidentifier() and not keyword.iskeyword(self.text):
            return ast.Name(self.text, _LOAD, lineno=1, col_offset=0)
        try:
            if not _DUBIOUS.search(self.text):
                return _parsed(self.text)
            with warnings.catch_warnings(action="ignore"):
                return _parsed(self.text)
        except SyntaxError as error:
            raise self.mistake() or Invalid(
                f"cannot read the expression '{self.text[:80]}': {error.msg}", self.column((error.offset or 1) - 1)
            ) from None
        except (RecursionError, MemoryError):
            raise Invalid(f"this expression is nested too deeply: the limit is {DEEPEST} levels") from None
        except ValueError as error:
            raise Invalid(f"cannot read this expression: {error}") from None

    def mistake(self) -> Invalid | None:
        bare = STRING.sub(lambda string: " " * len(string[0]), self.text)
        for pattern, message in COMMON_MISTAKES:
            if found := re.search(pattern, bare):
                at = self.column(found.start())
                return Invalid(message.format(found[0]), at, about_invisible=pattern == ODD_SPACE)
        return self.decimal_comma() if "(" not in bare and "[" not in bare else None

    def decimal_comma(self) -> Invalid | None:
        found = _DECIMAL_COMMA.search(self.text)
        if found is None:
            return None
        return Invalid(decimal_comma(found[1], found[2]), self.column(found.start()))

    def column(self, offset: int) -> Location:
        return self.at._replace(column=self.start + min(offset, len(self.text))) if self.at.column else self.at

    def refuse(self, node: ast.expr, message: str) -> ast.expr:
        offset = len(self.text.encode()[: node.col_offset].decode(errors="ignore"))
        self.problems.append(Invalid(message, self.column(offset)))
        return ast.Constant(None)

    def check(self, node: ast.expr, depth: int) -> ast.expr:
        """The node, with constants and aliases in their one spelling."""
        if depth > DEEPEST:
            raise Invalid(f"this expression is nested too deeply: the limit is {DEEPEST} levels")
        if type(node) is ast.Name:
            return self.name(node)
        if type(node) is ast.Constant and type(node.value) in _LITERALS:
            return node
        match node:
            case ast.Compare():
                return self.comparison(node, depth)
            case ast.BinOp():
                return self.arithmetic(node, depth)
            case ast.Attribute():
                return self.attribute(node, depth)
            case ast.Call():
                return self.call(node, depth)
            case ast.BoolOp():
                node.values = [self.check(value, depth + 1) for value in node.values]
                return node
            case ast.Tuple(elements):
                if self.text.encode()[node.col_offset :][:1] != b"(" or self.decimal_comma():
                    raise self.decimal_comma() or Invalid("a list needs brackets: [a, b]")
                return self.check(ast.copy_location(ast.List(elements, ast.Load()), node), depth)
            case ast.UnaryOp(ast.Invert()):
                return self.refuse(node, "write 'not', not '~'")
            case ast.Subscript():
                return self.subscript(node, depth)
            case ast.UnaryOp() | ast.IfExp() | ast.List() | ast.Slice():
                self.check_children(node, depth)
                return node
            case ast.ListComp() | ast.GeneratorExp():
                return self.comprehension(node, depth)
            case ast.Set([ast.Name(name)]):
                return self.refuse(node, f"an expression reads a key by its bare name: {name}, not {{{name}}}")
        shown = ast.get_source_segment(self.text, node) or self.text
        return self.refuse(node, f"'{shown[:60]}' is not allowed in an expression")

    def comparison(self, node: ast.Compare, depth: int) -> ast.expr:
        written = node.comparators
        node.left = self.check(node.left, depth + 1)
        node.comparators = [self.check(other, depth + 1) for other in written]
        self.note_number(node.left, node.comparators[0])
        for index, comparison in enumerate(node.ops):
            if type(comparison) in (ast.Is, ast.IsNot):
                other = node.comparators[index]
                if not (isinstance(other, ast.Constant) and isinstance(other.value, bool | None)):
                    return self.refuse(written[index], "'is' is only for null, true and false. Use '==' or '!='")
        return node

    def arithmetic(self, node: ast.BinOp, depth: int) -> ast.expr:
        if not isinstance(node.op, _ARITHMETIC):
            return self.refuse(node, "there are no bitwise operators. Use 'and', 'or', or '**' for a power")
        node.left = self.check(node.left, depth + 1)
        node.right = self.check(node.right, depth + 1)
        self.note_number(node.left, node.right)
        if _is_constant(node):
            self.constants = [*(part for part in self.constants if part not in (node.left, node.right)), node]
        return node

    def subscript(self, node: ast.Subscript, depth: int) -> ast.expr:
        problems = len(self.problems)
        self.check_children(node, depth)
        if len(self.problems) > problems or not isinstance(node.value, ast.Constant | ast.List):
            return node
        if not isinstance(getattr(node.value, "value", ""), str):
            return self.refuse(node, "only a list, a text or a mapping has items to index")
        if isinstance(node.slice, ast.List) or (
            isinstance(node.slice, ast.Constant) and type(node.slice.value) is not int
        ):
            return self.refuse(node, "the index of a list or a text is a whole number")
        return node

    def comprehension(self, node: ast.ListComp | ast.GeneratorExp, depth: int) -> ast.expr:
        """`sum(x for x in xs)` is read as `sum([x for x in xs])`."""
        clause, *more = node.generators
        variable = clause.target
        if more or clause.is_async or len(clause.ifs) > 1:
            return self.refuse(node, "a comprehension has one 'for' and at most one 'if'. Join conditions with 'and'")
        if not isinstance(variable, ast.Name):
            return self.refuse(variable, "a comprehension takes one name after 'for'")
        variable.id = name = self.as_typed.get(variable.id, variable.id)
        taken = (*RESERVED, *ACTOR_NAMES, *self.sees, *self.scope.aliases)
        if name in taken or name.lower() in CONSTANTS or name.startswith("_"):
            return self.refuse(variable, f"'{name}' is a reserved name, so it cannot follow 'for'. Choose another")
        clause.iter = self.check(clause.iter, depth + 1)
        self.variables.append(name)
        element = self.check(node.elt, depth + 1)
        clause.ifs = [self.check(condition, depth + 1) for condition in clause.ifs]
        self.variables.pop()
        return ast.copy_location(ast.ListComp(element, [clause]), node)

    def note_number(self, left: ast.expr, right: ast.expr) -> None:
        for key, other in ((left, right), (right, left)):
            if type(key) is ast.Name and (
                type(getattr(other, "value", None)) in (int, float) or getattr(other, "id", None) in ("time", "dt")
            ):
                self.scope.counted.update({key.id}.difference(self.variables))

    def check_children(self, node: ast.expr, depth: int) -> None:
        for name in node._fields:
            child = getattr(node, name)
            if isinstance(child, ast.expr):
                setattr(node, name, self.check(child, depth + 1))
            elif isinstance(child, list):
                setattr(node, name, [self.check(element, depth + 1) for element in child])

    def name(self, node: ast.Name) -> ast.expr:
        name = self.as_typed.get(node.id, node.id)
        node.id = name = self.scope.aliases.get(name, name)
        if name in self.variables or self.scope.provides(name, self.sees):
            return node
        if name in self.scope.keys:
            self.scope.used.add(name)
            return node
        if name.lower() in CONSTANTS:
            return ast.Constant(CONSTANTS[name.lower()])
        return self.refuse(node, why_unknown(name, self.scope, self.sees, self.functions))

    def attribute(self, node: ast.Attribute, depth: int) -> ast.expr:
        private = node.attr.startswith("_")
        node.attr = key = self.as_typed.get(node.attr, node.attr)
        if private:
            return self.refuse(node, f"'{key}' is private: no attribute in an expression can start with '_'")
        if isinstance(node.value, ast.Name) and node.value.id == "shared":
            declared = self.scope.shared
            if declared is not None and key not in declared:
                return self.refuse(node, undeclared(key, self.scope.suggestions.among(declared), "shared"))
            self.scope.used.add(f"shared.{key}")
            return node
        node.value = self.check(node.value, depth + 1)
        if isinstance(node.value, ast.Name) and node.value.id in ACTOR_NAMES and key in HIDDEN_ATTRIBUTES:
            return self.refuse(node, f"an expression cannot read an actor's '{key}'")
        if isinstance(node.value, ast.Name) and node.value.id == "event" and key not in _EVENT_KEYS:
            meant = closest(key, _EVENT_KEYS) or f"payload.{key}"
            return self.refuse(node, f"an event has only a 'tag' and a 'payload'. Did you mean 'event.{meant}'?")
        return node

    def call(self, node: ast.Call, depth: int) -> ast.expr:
        node.args = [self.check(argument, depth + 1) for argument in node.args]
        if not isinstance(node.func, ast.Name):
            method = getattr(node.func, "attr", "")
            self.check(node.func, depth + 1)
            if method.startswith("_"):
                return ast.Constant(None)  # refused already, as private
            advice = f". Write {method}(..., ...)" if method in self.functions else ""
            what = f"the method '{method}'" if method else "this"
            return self.refuse(node, f"{what} cannot be called in an expression, only a registered function{advice}")
        node.func.id = name = self.as_typed.get(node.func.id, node.func.id)
        function = self.functions.get(name)
        if function is None:
            is_value = name in ("time", "dt") or name in self.scope.keys
            known = self.scope.suggestions.among(self.functions)
            advice = "It is a value: write it without brackets" if is_value else ""
            advice = advice or ("" if closest(name, known) else "'treeai tasks' lists the functions")
            return self.refuse(node, unknown("function", name, known, advice))
        if node.keywords:
            return self.refuse(node, f"give {name}() its arguments in order, without names. To compare, write '=='")
        if not function.fewest <= len(node.args) <= function.most:
            few = len(node.args) < function.fewest
            bound = "" if function.fewest == function.most else "at least " if few else "at most "
            count = function.fewest if few else int(function.most)
            comma = None if few else self.decimal_comma()
            message = f"{name}() takes {bound}{counted(count, 'argument')}, not {len(node.args)}"
            return self.refuse(node, f"{message}. {comma}" if comma else message)
        index, among = getattr(function.call, "unit_argument", (0, 0))
        unit = self.scope.aliases.get("unit", "" if self.scope.names else "unit")  # in a filter, or in a command's rule
        if len(node.args) < among and unit in self.sees:
            added = [*(ast.Constant(...) for _ in range(len(node.args), index)), ast.Name(unit, _LOAD)]
            node.args[index:index] = [ast.copy_location(argument, node) for argument in added]
        self.called[name] = function
        return node

    def try_constants(self, expression: CheckedExpression) -> None:
        """Refuse arithmetic on literals that is sure to fail, such as `9**9**9`."""
        for node in self.constants:
            try:
                expression.compiled(node)(None, *[None] * len(self.sees))
            except Exception as error:
                self.refuse(node, f"'{ast.unparse(node)[:60]}' cannot be worked out: {describe(error)}")
                return
