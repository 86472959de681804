"""`netc lsp`: the language server, a thin layer of protocol over `editing.py`."""

import asyncio
import os
import re
import sys
import threading
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from netc.base.diagnostics import CompileError, Diagnostic, Span
from netc.base.errors import NetcError
from netc.base.files import digest
from netc.base.version import VERSION
from netc.tools.editing import Workspace, word_at
from netc.tools.formatting import format_text

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_PAUSE = 0.01  # seconds to wait for more typing
_LINE_END = re.compile(r"\r\n|\r|\n")
_BYTE_ORDER_MARK = "\ufeff"

# Whole texts, because pygls also ends a line at a form feed or U+2028, and would then misplace an edit.
server = LanguageServer("netc", VERSION, text_document_sync_kind=types.TextDocumentSyncKind.Full)
_open: dict[Path, str] = {}
_workspace = Workspace(_open)
_shut_down = threading.Event()


def _path(uri: str) -> Path:
    """A document's file. One that has none, such as a new tab, gets a name of its own."""
    return Path(to_fs_path(uri) or f"untitled-{digest(uri)}.net").absolute()


def _open_uris() -> list[str]:
    """As the client spelled them. pygls's keys will not do, since they are decoded."""
    return [document.uri for document in server.workspace.text_documents.values()]


def _client_lines(uri: str) -> list[str]:
    return _LINE_END.split(server.workspace.get_text_document(uri).source)


def _word(params: types.HoverParams | types.DefinitionParams) -> str:
    lines = _client_lines(params.text_document.uri)
    if params.position.line >= len(lines):
        return ""
    place = server.workspace.position_codec.position_from_client_units(lines, params.position)
    return word_at(lines[place.line], place.character)


def _range(span: Span, uri: str) -> types.Range:
    """A span of the document at `uri`, in the units that the client counts in: as a rule, UTF-16."""
    line = span.file.text.split("\n", span.line)[span.line - 1]
    first = span.column - 1
    if span.line == 1 and uri in _open_uris() and _client_lines(uri)[0].startswith(_BYTE_ORDER_MARK):
        line = _BYTE_ORDER_MARK + line
        first += 1
    units = server.workspace.position_codec.client_num_units
    start = types.Position(span.line - 1, units(line[:first]))
    end = types.Position(span.line - 1, units(line[: first + span.length]))
    return types.Range(start, end)


def _converted(diagnostic: Diagnostic, uri: str) -> types.Diagnostic:
    """One that lies in an imported file is shown at the top, with its place."""
    message = "\n".join(filter(None, [diagnostic.title, diagnostic.hint]))
    if _workspace.is_in(diagnostic, _path(uri)):
        place = _range(diagnostic.span, uri)
    else:
        width = server.workspace.position_codec.client_num_units(_client_lines(uri)[0])
        place = types.Range(types.Position(0, 0), types.Position(0, width))
        message = f"{diagnostic.span}: {message}"
    return types.Diagnostic(place, message, _SEVERITIES[diagnostic.level], source="netc")


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
async def check(params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    changed = params.text_document.uri
    if changed not in _open_uris():  # it was closed before this task began
        return
    text = "\n".join(_client_lines(changed)).removeprefix(_BYTE_ORDER_MARK)
    _open[_path(changed)] = text
    await asyncio.sleep(_PAUSE)
    if _open.get(_path(changed)) is not text:
        return
    # The other open files may import this one.
    for uri in sorted(_open_uris(), key=lambda uri: uri != changed):
        if _path(uri) in _open:  # it may have been closed meanwhile
            with suppress(NetcError):
                found = [_converted(diagnostic, uri) for diagnostic in _workspace.diagnostics(_path(uri))]
                server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found))
        await asyncio.sleep(0)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def close(params: types.DidCloseTextDocumentParams) -> None:
    _open.pop(_path(params.text_document.uri), None)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


@server.feature(types.TEXT_DOCUMENT_COMPLETION)
def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    return [
        types.CompletionItem(word, detail=kind)
        for word, kind in _workspace.completions(_path(params.text_document.uri)).items()
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    text = _workspace.hover(_path(params.text_document.uri), _word(params))
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text)) if text else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> types.Location | None:
    found = _workspace.definition(_path(params.text_document.uri), _word(params))
    if found is None:
        return None
    path, span = found
    uri = next((uri for uri in _open_uris() if _path(uri) == path), path.absolute().as_uri())
    return types.Location(uri, _range(span, uri))


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    text = _open.get(_path(params.text_document.uri))
    if text is None:
        return None
    try:
        formatted = format_text(text)
    except CompileError:
        return None
    return [
        types.TextEdit(types.Range(types.Position(0, 0), types.Position(text.count("\n") + 1, 0)), formatted)
    ]


@server.feature(types.SHUTDOWN)
def shutdown(params: None) -> None:
    _shut_down.set()


def serve() -> None:
    format_text("run {}")  # builds the parser, so that the first file need not wait for it
    # pygls closes its output as it exits, so it gets a copy, and ours can still be flushed.
    with open(os.dup(sys.stdout.fileno()), "wb") as output:
        server.start_io(stdout=output)
    if not _shut_down.is_set():
        sys.exit(1)  # as the protocol asks; pygls swallows its own status
