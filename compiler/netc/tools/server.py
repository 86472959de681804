"""`netc lsp`: the language server, a thin layer of protocol over `editing.py`."""

import asyncio
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from netc.base.diagnostics import CompileError, Diagnostic
from netc.base.errors import NetcError
from netc.base.version import VERSION
from netc.tools.editing import Workspace, word_at
from netc.tools.formatting import format_text

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_PAUSE = 0.01  # seconds to wait for more typing

server = LanguageServer("netc", VERSION)
_open: dict[Path, str] = {}
_workspace = Workspace(_open)


def _path(uri: str) -> Path:
    return Path(to_fs_path(uri) or "untitled.net").absolute()


def _word(params: types.HoverParams | types.DefinitionParams) -> str:
    document = server.workspace.get_text_document(params.text_document.uri)
    place = document.position_from_client_units(params.position)
    return word_at(document.lines[place.line], place.character) if place.line < len(document.lines) else ""


def _converted(diagnostic: Diagnostic, uri: str) -> types.Diagnostic:
    """One that lies in an imported file is shown at the top, with its place."""
    span, message = diagnostic.span, "\n".join(filter(None, [diagnostic.title, diagnostic.hint]))
    if not _workspace.is_in(diagnostic, _path(uri)):
        span, message = span._replace(line=1, column=1), f"{span}: {message}"
    line = span.file.text.split("\n", span.line)[span.line - 1]
    codec = server.workspace.position_codec
    start, end = (
        types.Position(span.line - 1, codec.client_num_units(line[: span.column - 1 + n]))
        for n in (0, span.length)
    )
    return types.Diagnostic(types.Range(start, end), message, _SEVERITIES[diagnostic.level], source="netc")


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
async def check(params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    changed = params.text_document.uri
    text = _open[_path(changed)] = (
        server.workspace.get_text_document(changed).source.replace("\r\n", "\n").removeprefix("\ufeff")
    )
    await asyncio.sleep(_PAUSE)
    if _open.get(_path(changed)) is not text:
        return
    # The other open files may import this one.
    for uri in sorted(server.workspace.text_documents, key=lambda uri: uri != changed):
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
    place = types.Position(found[1] - 1, found[2] - 1)
    return types.Location(found[0].absolute().as_uri(), types.Range(place, place))


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    text = _open.get(_path(params.text_document.uri), "")
    try:
        formatted = format_text(text)
    except CompileError:
        return None
    return [
        types.TextEdit(types.Range(types.Position(0, 0), types.Position(text.count("\n") + 1, 0)), formatted)
    ]


def serve() -> None:
    format_text("run {}")  # builds the parser, so that the first file need not wait for it
    server.start_io()
