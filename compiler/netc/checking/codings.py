"""Checks the codings of inputs and outputs, and finds words that they cannot carry."""

from collections.abc import Mapping
from typing import Any, Literal

from netc.base.diagnostics import Report, Span
from netc.base.errors import listing
from netc.ir.alphabet import Alphabet
from netc.ir.coding import Coding
from netc.ir.corpus import TRAINING, Corpus
from netc.syntax import tree

_OPTIONS = {
    ("vc_clusters", "input"): ("open_bigrams", "stress", "end"),
    ("vc_clusters", "output"): ("open_bigrams", "stress", "end"),
    ("open_bigrams", "input"): (),
    ("symbols", "input"): ("stress", "end"),
    ("symbols", "output"): ("stress", "end", "softmax", "ahead"),
}


def check_coding(
    written: tree.Coding, is_input: bool, alphabets: Mapping[str, Alphabet], report: Report
) -> Coding | None:
    kind, errors = written.kind.text, len(report.errors)
    role: Literal["input", "output"] = "input" if is_input else "output"
    known = _OPTIONS.get((kind, role))
    if known is None:
        report.unknown(written.kind.span, "coding", kind, [name for name, own in _OPTIONS if own == role])
    if written.column.text not in alphabets:
        hint = f"declare them, as in: symbols {written.column.text} {{ ... }}"
        report.unknown(
            written.column.span, "column with symbols called", written.column.text, alphabets, hint
        )
    if known is None or len(report.errors) > errors:
        return None
    alphabet, options = alphabets[written.column.text], {option.text: option for option in written.options}
    for name, option in options.items():
        if not known:
            report.error(option.span, f"{kind} takes no options")
        elif name not in known:
            report.unknown(option.span, "option for this coding called", name, known)
    if "stress" in options and not alphabet.stresses:
        report.error(
            options["stress"].span,
            f"the {alphabet.column} symbols have no stress marks",
            "add them, as in: stress 0 2 1",
        )
    if kind == "vc_clusters" and not alphabet.vowels:
        report.error(written.kind.span, f"clusters need vowels, and the {alphabet.column} symbols have none")
    if not is_input and "end" not in options:
        report.error(written.kind.span, "an output needs an end unit, to know when to stop", "add: with end")
    flags: dict[str, Any] = {name: name in options for name in ("stress", "end", "softmax", "ahead")}
    is_whole = kind == "open_bigrams"
    return Coding(alphabet, role, kind == "vc_clusters", "open_bigrams" in options, whole=is_whole, **flags)


def report_lost_words(coding: Coding, corpus: Corpus, span: Span, report: Report) -> None:
    """List the words that come out differently when a perfect output is decoded."""
    for name in corpus.sets if coding.clusters and coding.role == "output" else ():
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
                report.warn(span, title, "'netc check' lists them; symbols(...) can code any word")
            report.note(span, title, listing(lost, "and", most=200))
