"""Reading annotations in the same way on every version of Python, and resolving only those that are needed."""

from __future__ import annotations

import inspect
import re
import sys
import typing
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, get_args, get_origin

# From 3.14 on, asking for one annotation evaluates them all. In this format, a name that is missing does not raise.
if sys.version_info >= (3, 14):
    from annotationlib import Format, get_annotations

    def signature_of(code: Callable[..., Any]) -> inspect.Signature:
        return inspect.signature(code, annotation_format=Format.FORWARDREF)

    def annotations_of(cls: type) -> dict[str, Any]:
        return get_annotations(cls, format=Format.FORWARDREF)

else:
    signature_of = inspect.signature
    annotations_of = inspect.get_annotations

_TYPE_STATEMENT: Any = getattr(typing, "TypeAliasType", ())
_CLASS_VARIABLE = re.compile(r"(\w+\.)?ClassVar\b")


def resolved(hint: Any, names: Mapping[str, Any], owner: Any) -> Any:
    """One hint of `owner`, with its forward references looked up in `names`. Raises `TypeError`."""
    holder = type("Holder", (), {"__annotations__": {"hint": hint}})
    try:
        return typing.get_type_hints(holder, dict(names), {}, include_extras=True)["hint"]
    except (NameError, AttributeError, SyntaxError) as error:
        raise TypeError(f"{owner.__name__}: cannot read the type hint '{_as_written(hint)}': {error}") from error


def unaliased(hint: Any) -> Any:
    """What a hint stands for, if a `type` statement made it. Raises `TypeError`."""
    alias = get_origin(hint) or hint
    if not isinstance(alias, _TYPE_STATEMENT):
        return hint
    try:
        value = alias.__value__
    except NameError as error:
        raise TypeError(f"cannot read the type '{alias}': {error}") from error
    return unaliased(value[get_args(hint)] if get_args(hint) else value)


def is_class_variable(hint: Any) -> bool:
    """Whether a hint is a `ClassVar`, which shows without resolving it."""
    return ClassVar in (hint, get_origin(hint)) or bool(_CLASS_VARIABLE.match(_as_written(hint)))


def _as_written(hint: Any) -> str:
    return str(getattr(hint, "__forward_arg__", hint))
