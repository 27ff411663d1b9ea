"""An import from start to end: read, convert, check, and only then write."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from treeai._assets.assets import Sources
from treeai._assets.loading.loader import load_sources
from treeai._assets.registry import Registry, catalog_of
from treeai._core.diagnostics import AssetError
from treeai._language.yaml.files import shown
from treeai._tools.importer.conversion import convert, standard_nodes
from treeai._tools.importer.destination import PLACEHOLDER, Destination, origin
from treeai._tools.importer.dialects import Dialect
from treeai._tools.importer.key_analysis import KeyAnalysis
from treeai._tools.importer.library import Library, XmlTree
from treeai._tools.importer.naming import Naming
from treeai._tools.importer.node_context import Converted
from treeai._tools.importer.signatures import Signature, Signatures
from treeai._tools.importer.topics import TopicWarning, by_topic
from treeai._tools.importer.versions import Version
from treeai._tools.importer.yaml_text import Remarked, document, literal


@dataclass(frozen=True)
class Imported:
    """The names of the assets, the files that were written, and where the meaning differs."""

    trees: list[str]
    tasks: list[str]
    files: list[Path]
    warnings: list[TopicWarning]
    placeholders: list[str]
    read_as_py_trees: list[Path]


def import_xml(
    paths: Sequence[Path],
    folder: Path,
    force: bool = False,
    version: Version | None = None,
    dialect: Dialect | None = None,
) -> Imported:
    """Convert XML files into assets in `folder`. Raises `AssetError`, and then has written nothing."""
    library = Library(paths, version, dialect)
    destination = Destination(folder, (document.path for document in library.documents.values()))
    standard = set.intersection(*(standard_nodes(source.version) for source in library.documents.values()))
    signatures = Signatures(library.models, standard, catalog_of(destination.registry).extensions["node"])
    analysis = KeyAnalysis()
    naming = Naming(destination)
    all_trees = [*library.as_written, *library.missing.values()]
    naming.name_trees(all_trees)
    convert(library, signatures, analysis)  # a first pass, since a key's or a task's last use can bear on its first
    analysis.solve()
    convert(library, signatures, analysis)  # a script can now outgrow an expression, and need a task
    naming.name_tasks(signatures.by_id.values())
    trees = convert(library, signatures, analysis)
    assets: dict[XmlTree | Signature, Remarked] = {tree: _tree(tree, trees[tree]) for tree in all_trees}
    assets |= {signature: _task(signature) for signature in signatures.by_id.values()}
    texts = {asset: document(content.value, content.remarks) for asset, content in assets.items()}
    _check(texts)
    files = destination.write({file: texts[asset] for asset, file in naming.files.items()}, force)
    # The warnings of a model's node that no tree uses stay in its file, unless there are only models.
    reported = [
        content for asset, content in assets.items() if isinstance(asset, XmlTree) or asset.is_used or not trees
    ]
    file_remarks = [
        *signatures.remarks,
        *(remark for source in library.documents.values() for remark in source.remarks),
    ]
    return Imported(
        [tree.name for tree in library.as_written],
        [signature.name for signature in signatures.by_id.values()],
        files,
        by_topic(_warnings([*reported, Remarked(None, file_remarks)])),
        [tree.name for tree in library.missing.values()],
        [document.path for document in library.documents.values() if document.is_py_trees],
    )


def _tree(tree: XmlTree, converted: Converted) -> Remarked:
    description = tree.element.attributes.get("_description")
    data = {"behavior_tree": tree.name, **({"description": literal(description)} if description else {})}
    data |= {**converted.keys.data(), "root": converted.root.data()}
    about_file = [PLACEHOLDER] if tree.is_missing else tree.document.remarks
    return Remarked(data, [origin(tree.element.at), *about_file, *tree.remarks])


def _task(signature: Signature) -> Remarked:
    return Remarked(signature.data(), [origin(signature.element.at), *signature.remarks])


def _warnings(waiting: list[Any]) -> Iterator[TopicWarning]:
    for part in waiting:
        if isinstance(part, Remarked):
            yield from (remark for remark in part.remarks if isinstance(remark, TopicWarning))
            waiting.append(part.value)
        elif isinstance(part, dict | list):
            waiting.extend(part.values() if isinstance(part, dict) else part)


def _check(texts: dict[XmlTree | Signature, str]) -> None:
    """Load the new assets, and report an error, such as a passed limit, at the XML that it came from."""
    with TemporaryDirectory() as folder:
        origins = {}
        for number, (asset, text) in enumerate(texts.items()):
            path = Path(folder, f"{number}.yaml")
            path.write_bytes(text.encode())
            origins[shown(path)] = asset
        try:
            load_sources(Sources(tuple(map(Path, origins)), Registry()))
        except AssetError as error:
            errors = ((d, origins[d.location.file]) for d in error.diagnostics if d.severity == "error" and d.location)
            raise AssetError(
                replace(
                    d, message=f"cannot import '{asset.id}': {d.message}", location=asset.element.at, source_line=""
                )
                for d, asset in errors
            ) from None
