"""Plain words for YAML's syntax errors."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from treeai._core.diagnostics import DEEPEST
from treeai._language.yaml.vocabulary import MODIFIER_WORDS, decimal_comma

TOO_DEEP = f"this is nested too deeply: the limit is {DEEPEST} levels of nodes"

_IN_BRACES = re.compile(r"[{,]\s*[\w.]+:\s+(?=[^\s{])")
_BLOCK_ENTRY = re.compile(r"\s*(?:-\s+)*(?P<key>[\w.]+):\s+(?P<value>[^\s{].*)")
_QUOTED = re.compile(r"""'(?:[^']|'')*'|"(?:[^"\\]|\\.)*\"""")
_KEY = re.compile(r"[\w.]+:(\s|$)")
_OPEN_QUOTE = re.compile(r"""[:-]\s+(?P<quote>'[^']*|"[^"]*)$""")
_NEXT_KEY = re.compile(r",\s*[\w.]+\s*:")
_PROSE = ("description", "name", "log")
_LONGEST_LINE = 2_000
_FURTHEST_BACK = 50
# How a line starts, what to say, and what was meant instead.
_BAD_STARTS = (
    (r"<{7}|={7}|>{7}", "this is left from a merge conflict. Keep one side, and delete the markers", None),
    (r"```.*", "{0} is a Markdown fence, not YAML. Delete this line", ""),
    (r"[–—−•*]\s", "a list item starts with a plain '-', not '{0}'", "- "),
    (r"-(?=[^\W\d])", "a space is missing after the '-'", "- "),
    (r"//|;|/\*|--(?= +\w)", "a comment starts with '#', not '{0}'", "#"),
    (r"(--|-{4,}|[–—]-?)\s*$", "assets are separated by a line of exactly three dashes, '---'", "---"),
)


class BadSyntax(Exception):
    """A syntax error, at a line and column that count from 0. `repaired` is the line as it was surely meant."""

    def __init__(
        self, message: str, line: int, column: int, repaired: str | None = None, *, about_invisible: bool = False
    ) -> None:
        super().__init__(message)
        self.line = line
        self.column = column
        self.repaired = repaired
        self.about_invisible = about_invisible


def explain_syntax_error(error: Any, lines: list[str], start: int) -> BadSyntax:
    """PyYAML's error in plain words. Its errors have no codes, so only their wording tells them apart."""
    problem = getattr(error, "problem", None) or str(error)
    context = getattr(error, "context", None) or ""
    line, column = _place(getattr(error, "problem_mark", None), lines, start) or (start, 0)
    opened = _place(getattr(error, "context_mark", None), lines, start)
    if opened and "simple key" in context:  # the parser notices on a later line
        line, column = opened
    text = lines[line][:_LONGEST_LINE]
    if "nesting depth" in problem:
        return BadSyntax(TOO_DEEP, line, column)
    if mistake := bad_start(lines[line], line):
        return mistake
    if "escape" in problem or "hexdecimal" in problem:
        return BadSyntax("a backslash in double quotes starts an escape. Use single quotes instead", line, column)
    if opened and "quoted scalar" in context:
        return BadSyntax("this quote is never closed", *opened)
    if text[column : column + 1] == "\t":
        return BadSyntax("YAML cannot read a tab here. Use a space", line, column, lines[line].replace("\t", " "))
    if opened and (runaway := _runaway_quote(lines, opened[0], line, column)):
        return runaway
    if mistake := _unquoted(text, line, column) if len(lines[line]) <= _LONGEST_LINE else None:
        return mistake
    if opened and "flow" in context:
        if text[column : column + 1] == "?":
            message = "inside brackets, YAML takes the question mark in this value for its own. Put the value in quotes"
            return BadSyntax(message, line, column)
        opener = _last_opener(lines, line, column) if "node" in context else opened
        return _unclosed(lines, *opener, line)
    if "simple key" in context:
        return _missing_dash(lines, line) or BadSyntax("this line has no ':' and no '-'. Is one missing?", line, column)
    return _misplaced(problem, lines, line, column)


def _place(mark: Any, lines: list[str], start: int) -> tuple[int, int] | None:
    if mark is None:
        return None
    return (mark.line + start, mark.column) if mark.line + start < len(lines) else (len(lines) - 1, len(lines[-1]))


def bad_start(text: str, line: int) -> BadSyntax | None:
    """The mistake, if the line starts as no line of an asset does."""
    column = _indent(text)
    margin = text[:column]
    rest = text[column:]
    if "\t" in margin:
        return BadSyntax("a tab is used as indentation. YAML needs spaces", line, margin.index("\t"))
    if margin.strip(" "):
        message = "a non-breaking space is used as indentation. YAML needs plain spaces"
        return BadSyntax(message, line, 0, " " * column + rest, about_invisible=True)
    for pattern, message, repair in _BAD_STARTS:
        if found := re.match(pattern, rest):
            repaired = None if repair is None else margin + repair + rest[found.end() :]
            return BadSyntax(message.format(found[0].strip()), line, column, repaired)
    return None


def _runaway_quote(lines: list[str], first: int, line: int, column: int) -> BadSyntax | None:
    """A quote that is left open ends at the next one, lines later, and the parser stumbles there."""
    closer = re.fullmatch(r"""[^'"]*(['"]) *""", lines[line][: min(column, _LONGEST_LINE)])
    before = range(line - 1, max(first, line - _FURTHEST_BACK) - 1, -1)
    above = next((number for number in before if closer and closer[1] in lines[number]), None)
    if above is not None and (found := _OPEN_QUOTE.search(lines[above][:_LONGEST_LINE])):
        return BadSyntax("this quote is not closed on its line", above, found.start("quote"))
    return None


def _last_opener(lines: list[str], line: int, column: int) -> tuple[int, int]:
    """The innermost bracket that is open at a place, or else the place."""
    depth = 0
    for number in range(line, max(-1, line - _FURTHEST_BACK), -1):
        text = _masked(lines[number][: min(column, _LONGEST_LINE) if number == line else _LONGEST_LINE])
        for offset, char in reversed(list(enumerate(text.partition(" #")[0]))):
            depth += (char in "]}") - (char in "[{")
            if depth < 0:
                return number, offset
    return line, column


def _unclosed(lines: list[str], line: int, column: int, stopped: int) -> BadSyntax:
    bracket, closer = ("{", "}") if lines[line][column : column + 1] == "{" else ("[", "]")
    rest = _masked(lines[line][column : column + _LONGEST_LINE])
    if rest.count(bracket) <= rest.count(closer):
        return BadSyntax(
            f"a ',' is missing or doubled inside this '{bracket}', or a value in it needs quotes", line, column
        )
    message = f"this '{bracket}' is not closed with '{closer}', or a ',' is missing inside it"
    return BadSyntax(f"{message} (the parser stopped on line {stopped + 1})", line, column)


def _misplaced(problem: str, lines: list[str], line: int, column: int) -> BadSyntax:
    if lines[line][column : column + 1] in ("}", "]"):
        closer = lines[line][column]
        return BadSyntax(
            f"this '{closer}' closes nothing", line, column, lines[line][:column] + lines[line][column + 1 :]
        )
    if "'-' indicator" in problem or "<block end>" in problem or "expected key" in problem:
        if column > _indent(lines[line]):
            return BadSyntax("nothing can follow a value that has ended. Put the whole value in quotes", line, column)
        wrong = BadSyntax("wrong indentation: this line does not line up with those above it", line, column)
        return _missing_dash(lines, line) or wrong
    if "mapping values are not allowed" in problem:
        return _missing_colon(lines, line) or BadSyntax(
            "wrong indentation: this key is indented further than the one above it", line, _indent(lines[line])
        )
    if "sequence entries are not allowed" in problem:
        return BadSyntax("a list starts on the line below its key, or is written [a, b]", line, column)
    if "<document start>" in problem:
        return BadSyntax(
            "wrong indentation, or a '---' is missing: the asset above has ended before this", line, column
        )
    if "unexpected ':'" in problem:
        return BadSyntax("a space is missing after this ':'", line, column)
    if re.search("cannot start any token|alphabetic or numeric|node content|comment or line break", problem):
        return BadSyntax("a value that starts with this character must be in quotes", line, column)
    return BadSyntax(f"this is not valid YAML: {problem}", line, column)


def closed(text: str) -> str:
    """A line with the quote and the brackets that it leaves open closed at its end, in place of any comment."""
    bare = _masked(text[:_LONGEST_LINE]).partition(" #")[0]
    quote = _OPEN_QUOTE.search(bare)
    closers = []
    for char in bare[: quote.start("quote")] if quote else bare:
        if char in "[{":
            closers.append("]" if char == "[" else "}")
        elif char in "]}" and closers:
            closers.pop()
    ending = (quote["quote"][0] if quote else "") + "".join(reversed(closers))
    return text[: len(bare)] + ending if ending else text


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _filled(lines: list[str], numbers: range) -> Iterator[int]:
    """The lines that are neither blank nor a comment."""
    return (number for number in numbers if lines[number].lstrip()[:1] not in ("", "#"))


def _missing_dash(lines: list[str], line: int) -> BadSyntax | None:
    column = _indent(lines[line])
    above = (lines[number] for number in _filled(lines, range(line - 1, -1, -1)))
    sibling = next((text for text in above if _indent(text) <= column), "")
    if not sibling.startswith(" " * column + "- ") or lines[line][column:].startswith("-"):
        return None
    word = lines[line][column:].partition(":")[0][:40]
    if word in MODIFIER_WORDS:
        message = f"wrong indentation: '{word}' must line up with the keys of its list item, not with the '-'"
        return BadSyntax(message, line, column, f"  {lines[line]}")
    return BadSyntax(f"a '-' is missing before '{word}', or its indentation is wrong", line, column)


def _missing_colon(lines: list[str], line: int) -> BadSyntax | None:
    above = next(_filled(lines, range(line - 1, -1, -1)), None)
    if above is not None and ":\u00a0" in lines[above]:
        message = "a non-breaking space follows this ':'. YAML needs a plain one"
        repaired = lines[above].replace(":\u00a0", ": ")
        return BadSyntax(message, above, lines[above].index(":\u00a0"), repaired, about_invisible=True)
    if above is None or _KEY.search(text := lines[above][:_LONGEST_LINE].partition(" #")[0].rstrip()):
        return None
    if mistake := bad_start(lines[above], above):
        return mistake
    words = text.lstrip(" -")
    column = len(text) - len(words)
    if words.isidentifier():
        return BadSyntax(f"a ':' is missing after '{words}'", above, column, f"{text}:")
    if entry := re.fullmatch(r"(\w+)\s*[:=：\s]\s*(.+)", words):
        meant = f"{entry[1]}: {entry[2]}"
        return BadSyntax(
            f"a key needs a ':' and a space after it. Write {meant[:60]}", above, column, text[:column] + meant
        )
    return BadSyntax(f"'{words[:40]}' needs a ':' after it before it can have keys", above, column)


def _unquoted(text: str, line: int, column: int) -> BadSyntax | None:
    starts = [key.end() for key in _IN_BRACES.finditer(text) if key.end() <= column] if "{" in text else []
    if mistake := next(
        filter(None, (unquoted_in_braces(text, line, start) for start in starts[-_FURTHEST_BACK:])), None
    ):
        return mistake
    entry = _BLOCK_ENTRY.fullmatch(_masked(text).partition(" #")[0].rstrip())
    if entry is None or column < entry.start("value"):
        return None
    start, end = entry.span("value")
    value = text[start:end]
    if _KEY.match(value) and entry["key"] not in _PROSE:
        return BadSyntax(
            "one line cannot hold a key inside a key. Start a new line, use braces, or quote it", line, start
        )
    if (value[0] == "[" and value[-1] == "]") or value.startswith("- ") or _QUOTED.fullmatch(value):
        return None
    if value[0] not in "'\"[*&%@`|>":
        return _quote("YAML misreads a value that has a colon in it", text, line, start, end) if ":" in value else None
    return (
        _quote(f"YAML misreads a value that starts with {value[0]}", text, line, start, end)
        if _is_balanced(value)
        else None
    )


def cut_short(value: str, text: str, line: int, column: int) -> BadSyntax | None:
    """In braces a comma ends a value, even in the middle of a call, a number or a sentence."""
    end = column + len(value)
    rest = text[end : end + 80]
    if not rest.startswith(","):
        return None
    if value.count("(") > value.count(")") or (value.count("'") % 2 and not re.search(r"\w'\w", value)):
        return unquoted_in_braces(text, line, column)
    if _NEXT_KEY.match(rest):
        return None
    whole = re.search(r"(?<![\w.])-?\d+$", value[-40:])
    decimals = re.match(r",(\d+\w*)", rest)
    if whole and decimals:
        repaired = f"{text[:end]}.{text[end + 1 :]}"
        return BadSyntax(decimal_comma(whole[0], decimals[1]), line, end - len(whole[0]), repaired)
    if (loose := re.match(r",\s*([^\s,:=#'\"{}\[\]][^,:=#{}\[\]]*?)\s*[,}]", rest)) and value[-1:].isalpha():
        message = f"inside braces a comma ends a value, so '{loose[1]}' is a key without one"
        return BadSyntax(f'{message}. Give it a value, or put "{value[-40:]}, {loose[1]}" in quotes', line, end)
    return None


def unquoted_in_braces(text: str, line: int, start: int) -> BadSyntax | None:
    """The mistake, if the value at `start` has a comma, a colon or a bracket that YAML takes for its own."""
    end = _end_of_value(text, start)
    value = text[start:end].rstrip() if end else ""
    if not value or _QUOTED.fullmatch(value) or (value[0] == "[" and value[-1] == "]"):
        return None
    if (key := re.search(r"\s([\w.]+):\s", _masked(value))) and "?" not in value:
        at = start + key.start()
        return BadSyntax(f"a ',' is missing before '{key[1]}'", line, at + 1, f"{text[:at]},{text[at:]}")
    if re.fullmatch(r"\([-\d.,\s]+\)", value):
        meant = f"[{value[1:-1]}]"
        return BadSyntax(
            f"a list takes square brackets: {meant}", line, start, text[:start] + meant + text[start + len(value) :]
        )
    marks = (("[", "bracket"), ("]", "bracket"), (",", "comma"), (":", "colon"), ("?", "question mark"))
    name = "quote" if value[0] in "'\"" else next((name for mark, name in marks if mark in value), None)
    if name is None:
        return None
    return _quote(
        f"inside braces, YAML takes the {name} in this value for its own", text, line, start, start + len(value)
    )


def _quote(cause: str, text: str, line: int, start: int, end: int) -> BadSyntax:
    quoted = json.dumps(text[start:end], ensure_ascii=False)
    return BadSyntax(f"{cause}. Put it in quotes: {quoted}", line, start, text[:start] + quoted + text[end:])


def _masked(text: str) -> str:
    return _QUOTED.sub(lambda string: "x" * len(string[0]), text)


def _is_balanced(value: str) -> bool:
    bare = _masked(value)
    return all(bare.count(a) == bare.count(b) for a, b in ("()", "[]", "{}")) and bare[0] not in "'\""


def _end_of_value(text: str, start: int) -> int | None:
    depth = 0
    for offset, char in enumerate(_masked(text[start : start + _LONGEST_LINE])):
        if depth == 0 and char in ",}":
            return start + offset
        depth += (char in "([") - (char in ")]")
    return None
