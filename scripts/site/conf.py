"""Sphinx's settings for the site. Its source is the whole repository, so a link that works there works on the site."""

import os
import posixpath
import re
import shutil
import zipfile
from pathlib import Path

from treeai import __version__

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = {"Guides": "docs/guides", "Concepts": "docs/concepts", "Reference": "docs/reference"}
LINK = re.compile(r"(?<=\]\()[\w./-]+(?=\))")

project = "treeai"
release = __version__
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**.md", "examples/*/README.md"]
extensions = ["myst_parser"]
myst_heading_anchors = 6  # as GitHub makes them
smartquotes = False
highlight_language = "text"
suppress_warnings = ["misc.highlighting_failure"]  # an example may show a mistake

html_theme = "furo"
html_title = f"treeai {release}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = [("search.js", {"defer": "defer"})]
html_copy_source = html_show_copyright = html_use_index = False
html_show_search_summary = False  # it fetches each page, which a browser refuses on the disk


def navigation(pages: set[str], readme: str) -> str:
    """The sidebar: a section for each folder. Pages come in the order in which the README links to them."""
    linked = re.findall(r"\]\(([\w./-]+)\.md\)", readme)
    place = {page: index for index, page in enumerate(linked)}  # the last link counts, which is in its table of pages
    sections: dict[str, list[str]] = {"Tutorial": [], **{title: [] for title in FOLDERS}, "More": []}
    for page in sorted(pages - {root_doc}, key=lambda page: (place.get(page, len(linked)), page)):
        folder = next((title for title, path in FOLDERS.items() if page.startswith(f"{path}/")), "More")
        sections["Tutorial" if page == "docs/tutorial" else folder].append(page)
    return "".join(
        "\n".join(["", "```{toctree}", ":hidden:", f":caption: {title}", "", *names, "```", ""])
        for title, names in sections.items()
        if names
    )


def target_of(link: str, start: Path, scratch: Path) -> str:
    """A site has no folders, so a link to one leads to its README, or else to a zip of it."""
    folder = (start / link).resolve()
    if not folder.is_dir():
        return link
    if (folder / "README.md").is_file():
        return posixpath.join(link, "README.md")
    archive = scratch / folder.relative_to(ROOT).with_suffix(".zip")
    archive.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w") as zipped:
        for file in sorted(folder.rglob("*")):
            if "__pycache__" not in file.parts:
                zipped.write(file, file.relative_to(folder.parent))
    return Path(os.path.relpath(archive, start)).as_posix()


def adapt(app, page, source):
    source[0] = LINK.sub(lambda link: target_of(link[0], (ROOT / page).parent, app.doctreedir), source[0])
    if page == root_doc:
        source[0] += navigation(app.env.found_docs, source[0])


def add_index(app, error):
    if not error:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")
        print(f"The site is at {(app.outdir / 'index.html').as_uri()}")


def setup(app):
    app.connect("source-read", adapt)
    app.connect("build-finished", add_index)
