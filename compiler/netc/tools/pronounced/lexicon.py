"""Writes a stem for each word of a table of pronunciations, and accounts for every other row."""

from collections import Counter
from pathlib import Path

from netc.base import limits, outputs
from netc.base.errors import NetcError, normal
from netc.base.files import PathLike
from netc.base.headings import refuse_misspelt
from netc.base.notices import log
from netc.base.results import Table
from netc.base.tables import read_table
from netc.data.transcriptions import notation_of
from netc.ir.phonology import Sounds
from netc.tools.pronounced.source import Word, source_for

WORD_HEADINGS = ("word", "spelling", "lemma", "orthography")
SOUND_HEADINGS = ("pronunciation", "phonemes", "phonology", "transcription", "ipa", "pron")
_OPTIONAL = {"frequency": ("frequency", "freq", "count")}
_LEFT_OUT, _REPEATED = "left out", "repeated"
_MOST_SOUNDS = limits.WORD_LENGTH // 4  # so that each may have several letters and marks


def pronounced_lexicon(path: PathLike, output: PathLike, force: bool) -> Table:
    table = read_table(path, {"word": WORD_HEADINGS, "pronunciation": SOUND_HEADINGS}, _OPTIONAL)
    refuse_misspelt(table, _OPTIONAL)
    outputs.claim(output, outputs.SOURCE, force)
    notation, read = notation_of(table.texts("pronunciation"))
    table.announce(how=f"in {notation}")
    counts = table.numbers("frequency") if "frequency" in table.columns else [None] * len(table.records)
    words: dict[str, Word] = {}
    places: dict[str, str] = {}
    rows = []
    for record, count in zip(table.records, counts, strict=True):
        spelling, place = normal(record.cells["word"]), table.place(record)
        try:
            word = _word(spelling, read(record.cells["pronunciation"]), count)
        except NetcError as error:
            rows.append({"place": place, "word": spelling, "status": _LEFT_OUT, "reason": str(error)})
            continue
        first = words.setdefault(spelling, word)
        if first is word:
            places[spelling] = place
        elif first.sounds == word.sounds:
            rows.append(
                {"place": place, "word": spelling, "status": _REPEATED, "reason": f"as {places[spelling]}"}
            )
        else:
            reason = f"it is said otherwise at {places[spelling]}; number it, as in {spelling}2, to have both"
            rows.append({"place": place, "word": spelling, "status": _LEFT_OUT, "reason": reason})
    if not words:
        raise NetcError(f"{path}: no row could be used; {rows[0]['place']}: {rows[0]['reason']}")
    title = f"# {len(words):,} words to say, {outputs.GENERATED} from {' '.join(Path(path).name.split())}.\n"
    outputs.write(output, outputs.SOURCE, f"{title}\n{source_for(list(words.values()))}".encode(), force)
    statuses = Counter(row["status"] for row in rows)
    log.info(
        f"wrote {output}: {len(words):,} stems; {statuses[_LEFT_OUT]:,} rows left out, {statuses[_REPEATED]:,} repeated"
    )
    summary = {
        "rows": len(table.records),
        "stems": len(words),
        "left_out": statuses[_LEFT_OUT],
        "repeated": statuses[_REPEATED],
    }
    return Table(("place", "word", "status", "reason"), rows, summary=summary)


def _word(spelling: str, sounds: Sounds, frequency: float | None) -> Word:
    if not spelling or not sounds:
        raise NetcError(f"it has no {'pronunciation' if spelling else 'word'}")
    if '"' in spelling or len(spelling.splitlines()) > 1:
        raise NetcError("a stem's name cannot hold a double quote or a line break")
    if len(sounds) > _MOST_SOUNDS or len("".join(sounds)) + len(sounds) > limits.WORD_LENGTH:
        raise NetcError(f"it is too long; the limit is {_MOST_SOUNDS} sounds")
    if frequency is not None and not 0 <= frequency <= limits.MAGNITUDE:
        raise NetcError(f"its frequency must be from 0 to {limits.MAGNITUDE:g}")
    return Word(spelling, sounds, frequency)
