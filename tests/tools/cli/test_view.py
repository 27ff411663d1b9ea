import shutil
from pathlib import Path

import pytest

FORMAT_1 = Path(__file__).parents[2] / "trace" / "replay" / "format-1.rec"


@pytest.fixture
def recording(tmp_path):
    return Path(shutil.copy(FORMAT_1, tmp_path / "run.rec"))


def test_the_page_goes_where_it_is_told_or_beside_the_recording(treeai_cli, recording, tmp_path):
    assert treeai_cli("view", recording).exit_code == 0
    assert treeai_cli("view", recording, "-o", tmp_path / "new/other.html").exit_code == 0
    assert (tmp_path / "run.html").read_bytes() == (tmp_path / "new/other.html").read_bytes()


def test_a_recording_that_was_cut_short_gets_a_page_and_a_warning(treeai_cli, recording):
    recording.write_bytes(recording.read_bytes()[:-200])
    result = treeai_cli("view", recording)
    assert result.exit_code == 0 and "cut short" in result.stderr
    assert recording.with_suffix(".html").exists()


def test_the_page_never_replaces_its_recording(treeai_cli, recording):
    result = treeai_cli("view", recording, "-o", recording)
    assert result.exit_code == 2 and "its own recording" in result.stderr
    assert recording.read_bytes() == FORMAT_1.read_bytes()


def test_the_page_never_replaces_an_asset(treeai_cli, recording, write):
    asset = write("unit: scout", "scout.YML")
    assert (treeai_cli("view", recording, "-o", asset).exit_code, asset.read_text()) == (2, "unit: scout")


def test_another_kind_of_file_is_refused(treeai_cli, write):
    result = treeai_cli("view", write("scenario: x"))
    assert result.exit_code == 2 and "not a treeai recording" in result.stderr
