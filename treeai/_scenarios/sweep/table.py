"""A sweep's rows as CSV. The file is always the start of the finished one, which is how a sweep resumes."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from treeai._core.diagnostics import AssetError, Location, asset_error
from treeai._language.yaml.files import shown
from treeai._scenarios.metrics import Metric
from treeai._scenarios.sweep.design import Design, Row, Run

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_LONGEST_ERROR = 2000


def as_text(cell: str) -> str:
    """A cell's text on one line, and behind an apostrophe if a spreadsheet would take it for a formula."""
    cell = " ".join("".join(char if char.isprintable() else " " for char in cell).split())
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(cell) else cell


class Table:
    def __init__(self, path: Path, design: Design, metrics: Sequence[str]) -> None:
        self._path = path
        self._design = design
        self._metrics = metrics
        self._header = _line(["seed", *map(as_text, [*design.varied, *metrics]), "error", "fingerprint"])
        self._kept = 0  # bytes

    def finished(self, runs: Iterator[Run]) -> Iterator[Row]:
        """The rows that the file has, each taking its run from `runs`. Raises `AssetError` for any other file."""
        if not self._path.is_file():
            return
        with self._path.open("rb") as stream:
            header = stream.readline()
            if header and header.rstrip() != self._header.rstrip():
                raise self._refusal("this file has other columns than this sweep")
            if not header.endswith(b"\n"):
                return
            self._kept = len(header)
            for number, line in enumerate(stream, 2):
                # A last line without its end was cut off as it was written.
                if not line.endswith(b"\n") or (run := next(runs, None)) is None:
                    return
                yield self._read(line, run, number)
                self._kept += len(line)

    def confirm(self, kept: Iterable[Row], replayed: Iterator[Row]) -> None:
        """Refuse the file unless its rows come out the same again. The fingerprint cannot see a game's data files."""
        for row in kept:
            if next(replayed).metrics != row.metrics:
                cause = "The game's data or a library has changed, or the game does not repeat its runs"
                raise self._refusal(f"seed {row.run.seed} now gives another result", cause=f"{cause}. ")

    def _read(self, line: bytes, run: Run, number: int) -> Row:
        if not line.rstrip().endswith(self._design.fingerprint.encode()):
            raise self._refusal("this row is from other settings, assets or plugins", number)
        try:
            *cells, error, _ = next(csv.reader([line.decode()]))
            values = [_metric(cell) for cell in cells[1 + len(self._design.varied) :]]
            row = Row(run, {} if error else dict(zip(self._metrics, values, strict=True)), error)
            if self._format(row).rstrip() == line.rstrip():
                return row
        except (ValueError, csv.Error):
            pass
        raise self._refusal(f"this is not the row for seed {run.seed} as a sweep writes it", number)

    def _refusal(self, why: str, line: int = 0, cause: str = "") -> AssetError:
        advice = f"{cause}Give another file, or replace this one with --overwrite"
        return asset_error(f"{why}, so the sweep cannot resume. {advice}", Location(shown(self._path), line))

    @contextmanager
    def appending(self) -> Iterator[Callable[[Row], None]]:
        """A function that writes a row, after the rows that `finished` gave and in place of anything else."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as stream:

            def append(row: Row) -> None:
                stream.write(self._format(row))
                stream.flush()

            if self._path.is_file():
                stream.truncate(self._kept)
            if not self._kept:
                stream.write(self._header)
            yield append

    def _format(self, row: Row) -> bytes:
        setting = map(as_text, self._design.settings[row.run.setting].values())
        values = ("" if (value := row.metrics.get(name)) is None else json.dumps(value) for name in self._metrics)
        error = as_text(row.error)[:_LONGEST_ERROR].rstrip()
        return _line([str(row.run.seed), *setting, *values, error, self._design.fingerprint])


def _line(cells: list[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue().encode()


def _metric(cell: str) -> Metric:
    value = json.loads(cell or "null")
    if not isinstance(value, int | float | None):
        raise ValueError(cell)
    return value
