"""pygls's own client talks to `netc lsp` over standard input and output."""

import asyncio
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

TEXT = 'import "lintu_metso.net"\nparameter  gain = 2 * decay\nlink lintu -> met weight gain\n'


async def session():
    client, published = LanguageClient("test", "1"), asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
        lambda params: published.put_nowait(params.diagnostics)
    )
    await client.start_io("netc", "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.initialized(types.InitializedParams())
    uri = Path("not saved ä.net").absolute().as_uri()
    document = types.TextDocumentIdentifier(uri)

    async def typed(text, version):
        change = types.TextDocumentContentChangeWholeDocument(text)
        client.text_document_did_change(
            types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(version, uri), [change])
        )
        return await published.get()

    try:
        client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "netc", 1, TEXT))
        )
        assert list(await published.get()) == []
        (error,) = await typed("\n" + TEXT.replace("lintu ->", 'lintu, "𝒜" ->'), 2)
        assert (error.range.start.line, error.range.start.character, error.range.end.character) == (3, 12, 16)
        (error,) = await typed(TEXT.replace("t gain", "t gian") + "link lintu -> nus weight gain", 3)
        assert "did you mean gain?" in error.message
        assert list(await typed(TEXT, 4)) == []

        async def hover(line, column):
            return (
                await client.text_document_hover_async(
                    types.HoverParams(document, types.Position(line, column))
                )
            ).contents.value

        assert await hover(2, 27) == "gain = 0.63"
        assert "stems.lintu -> syllables.first.met  0.63" in await hover(2, 7)
        place = await client.text_document_definition_async(
            types.DefinitionParams(document, types.Position(1, 24))
        )
        source = Path(place.uri.removeprefix("file://")).read_text(encoding="utf-8").split("\n")
        assert source[place.range.start.line].startswith("parameter decay")
        offered = await client.text_document_completion_async(
            types.CompletionParams(document, types.Position(3, 0))
        )
        assert {"stem", "metso", "gain", "threshold"} <= {item.label for item in offered}
        options = types.FormattingOptions(4, True)
        (edit,) = await client.text_document_formatting_async(
            types.DocumentFormattingParams(document, options)
        )
        assert edit.new_text == TEXT.replace("  ", " ")
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()


def test_a_session():
    asyncio.run(asyncio.wait_for(session(), 60))
