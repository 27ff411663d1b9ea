"""A page's request, `{id, method, params}`, and its answer, `{id, result}` or `{id, error}`."""

from __future__ import annotations

import inspect
import json
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from treeai._core.diagnostics import Error, describe
from treeai._core.runtime import logger
from treeai._language.schema.recorded_values import JSON

Handler = Callable[..., Any]  # its type hints say what its parameters may be


def answer(message: str | bytes, handlers: Mapping[str, Handler]) -> str:
    """The answer to anything that a page may send. It never raises."""
    id = None
    try:
        request = _read(message)
        id = request["id"]
        handler = handlers.get(request["method"])
        if handler is None:
            raise Error(f"there is no method {request['method'][:80]!r}")
        return JSON.encode({"id": id, "result": handler(**_checked(handler, request["params"]))})
    except Error as error:
        return JSON.encode({"id": id, "error": str(error)})
    except Exception as error:
        logger.error("the studio failed to answer a request", exc_info=error)
        return JSON.encode({"id": id, "error": f"the studio failed: {describe(error)}"})


def _read(message: str | bytes) -> dict[str, Any]:
    try:
        request = {"params": {}, **json.loads(message, parse_constant=_refuse_constant)}
    except (ValueError, TypeError, RecursionError):
        raise Error("a request is a JSON object") from None
    if [type(request.get(key)) for key in ("id", "method", "params")] != [int, str, dict]:
        raise Error("a request has a whole number as its id, a method's name, and an object of params")
    return request


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


def _checked(handler: Handler, params: dict[str, Any]) -> dict[str, Any]:
    try:
        inspect.signature(handler).bind(**params)
    except TypeError as error:
        raise Error(f"these params do not fit: {error}") from None
    hints = typing.get_type_hints(handler)
    for name, value in params.items():
        if not _fits(value, hints.get(name, Any)):
            raise Error(f"the param '{name}' cannot be {JSON.encode(value)[:60]}")
    return params


def _fits(value: Any, hint: Any) -> bool:
    origin = typing.get_origin(hint) or hint
    parts = typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return any(_fits(value, part) for part in parts)
    if origin is typing.Literal:
        return value in parts
    if origin is list and type(value) is list and parts:
        return all(_fits(item, parts[0]) for item in value)
    return hint is Any or type(value) is origin or (origin is float and type(value) is int)
