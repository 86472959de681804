"""pygls's own client, and a bare one, talk to `netc lsp` over standard input and output."""

import asyncio
import json
import subprocess
import threading
from pathlib import Path

import pytest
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


class Editor:
    """Shows the very messages, and how the server ends."""

    def __init__(self, process):
        self.process = process
        self.answer = self.ask("initialize", {"processId": None, "rootUri": None, "capabilities": {}})

    def tell(self, method, params=None, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def receive(self):
        size = int(self.process.stdout.readline().split(b":")[1])
        while self.process.stdout.readline().strip():
            pass
        return json.loads(self.process.stdout.read(size))

    def ask(self, method, params=None):
        self.tell(method, params, id=1)
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def open(self, uri, text):
        """The diagnostics that come under that very URI."""
        document = {"uri": uri, "languageId": "netc", "version": 1, "text": text}
        self.tell("textDocument/didOpen", {"textDocument": document})
        while (published := self.receive()["params"])["uri"] != uri:
            pass
        return published["diagnostics"]

    def definition(self, uri, line, character):
        place = {"textDocument": {"uri": uri}, "position": {"line": line, "character": character}}
        found = self.ask("textDocument/definition", place)
        return found["uri"], found["range"]["start"]["line"], found["range"]["start"]["character"]


@pytest.fixture
def editor():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["netc", "lsp"], **pipes) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        yield Editor(process)
        watchdog.cancel()
        process.kill()


def test_diagnostics_come_under_the_uri_that_was_sent(editor, tmp_path):
    folders = ["two words", "äö", "no #1", "what?", "100%25", "a;b"]
    uris = [(tmp_path / folder / "a.net").as_uri() for folder in folders]
    uris += [f"{tmp_path.as_uri()}/%c3%a4%41.net", "untitled:Untitled-1"]
    for uri in uris:
        assert len(editor.open(uri, "parameter = 1\n")) == 1


def test_new_tabs_are_kept_apart(editor):
    editor.open("untitled:Untitled-1", "parameter one = 1\nparameter two = one")
    editor.open("untitled:Untitled-2", "\n\nparameter one = 1")
    assert editor.definition("untitled:Untitled-1", 1, 17) == ("untitled:Untitled-1", 0, 10)


def test_places_are_counted_as_the_client_counts(editor, tmp_path):
    Path("tags #1.net").write_text('form case = "𝒜𝒜", nom\n', encoding="utf-8")
    uri = f"{tmp_path.as_uri()}/%c3%a4.net"
    lines = [
        '\ufeffform number = "𝒜", sg',
        "# a form feed \f and \u2028 end no line",
        'import "tags #1.net"',
        'link "𝒜𝒜𝒜𝒜", sg -> nom weight 1',
    ]
    editor.open(uri, "\r\n".join(lines))
    assert editor.definition(uri, 3, 17) == (uri, 0, 21)
    assert editor.definition(uri, 3, 23) == ((tmp_path / "tags #1.net").as_uri(), 0, 20)
    assert editor.answer["capabilities"]["textDocumentSync"]["change"] == types.TextDocumentSyncKind.Full


def test_ranges_and_tables(editor, tmp_path):
    Path("words.csv").write_text("word\nab\nba\n")
    uri = (tmp_path / "a.net").as_uri()
    lines = [
        'table lexicon = "words.csv"',
        "pool shown[1..2] { decay = 0.25 }",
        "nodes lexicon.word[1..2] in shown[1..2]",
        "stimulus in shown[1..2]",
        "respond from shown1 above 0.5",
    ]
    assert editor.open(uri, "\n".join(lines)) == []
    assert editor.definition(uri, 2, 8) == (uri, 0, 6)
    assert editor.definition(uri, 3, 14) == editor.definition(uri, 4, 14) == (uri, 1, 5)
    place = {"textDocument": {"uri": uri}, "position": {"line": 3, "character": 14}}
    assert "shown1.decay = 0.25" in editor.ask("textDocument/hover", place)["contents"]["value"]
    offered = {item["label"] for item in editor.ask("textDocument/completion", place)}
    assert {"drive", "soa", "activation", "lexicon", "shown2"} <= offered
    (error,) = editor.open((tmp_path / "b.net").as_uri(), "\n".join(lines).replace(".word[1..2]", ".wrod"))
    assert error["range"]["start"] == {"line": 2, "character": 14}


@pytest.mark.parametrize(("shuts_down", "status"), [(True, 0), (False, 1)])
def test_the_exit_status(editor, shuts_down, status):
    if shuts_down:
        editor.ask("shutdown")
    editor.tell("exit")
    assert editor.process.wait(30) == status
    assert editor.process.stderr.read() == b""
