"""Turning a programmer's function, class, generator or py_trees behaviour into a node."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from treeai._behavior.nodes.traits import NodeTraits
from treeai._behavior.running.generators import GeneratorTask
from treeai._core.runtime import BaseControl, BaseTask
from treeai._language.schema.annotations import signature_of
from treeai._language.schema.catalog import Extension
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.fields import Fields
from treeai._language.schema.hints import class_fields, function_fields, summary


def node_extension(code: Any, name: str, codecs: Codecs, instant: bool = False) -> Extension:
    traits = NodeTraits.of(code)
    extension = Extension("node", name, code, summary(code.__doc__), shorthand=traits.shorthand, traits=traits)
    if _is_from_py_trees(code):
        from treeai._behavior.hosting.task import adopt

        extension = adopt(extension, instant, codecs)
    elif isinstance(code, type) and issubclass(code, BaseTask):
        is_control = issubclass(code, BaseControl)
        parameters = class_fields(code, ignore=("children",) if is_control else (), codecs=codecs)
        if clash := parameters.by_key.keys() & {"enter", "tick", "exit", "remembers"}:
            raise TypeError(f"{name} cannot have a parameter named '{min(clash)}'")
        if code.tick is BaseTask.tick and hasattr(code, "update"):
            raise TypeError(f"{name} defines update() but no tick(). A task's methods are enter, tick and exit")
        for method in (inspect.unwrap(getattr(code, step)) for step in ("enter", "tick", "exit")):
            if inspect.isgeneratorfunction(method) or inspect.iscoroutinefunction(method):
                raise TypeError(f"{name}.{method.__name__}() cannot yield or await. Write the task as a generator")
        extension = replace(
            extension, parameters=parameters, has_children=is_control and not traits.calls, instant=instant
        )
    elif isinstance(code, type) or not callable(code) or inspect.iscoroutinefunction(inspect.unwrap(code)):
        raise TypeError(f"{name} must be a function, a generator, a treeai.Task or a py_trees behaviour class")
    elif inspect.isgeneratorfunction(code) or inspect.isgeneratorfunction(inspect.unwrap(code)):
        task = type(name, (GeneratorTask,), {"code": staticmethod(code)})
        extension = replace(
            extension, code=task, parameters=_parameters_after_context(code, name, codecs), instant=instant
        )
    else:
        returns_nothing = signature_of(code).return_annotation in (None, "None")
        extension = replace(
            extension,
            parameters=_parameters_after_context(code, name, codecs),
            instant=True,
            returns_nothing=returns_nothing,
        )
    return extension


def _is_from_py_trees(code: Any) -> bool:
    """Whether some code is a behaviour's class, or a function that builds a subtree."""
    if not sys.modules.get("py_trees"):  # whoever has a behaviour has imported it
        return False
    from py_trees.behaviour import Behaviour

    from treeai._behavior.hosting.builders import builds_subtree

    return issubclass(code, Behaviour) if isinstance(code, type) else builds_subtree(code)


def _parameters_after_context(function: Callable[..., Any], name: str, codecs: Codecs) -> Fields:
    for first in list(signature_of(function).parameters.values())[:1]:
        hint = getattr(first.annotation, "__name__", first.annotation)
        if hint in ("int", "float", "str", "bool") or first.default not in (first.empty, None):
            raise TypeError(f"the first parameter of {name} is given the context. Put `ctx` before '{first.name}'")
    return function_fields(function, 1, codecs=codecs)
