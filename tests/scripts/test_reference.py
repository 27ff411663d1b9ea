"""The generated pages of docs/reference."""

import pytest

import treeai
from scripts import reference
from scripts.reference.markdown import prose, table
from treeai._assets.registry import catalog_of


@pytest.fixture(scope="module")
def pages():
    return reference.pages()


def test_the_pages_are_up_to_date(pages):
    stored = {file: file.read_text(encoding="utf-8") for file in reference.FOLDER.glob("*.md")}
    generated = {file: text for file, text in stored.items() if text.startswith(reference.NOTICE)}
    stale = sorted(file.name for file in {*pages, *generated} if pages.get(file) != generated.get(file))
    assert stale == [], "run `python dev.py reference`"


def test_all_that_is_registered_has_a_heading(pages):
    registry = treeai.Registry()
    registry.add_plugin("treeai.sandbox")
    names = [name for known in catalog_of(registry).extensions.values() for name in known]
    text = "".join(pages.values())
    assert [name for name in names if f"\n### `{name}`\n" not in text] == []


def test_text_stays_text():
    assert prose("a <b>\n  `c<*>` *d") == r"a \<b> `c<*>` \*d"
    assert table(["A", "Empty"], [["`x | y`", ""]]) == "| A |\n|---|\n| `x \\| y` |"
