"""BehaviorTree.CPP's scripting language, as treeai expressions."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, Literal

from treeai._language.expressions.parser import DEEPEST, LONGEST
from treeai._language.expressions.python import parse_python
from treeai._tools.importer.elements import Element
from treeai._tools.importer.keys import TreeKeys
from treeai._tools.importer.literals import BOOLEANS, is_inexact, number_in

_TOKEN = re.compile(
    r"""0[xX][0-9a-fA-F]+|[0-9]+(?:\.(?!\.)[0-9]*)?(?:[eE][-+]?[0-9]+)?|@?[^\W\d]\w*|'[^']*'|"[^"]*\""""
    r"|[-+*/:=!<>]=|&&|\|\||\.\.|\S"
)
_NAME = re.compile(r"@?[^\W\d]\w*")
_ASSIGNMENTS = (":=", "=", "+=", "-=", "*=", "/=")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
TOLERANCE = "1.19e-07"  # within which BehaviorTree.CPP takes two numbers for equal
_CHOICE, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _ATOM = range(9)  # Python's precedences


class Unsupported(Exception):
    """A node or a script has no counterpart in treeai. The message says why."""


def negated(expression: str) -> str:
    match tree := parse_python(expression, mode="eval").body:
        case ast.UnaryOp(ast.Not(), operand):
            return ast.get_source_segment(expression, operand) or ""
        case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.In() as comparison], [right]):
            word = {ast.Eq: "!=", ast.NotEq: "==", ast.In: "not in"}[type(comparison)]
            if not any(isinstance(side, ast.BoolOp | ast.IfExp | ast.UnaryOp | ast.Compare) for side in (left, right)):
                return f"{ast.unparse(left)} {word} {ast.unparse(right)}"
    return f"not {expression}" if isinstance(tree, ast.Name | ast.Attribute) else f"not ({expression})"


@dataclass(frozen=True)
class _Term:
    text: str
    precedence: int = _ATOM
    type: Literal["number", "text", "truth", "logic"] | None = None  # "logic" is true or false only in a test
    keys: tuple[str, ...] = ()  # those whose type is this term's
    constant: Any = None
    is_inexact: bool = False  # by itself, whatever its keys hold
    operands: tuple[str, ...] = ()  # the keys that its value is made from

    def within(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"

    def made_from(self, *terms: _Term) -> _Term:
        operands = tuple(key for term in terms for key in term.operands)
        return replace(self, operands=operands, is_inexact=any(term.is_inexact for term in (self, *terms)))

    @property
    def value(self) -> _Term:
        """The term as a value. Logic needs converting, since Python's `and` and `or` give one of their operands."""
        return _Term(f"true if {self.text} else false", _CHOICE, "truth") if self.type == "logic" else self


class Script:
    """Translates one script, or raises `Unsupported`. What it shows about its keys waits for `record_keys`."""

    def __init__(self, code: str, keys: TreeKeys) -> None:
        self.warnings: list[str] = []
        self._keys = keys
        self._groups_from_left = keys.tree.document.version.groups_from_left
        self._reads: list[str] = []
        self._writes: list[str] = []
        self._facts: list[Callable[[], None]] = []
        runs = groupby(_TOKEN.findall(code), lambda token: token == ";")
        self._statements = [list(tokens) for is_separator, tokens in runs if not is_separator]
        if not self._statements:
            raise Unsupported("it is empty")

    def test(self) -> str:
        if len(self._statements) > 1:
            raise Unsupported("a condition is one expression, with no statements before it")
        term = self._whole(self._statements[0])
        self._is("number", term)
        return term.text

    def assignments(self) -> list[tuple[str, Any]]:
        return [self._assignment(tokens) for tokens in self._statements]

    def record_keys(self, element: Element) -> None:
        for key in (*self._writes, *self._reads):
            self._keys.use(key, element, reads=key in self._reads, writes=key in self._writes)
        for tell in self._facts:
            tell()

    def _assignment(self, tokens: list[str]) -> tuple[str, Any]:
        if len(tokens) < 2 or tokens[1] not in _ASSIGNMENTS or not _NAME.fullmatch(tokens[0]):
            raise Unsupported(f"'{' '.join(tokens)[:60]}' is not an assignment")
        key = tokens[0]
        operator = tokens[1]
        term = self._whole(tokens[2:]).value
        if operator not in (":=", "="):
            term = self._arithmetic(self._key(key), operator[0], term)
        self._writes.append(key)
        self._facts += [partial(self._keys.gets_value_of, key, operand) for operand in term.operands]
        if term.is_inexact:
            self._facts.append(partial(self._keys.gets, key, "inexact"))
        self._match(_Term("", keys=(key,)), term)
        if isinstance(term.constant, str):
            self._facts.append(partial(self._keys.may_hold, key, term.constant))
        value = (
            f"={term.text}" if term.constant is None else self._keys.literal(term.constant, self._keys.types_of(key))
        )
        return self._keys.name_of(key), value

    def _whole(self, tokens: list[str]) -> _Term:
        self._waiting = tokens[::-1]
        self._depth = 0
        term = self._choice()
        if self._waiting:
            raise self._unexpected(self._waiting[-1])
        if len(term.text) > LONGEST // 2 or _depth(parse_python(term.text, mode="eval")) > DEEPEST - 5:
            raise Unsupported("it is too long for one expression")
        return term

    def _unexpected(self, token: str) -> Unsupported:
        if token in ("&", "|", "^", "~"):
            return Unsupported(f"there is no bitwise '{token}'")
        if token in _ASSIGNMENTS:
            return Unsupported(f"an expression cannot assign with '{token}'")
        return Unsupported(f"'{token}' is not expected there" if token else "it ends too soon")

    def _take(self, *tokens: str) -> str:
        return self._waiting.pop() if self._waiting and self._waiting[-1] in tokens else ""

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._unexpected(self._waiting[-1] if self._waiting else "")

    def _choice(self) -> _Term:
        test = self._logic()
        if not self._take("?"):
            return test
        then = self._nested(self._choice).value
        self._expect(":")
        other = self._nested(self._choice).value
        self._is("number", test)
        text = f"{then.within(_OR)} if {test.within(_OR)} else {other.text}"
        return _Term(text, _CHOICE, then.type or other.type, then.keys + other.keys).made_from(then, other)

    def _nested(self, read: Callable[[], _Term]) -> _Term:
        self._depth += 1
        if self._depth > DEEPEST // 4:
            raise Unsupported("it is nested too deeply")
        term = read()
        self._depth -= 1
        return term

    def _logic(self) -> _Term:
        if self._groups_from_left:
            return self._connected(("||",), lambda: self._connected(("&&",), self._comparison))
        return self._connected(("&&", "||"), self._comparison)

    def _connected(self, operators: tuple[str, ...], read: Callable[[], _Term]) -> _Term:
        left = read()
        previous = ""
        while operator := self._take(*operators):
            if (previous, operator) == ("||", "&&"):
                self._warn_of_grouping("a || b && c", "(a || b) && c")
            right = read()
            previous = operator
            self._is("number", left, right)
            word, precedence = ("and", _AND) if operator == "&&" else ("or", _OR)
            text = f"{left.within(precedence)} {word} {right.within(precedence + 1)}"
            left = _Term(text, precedence, "truth" if left.type == right.type == "truth" else "logic")
        return left

    def _warn_of_grouping(self, written: str, read: str) -> None:
        self.warnings.append(f"'{written}' is read as '{read}', as BehaviorTree.CPP reads it before 4.9")

    def _comparison(self) -> _Term:
        left = self._sum()
        parts = list[str]()
        while operator := self._take(*_COMPARISONS):
            right = self._sum()
            parts.append(self._compared(left.value, operator, right.value))
            left = right
        return _Term(" and ".join(parts), _AND if parts[1:] else _COMPARISON, "truth") if parts else left

    def _compared(self, left: _Term, operator: str, right: _Term) -> str:
        self._match(left, right)
        if "text" in (left.type, right.type) and {left.type, right.type} & {"number", "truth"}:
            raise Unsupported("it compares text with a number")
        self._warn_of_literals(left, operator, right)
        if operator in ("==", "!=") and self._needs_tolerance(left, right):
            difference = f"abs({left.within(_SUM)} - {right.within(_PRODUCT)})"
            return f"{difference} {'<=' if operator == '==' else '>'} {TOLERANCE}"
        return f"{left.within(_SUM)} {operator} {right.within(_SUM)}"

    def _is_number(self, term: _Term) -> bool:
        return term.type == "number" if term.type else all(self._keys.types_of(k) == {"number"} for k in term.keys)

    def _needs_tolerance(self, *sides: _Term) -> bool:
        return all(map(self._is_number, sides)) and any(
            side.is_inexact or any(self._keys.may_be(key, "inexact") for key in side.operands) for side in sides
        )

    def _warn_of_literals(self, left: _Term, operator: str, right: _Term) -> None:
        """Warn of two keys that hold literals, which BehaviorTree.CPP keeps as text until they meet a number."""
        one, other = (next((k for k in side.keys if self._keys.may_be(k, "literal")), "") for side in (left, right))
        if one and other and self._is_number(left) and self._is_number(right):
            self.warnings.append(
                f"'{one}' and '{other}' are numbers here. BehaviorTree.CPP keeps the XML's literals as text, "
                f"which '{operator}' {'joins' if operator == '+' else 'compares letter by letter'}"
            )

    def _sum(self) -> _Term:
        return self._chain(("+", "-", ".."), self._product)

    def _product(self) -> _Term:
        return self._chain(("*", "/"), self._atom)

    def _chain(self, operators: tuple[str, ...], read: Callable[[], _Term], previous: str = "") -> _Term:
        """Read operands of one precedence. Before 4.9 they group from the right, which also affects rounding."""
        left = read()
        if self._groups_from_left:
            while operator := self._take(*operators):
                left = self._arithmetic(left.value, operator, read().value)
            return left
        if not (operator := self._take(*operators)):
            return left
        if previous in ("-", "/"):
            self._warn_of_grouping(f"a {previous} b {operator} c", f"a {previous} (b {operator} c)")
        right = self._nested(lambda: self._chain(operators, read, operator))
        return self._arithmetic(left.value, operator, right.value)

    def _arithmetic(self, left: _Term, operator: str, right: _Term) -> _Term:
        types = {left.type, right.type}
        if operator == ".." and types & {"number", "truth"}:
            raise Unsupported("an expression cannot join a number to text")
        if operator == ".." and None in types:
            self.warnings.append("'..' became '+', which joins text only to text")
        precedence = _PRODUCT if operator in "*/" else _SUM
        text = f"{left.within(precedence)} {operator.replace('..', '+')} {right.within(precedence + 1)}"
        if operator == "+" and types == {None}:
            self._match(left, right)
            self._warn_of_literals(left, operator, right)
            return _Term(text, precedence, None, left.keys + right.keys).made_from(left, right)
        type: Literal["text", "number"] = "text" if operator == ".." or "text" in types else "number"
        self._is(type, left, right)
        return _Term(text, precedence, type, is_inexact=operator == "/" or type == "text").made_from(left, right)

    def _atom(self) -> _Term:
        token = self._waiting.pop() if self._waiting else ""
        if token == "(":
            term = self._nested(self._choice)
            self._expect(")")
            return term
        if token in ("!", "-"):
            return self._prefixed(token, self._nested(self._atom))
        if len(token) > 1 and token[0] in "'\"":
            return _Term(repr(token[1:-1]), type="text", constant=token[1:-1], is_inexact=is_inexact(token[1:-1]))
        if token in BOOLEANS and token.islower():
            return _Term(token, type="truth", constant=BOOLEANS[token])
        if _NAME.fullmatch(token):
            return self._key(token)
        number = int(token[:32], 16) if token[:2].lower() == "0x" else number_in(token)
        if number is None or math.isinf(number):
            raise self._unexpected(token)
        return _Term(repr(number), type="number", constant=number, is_inexact=number % 1 != 0)

    def _prefixed(self, operator: str, term: _Term) -> _Term:
        self._is("number", term)
        if operator == "!":
            return _Term(f"not {term.within(_SUM)}", _NOT, "truth")
        constant = -term.constant if term.type == "number" and term.constant is not None else None
        return _Term(f"-{term.value.within(_ATOM)}", _SIGN, "number", constant=constant).made_from(term)

    def _key(self, key: str) -> _Term:
        self._reads.append(key)
        return _Term(self._keys.name_of(key), keys=(key,), operands=(key,))

    def _is(self, type: str, *terms: _Term) -> None:
        self._facts += [partial(self._keys.is_a, key, type) for term in terms for key in term.keys]
        if type == "text":
            self._facts += [partial(self._keys.is_text_operand, key) for term in terms for key in term.keys]

    def _match(self, left: _Term, right: _Term) -> None:
        if type := left.type or right.type:
            self._is("text" if type == "text" else "number", left, right)
        self._facts += [partial(self._keys.is_like, one, other) for one in left.keys[:1] for other in right.keys]


def _depth(tree: ast.AST) -> int:
    level = [tree]
    depth = 0
    while level := [child for node in level for child in ast.iter_child_nodes(node)]:
        depth += 1
    return depth
