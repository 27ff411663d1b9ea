"""Each public name has a docstring, and the examples in them are true."""

import ast
import doctest
import inspect
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import pytest

import treeai
import treeai.sandbox

MODULES = (treeai, treeai.trace, treeai.sandbox)
PUBLIC = {f"{module.__name__}.{name}": getattr(module, name) for module in MODULES for name in module.__all__}
ALIASES = {name: value for name, value in PUBLIC.items() if hasattr(value, "__metadata__")}


def members(name, cls):
    """The methods and properties that treeai gives a class, inherited ones included."""
    for key, member in inspect.getmembers_static(cls):
        owner = next((base for base in cls.__mro__ if key in vars(base)), type)
        is_code = inspect.isroutine(member) or isinstance(member, property | cached_property)
        if is_code and not key.startswith("_") and owner.__module__.startswith("treeai"):
            yield f"{name}.{key}", getattr(cls, key, member)


def docstrings():
    yield from ((module.__name__, module.__doc__) for module in MODULES)
    for name, value in PUBLIC.items():
        if name not in ALIASES:
            # A class may not borrow its base's, nor keep the signature that a dataclass is given for one.
            yield name, None if (value.__doc__ or "").startswith(f"{value.__name__}(") else value.__doc__
        if inspect.isclass(value):
            yield from ((key, inspect.getdoc(member)) for key, member in members(name, value))


DOCSTRINGS = dict(docstrings())


def test_every_public_name_and_member_has_a_docstring():
    assert {"treeai.World.tick", "treeai.Task.enter", "treeai.Position.x"} <= DOCSTRINGS.keys()
    assert [name for name, text in DOCSTRINGS.items() if not text] == []


@pytest.mark.parametrize("name", ALIASES)
def test_a_type_alias_is_followed_by_the_text_that_editors_show(name):
    source = Path(inspect.getfile(type(ALIASES[name].__metadata__[0]))).read_text(encoding="utf-8")
    start = f"{name.rpartition('.')[2]} = "
    [after] = [after for line, after in pairwise(ast.parse(source).body) if ast.unparse(line).startswith(start)]
    assert isinstance(after, ast.Expr) and isinstance(after.value.value, str)


@pytest.mark.parametrize("name", [name for name, text in DOCSTRINGS.items() if ">>>" in (text or "")])
def test_an_example_is_true(name):
    text = f"{treeai.__doc__}\n{inspect.cleandoc(DOCSTRINGS[name])}"
    assert (
        doctest.DocTestRunner(verbose=False).run(doctest.DocTestParser().get_doctest(text, {}, name, None, 0)).failed
        == 0
    )
