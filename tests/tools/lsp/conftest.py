import asyncio
import sys
import textwrap

import pytest_asyncio
import pytest_lsp
from lsprotocol import types

PATIENCE = 60  # seconds. Only a failure waits so long


class Editor:
    """A client with one folder. A text may have a ‸, which is the cursor of the requests that follow."""

    def __init__(self, client, folder):
        self.client = client
        self.folder = folder
        self.texts = {}
        self.cursor = None
        self.version = 0

    def uri(self, name):
        return (self.folder / name).as_uri()

    def save(self, name, text, encoding="utf-8"):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(textwrap.dedent(text).encode(encoding))

    def type(self, name, marked):
        """Open a file with that text, or change it to that, and leave the disk as it is."""
        text = marked.replace("‸", "")
        self.version += 1
        if name in self.texts:
            document = types.VersionedTextDocumentIdentifier(self.version, self.uri(name))
            changes = [types.TextDocumentContentChangeWholeDocument(text)]
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
        else:
            item = types.TextDocumentItem(self.uri(name), "yaml", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        lines = marked.partition("‸")[0].split("\n")
        position = types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)
        self.cursor = {"text_document": types.TextDocumentIdentifier(self.uri(name)), "position": position}
        self.client.diagnostics.pop(self.uri(name), None)

    def close(self, name):
        del self.texts[name]
        document = types.TextDocumentIdentifier(self.uri(name))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    async def diagnostics(self, name, *words):
        """Wait until a file has one diagnostic for each of the words, and no other."""
        for _ in range(PATIENCE * 100):
            found = self.client.diagnostics.get(self.uri(name))
            if found is not None and len(found) == len(words) and all(map(_says, found, words)):
                return found
            await asyncio.sleep(0.01)
        raise AssertionError(f"{name} should have {words}, but the diagnostics are {self.client.diagnostics}")

    async def completions(self):
        found = await self.client.text_document_completion_async(types.CompletionParams(**self.cursor))
        return {item.label: item for item in found.items} if found else {}

    async def hover(self):
        return await self.client.text_document_hover_async(types.HoverParams(**self.cursor))

    async def definitions(self):
        return await self.client.text_document_definition_async(types.DefinitionParams(**self.cursor))

    async def references(self, with_declaration=True):
        params = types.ReferenceParams(types.ReferenceContext(with_declaration), **self.cursor)
        return await self.client.text_document_references_async(params)

    async def rename(self, name):
        return await self.client.text_document_rename_async(types.RenameParams(new_name=name, **self.cursor))

    def name_of(self, uri):
        return uri.removeprefix(self.folder.as_uri() + "/")

    def units(self, name):
        """A file as the editor shows it, in UTF-16."""
        text = self.texts.get(name) or (self.folder / name).read_bytes().decode("utf-8-sig")
        return text.encode("utf-16-le")

    def bounds(self, name, where):
        lines = [f"{line}\n".encode("utf-16-le") for line in self.units(name).decode("utf-16-le").split("\n")]
        return [sum(map(len, lines[: end.line])) + 2 * end.character for end in (where.start, where.end)]

    def text_in(self, name, where):
        start, end = self.bounds(name, where)
        return self.units(name)[start:end].decode("utf-16-le")

    def shown(self, locations):
        """Each location's file, line and text."""
        names = [self.name_of(one.uri) for one in locations]
        return [(n, one.range.start.line, self.text_in(n, one.range)) for n, one in zip(names, locations, strict=True)]

    def applied(self, edit):
        """The texts that an edit would give the files that exist."""
        texts = {}
        steps = edit.document_changes or ()
        created = {step.uri for step in steps if isinstance(step, types.CreateFile)}
        edits = edit.changes or {one.text_document.uri: one.edits for one in steps if hasattr(one, "edits")}
        self.created = {self.name_of(uri): edits.pop(uri)[0].new_text for uri in created}
        for uri, changes in edits.items():
            name = self.name_of(uri)
            units = self.units(name)
            for change in sorted(changes, key=lambda change: change.range.start, reverse=True):
                start, end = self.bounds(name, change.range)
                units = units[:start] + change.new_text.encode("utf-16-le") + units[end:]
            texts[name] = units.decode("utf-16-le")
        return texts


def _says(diagnostic, words):
    return words in diagnostic.message


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def client(tmp_path_factory):
    """One server for a module's tests, since it takes a while to start. Each test has a project of its own."""
    client = await pytest_lsp.ClientServerConfig([sys.executable, "-m", "treeai", "lsp"]).start()
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await client.initialize_session(
        types.InitializeParams(capabilities, root_uri=tmp_path_factory.mktemp("empty").as_uri())
    )
    yield client
    await client.shutdown_session()
    await client.stop()


@pytest_asyncio.fixture(loop_scope="module")
async def editor(client, tmp_path):
    editor = Editor(client, tmp_path.resolve() / "my gäme")
    editor.save("treeai.yaml", "assets: [ai]\n")
    (editor.folder / "ai").mkdir()
    client.messages.clear()
    yield editor
    for name in list(editor.texts):
        editor.close(name)
