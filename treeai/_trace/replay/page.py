"""The replay page: a recording, the styles and the script in one HTML file."""

from __future__ import annotations

import base64
import json
import zlib
from importlib.resources import files
from os import PathLike
from pathlib import Path
from string import Template
from typing import Any

from treeai._core.collector import collector_paused
from treeai._core.diagnostics import Location, asset_error
from treeai._trace.replay.chunks import Chunker
from treeai._trace.replay.recording import RecordingReader

_WEB = files(__package__) / "web"
_LEVEL = 5  # of compression. The next takes a third longer for 4% less


def write_page(recording_path: str | PathLike[str], html_path: str | PathLike[str]) -> bool:
    """Write the page, and say whether the recording was complete. An unreadable one raises `AssetError` first."""
    reader = RecordingReader(recording_path)
    page = Path(html_path)
    if page.exists() and page.samefile(reader.path):
        raise asset_error("the page would replace its own recording. Give it another name", Location(str(page)))
    with reader.reporting_damage(), collector_paused():  # frames have no cycles
        chunker = Chunker(reader.header)
        summaries = []
        chunks = []
        for part in chunker.parts(reader.frames()):
            summaries.append(part.summary)
            chunks.append(_block("chunk", part.chunk))
        about = chunker.about() | {"title": reader.header["title"] or reader.path.stem, "complete": reader.complete}
        data = "\n".join([_block("index", {"about": about, "summaries": summaries}), *chunks])
    styles = f"<style>\n{''.join(_sources('.css').values())}</style>"
    html = Template(_sources(".html")["page.html"]).substitute(styles=styles, scripts=_scripts(), data=data)
    page.write_bytes(html.encode("utf-8"))
    return reader.complete


def _block(kind: str, data: Any) -> str:
    """A script element with data in base64, where no HTML parser can take a user's text for markup."""
    packed = zlib.compress(
        json.dumps(data, separators=(",", ":"), allow_nan=False, check_circular=False).encode("ascii"), _LEVEL
    )
    return f'<script type="application/octet-stream" class="{kind}">{_base64(packed)}</script>'


def _scripts() -> str:
    """The page's scripts, with an import map in place of a bundler. Relative imports do not work in one."""
    modules = {name: text.replace('from "./', 'from "replay/') for name, text in _sources(".js").items()}
    urls = {f"replay/{name}": f"data:text/javascript;base64,{_base64(text.encode())}" for name, text in modules.items()}
    import_map = f'<script type="importmap">{json.dumps({"imports": urls})}</script>'
    return f'{import_map}\n<script type="module">import "replay/main.js";</script>'


def _sources(suffix: str) -> dict[str, str]:
    found = sorted((file for file in _WEB.iterdir() if file.name.endswith(suffix)), key=lambda file: file.name)
    return {file.name: file.read_text(encoding="utf-8") for file in found}


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode("ascii")
