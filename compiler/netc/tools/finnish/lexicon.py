"""Writes a stem statement for each word of a table, and accounts for every other row."""

from collections import Counter
from importlib.resources import files
from pathlib import Path

from netc.base import outputs
from netc.base.errors import NetcError
from netc.base.files import PathLike
from netc.base.notices import log
from netc.base.results import Row, Table
from netc.tools.finnish.entries import NOUN, VERB, Entry, entries_of, name_stems, read_entries, read_words
from netc.tools.finnish.statements import HEADER
from netc.tools.finnish.writer import Writer

LEFT_OUT, DOUBTFUL, REPEATED = "left out", "doubtful", "repeated"


def finnish_lexicon(table: PathLike, output: PathLike, compounds: bool, force: bool) -> Table:
    words = read_words(table)
    outputs.claim(output, outputs.SOURCE, force)
    words.announce()
    entries = entries_of(words)
    skipped = Counter[str]()
    wanted = []
    for entry in entries:
        if kind := _skipped_as(entry, compounds):
            skipped[kind] += 1
        else:
            wanted.append(entry)
    kept, rows = _without_repeats(wanted)
    name_stems(kept)
    writer = Writer(entries, _bundled_words(entries))
    lines = []
    for entry in kept:
        try:
            line, doubt = writer.statement(entry)
        except NetcError as error:
            rows.append(_row(entry, LEFT_OUT, str(error)))
            continue
        lines.append(f"{line}  # {doubt}\n" if doubt else f"{line}\n")
        if doubt:
            rows.append(_row(entry, DOUBTFUL, doubt))
    if not lines:
        reason = f"{rows[0]['place']}: {rows[0]['reason']}" if rows else f"it has only {_counted(skipped)}"
        raise NetcError(f"{table}: no row could be used; {reason}")
    source = " ".join(Path(table).name.split())
    title = f"# {len(lines):,} Finnish stems, {outputs.GENERATED} from {source}.\n"
    outputs.write(output, outputs.SOURCE, f"{title}\n{HEADER}\n{''.join(lines)}".encode(), force)

    statuses = Counter(row["status"] for row in rows)
    message = f"{len(lines):,} stems; {statuses[LEFT_OUT]:,} rows left out, {statuses[DOUBTFUL]:,} doubtful"
    if statuses[REPEATED]:
        message += f", {statuses[REPEATED]:,} repeated"
    if skipped:
        message += f"; skipped {_counted(skipped)}"
    log.info(f"wrote {output}: {message}")
    summary = {
        "rows": len(entries),
        "stems": len(lines),
        "doubtful": statuses[DOUBTFUL],
        "left_out": statuses[LEFT_OUT],
        "repeated": statuses[REPEATED],
        "skipped": dict(skipped),
    }
    return Table(("place", "lemma", "status", "reason"), rows, summary=summary)


def _skipped_as(entry: Entry, compounds: bool) -> str:
    """The kind of row that this is, if it is one that is not meant to become a stem."""
    if entry.word_class == VERB:
        return "verbs"
    if entry.word_class == "pronoun":
        return "pronouns"
    if entry.lemma.startswith("-") or entry.lemma.endswith("-"):
        return "parts of compounds"
    # A noun of class 99 is listed instead, since a user would expect it to have forms.
    if not entry.declines or (entry.number == 99 and entry.word_class != NOUN):
        return "words that do not decline"
    if not compounds and not entry.number and not entry.problem:
        return "compounds without a class"
    return ""


def _without_repeats(entries: list[Entry]) -> tuple[list[Entry], list[Row]]:
    firsts: dict[tuple[object, ...], Entry] = {}
    repeats = []
    for entry in entries:
        key = (entry.lemma, entry.inflection, entry.head, entry.homonym, entry.word_class, entry.problem)
        first = firsts.setdefault((*key, entry.second_gradation, entry.plural_number), entry)
        if first is not entry:
            repeats.append(_row(entry, REPEATED, f"as {first.place}"))
    return list(firsts.values()), repeats


def _bundled_words(entries: list[Entry]) -> list[Entry]:
    """The bundled nouns serve as parts that the user's table does not have."""
    path = Path(str(files("netc.corpora"))) / "finnish.tsv"
    if not path.exists():
        return []
    listed = {entry.lemma for entry in entries}
    return [entry for entry in read_entries(path) if entry.lemma not in listed]


def _row(entry: Entry, status: str, reason: str) -> Row:
    return {"place": entry.place, "lemma": entry.lemma, "status": status, "reason": reason}


def _counted(kinds: Counter[str]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
