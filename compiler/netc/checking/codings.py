"""Checks the codings of inputs and outputs, and finds words that they cannot carry."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal

from netc.base.diagnostics import Report, SourceFile, Span
from netc.base.errors import listing
from netc.data.corpora import SPELLING
from netc.ir.alphabet import Alphabet
from netc.ir.coding import Coding
from netc.ir.corpus import TRAINING, Corpus
from netc.ir.slots import Slotted
from netc.syntax import tree

_OPTIONS = {
    ("vc_clusters", "input"): ("open_bigrams", "stress", "end"),
    ("vc_clusters", "output"): ("open_bigrams", "stress", "end"),
    ("open_bigrams", "input"): (),
    ("symbols", "input"): ("stress", "end"),
    ("symbols", "output"): ("stress", "end", "softmax", "ahead", "aligned"),
}
_OF_SEQUENCES = {kind for kind, _ in _OPTIONS}
SLOTS, TOKENS, COLUMNS, UNITS = OF_EVENTS = ("slots", "tokens", "columns", "units")


def coded_columns(statements: Iterable[tree.Layer]) -> list[str]:
    """Those whose words some input or output is made from."""
    codings = (layer.form for layer in statements if isinstance(layer.form, tree.Coding))
    firsts = (coding.arguments[0] for coding in codings if coding.kind.text in (*_OF_SEQUENCES, SLOTS))
    return list(dict.fromkeys(first.text for first in firsts if isinstance(first, tree.Name)))


def alphabet_of(written: tree.Coding, alphabets: Mapping[str, Alphabet], report: Report) -> Alphabet | None:
    column = written.arguments[0]
    if not isinstance(column, tree.Name):
        report.error(written.kind.span, f"this takes a column, as in: {written.kind.text}(spelling)")
        return None
    if column.text not in alphabets:
        hint = f"declare them, as in: symbols {column.text} {{ ... }}; or give the corpus that column"
        report.unknown(column.span, "column with symbols called", column.text, alphabets, hint)
    return alphabets.get(column.text)


def options_of(written: tree.Coding, known: Collection[str], report: Report) -> dict[str, tree.Name]:
    for option in written.options:
        if not known:
            report.error(option.span, f"{written.kind.text} takes no options")
        elif option.text not in known:
            report.unknown(option.span, "option for this coding called", option.text, known)
    return {option.text: option for option in written.options if option.text in known}


def check_coding(
    written: tree.Coding,
    is_input: bool,
    alphabets: Mapping[str, Alphabet],
    main: SourceFile | None,
    report: Report,
) -> Coding | None:
    """An imported coding does without stress if the symbols have none, so that it serves any language."""
    kind = written.kind.text
    role: Literal["input", "output"] = "input" if is_input else "output"
    known = _OPTIONS.get((kind, role))
    if known is None:
        kinds = [name for name, own in _OPTIONS if own == role]
        report.unknown(written.kind.span, "coding", kind, [*kinds, *OF_EVENTS])
        return None
    alphabet = alphabet_of(written, alphabets, report)
    if len(written.arguments) > 1:
        report.error(written.kind.span, f"{kind} takes one column")
    if alphabet is None:
        return None
    options = options_of(written, known, report)
    if "stress" in options and not alphabet.stresses and options.pop("stress").span.file is main:
        stress = next(option for option in written.options if option.text == "stress")
        report.error(
            stress.span,
            f"the {alphabet.column} symbols have no stress marks",
            "add them, as in: stress 0 2 1",
        )
    if kind == "vc_clusters" and not alphabet.vowels:
        report.error(written.kind.span, f"clusters need vowels, and the {alphabet.column} symbols have none")
    if "aligned" in options and ("softmax" not in options or {"end", "ahead"} & set(options)):
        hint = "write: with softmax, aligned"
        report.error(options["aligned"].span, "an aligned output has softmax, and ends with its input", hint)
    elif not is_input and not {"end", "aligned"} & set(options):
        report.error(written.kind.span, "an output needs an end unit, to know when to stop", "add: with end")
    flags: dict[str, Any] = {name: name in options for name in ("stress", "end", "softmax", "ahead")}
    flags["along"] = SPELLING if "aligned" in options else ""
    is_whole = kind == "open_bigrams"
    return Coding(alphabet, role, kind == "vc_clusters", "open_bigrams" in options, whole=is_whole, **flags)


def report_lost_words(coding: Coding, corpus: Corpus, span: Span, report: Report) -> None:
    """List the words that come out differently when a perfect output is decoded."""
    can_lose = coding.role == "output" and (coding.clusters or isinstance(coding, Slotted))
    for name in corpus.sets if can_lose else ():
        rows = corpus.rows(name)
        words = corpus.symbols(coding.alphabet.column, rows)
        lost = [
            f"{corpus.words[row]} ({' '.join(coding.spoken(word))} becomes {' '.join(decoded)})"
            for row, word, decoded in zip(rows, words, coding.round_trip(words), strict=True)
            if decoded != coding.spoken(word)
        ]
        if lost:
            title = f"{len(lost):,} of the {name} words cannot survive coding and decoding"
            if name == TRAINING:
                remedy = (
                    "symbols(...) can code any word"
                    if coding.clusters
                    else "'hold out uncodable' leaves them out"
                )
                report.warn(span, title, f"'netc check' lists them; {remedy}")
            report.note(span, title, listing(lost, "and", most=200))
