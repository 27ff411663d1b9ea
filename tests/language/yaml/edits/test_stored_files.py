"""A file's text is changed at spans, and goes back to bytes in the form that it came in."""

from pathlib import Path

import pytest

from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.edits.stored import StoredFile
from treeai._language.yaml.source import SourceFile, Span

TEXT = "a: cafe\u0301  # 😀\r\nb: old\nc: [old]\rd: 1"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_only_the_spans_change(encoding, mark):
    data = (mark + TEXT).encode(encoding)
    file = StoredFile.of(Path("a.yaml"), data)
    assert file.encoded(file.text) == data
    source = SourceFile("a.yaml", file.text)
    spans = [source.span(item) for item in source.outline.documents[0].scalars() if item.text == "old"]
    write = file.changed_to(file.replaced((span, "newer") for span in spans))
    assert write.before == data
    assert write.after == (mark + TEXT.replace("old", "newer")).encode(encoding)


def test_a_new_line_ends_as_its_neighbour_does():
    file = StoredFile.of(Path("a.yaml"), b"a\r\nb\nc")
    assert file.replaced((Span("", at, at), "1\n") for at in (0, 3, 5)) == "1\r\na\r\n1\nb\n1\r\nc"


def test_a_span_given_twice_is_replaced_once_and_overlapping_ones_are_refused():
    file = StoredFile.of(Path("a.yaml"), b"abcd")
    assert file.replaced([(Span("", 0, 2), "x")] * 2) == "xcd"
    with pytest.raises(Refused, match="overlap"):
        file.replaced([(Span("", 0, 2), "x"), (Span("", 1, 3), "y")])


def test_a_missing_file_is_new_and_empty(tmp_path):
    assert StoredFile.read(tmp_path / "a.yaml").changed_to("é") == (tmp_path / "a.yaml", None, "é".encode())
