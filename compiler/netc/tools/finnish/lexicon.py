"""Writes a stem statement for each noun of a table, and lists the rows that need a look."""

import os
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import product
from pathlib import Path

from netc.base.diagnostics import CompileError
from netc.base.errors import NetcError
from netc.base.files import SOURCE_SUFFIX, PathLike, write_atomically
from netc.base.notices import log
from netc.base.results import Row, Table
from netc.compiling import compile_source
from netc.ir.morphology import Morphology
from netc.syntax.loader import Loader
from netc.syntax.parser import quoted
from netc.tools.finnish.compounds import Split, Splitter
from netc.tools.finnish.declensions import Stems, decline, is_back, singular_of
from netc.tools.finnish.entries import Entry, name_stems, read_entries
from netc.tools.finnish.gradation import GRADES, VOWELS

LEFT_OUT, DOUBTFUL = "left out", "doubtful"
HEADER = 'import "finnish/nouns.net"\n'

# Each kind of stem, in the order of `finnish/nouns.net`, and the kind that serves if it is not listed.
_FALLBACKS = {
    "consonant": "inflected",
    "short": "plural",
    "weak_plural": "plural",
    "plural": "inflected",
    "weak": "inflected",
    "inflected": "lemma",
}


def lexicon(table: PathLike, output: PathLike, *, compounds: bool = True, force: bool = False) -> Table:
    """Write `.net` source for a table of Finnish nouns. The result lists the rows left out or in doubt."""
    if Path(output).suffix != SOURCE_SUFFIX:
        raise NetcError(f"{output}: a source's name ends in {SOURCE_SUFFIX}")
    if os.path.lexists(output) and not force:
        raise NetcError(f"{output}: is there already; --force replaces it")
    entries = read_entries(table)
    writer = Writer([*entries, *_bundled_heads({entry.lemma for entry in entries})])
    nouns = [entry for entry in entries if entry.is_noun and (compounds or entry.number or entry.problem)]
    rows: list[Row] = []
    kept: dict[tuple[object, ...], Entry] = {}
    for entry in nouns:
        first = kept.setdefault(
            (entry.lemma, entry.number, entry.gradation, entry.head, entry.homonym, entry.problem), entry
        )
        if first is not entry:
            rows.append(
                {
                    "place": entry.place,
                    "lemma": entry.lemma,
                    "status": "repeated",
                    "reason": f"as {first.place}",
                }
            )
    name_stems(list(kept.values()))
    lines = []
    for entry in kept.values():
        try:
            line, doubt = writer.statement(entry)
        except NetcError as error:
            rows.append(
                {"place": entry.place, "lemma": entry.lemma, "status": LEFT_OUT, "reason": str(error)}
            )
            continue
        lines.append(f"{line}  # {doubt}\n" if doubt else f"{line}\n")
        if doubt:
            rows.append({"place": entry.place, "lemma": entry.lemma, "status": DOUBTFUL, "reason": doubt})
    if not lines:
        raise NetcError(
            f"{table}: no row could be used" + (f"; {rows[0]['place']}: {rows[0]['reason']}" if rows else "")
        )
    title = f"# {len(lines):,} Finnish nouns, written by netc lexicon from {' '.join(Path(table).name.split())}.\n"
    write_atomically(output, f"{title}\n{HEADER}\n{''.join(lines)}")
    counts = {status: sum(row["status"] == status for row in rows) for status in (LEFT_OUT, DOUBTFUL)}
    log.info(
        f"wrote {output}: {len(lines):,} stems; {counts[LEFT_OUT]:,} rows left out, {counts[DOUBTFUL]:,} doubtful"
    )
    return Table(("place", "lemma", "status", "reason"), rows, summary={"stems": len(lines)})


def _bundled_heads(listed: set[str]) -> list[Entry]:
    """The bundled nouns serve as last parts that the user's table does not have."""
    path = Path(str(files("netc.corpora"))) / "finnish.tsv"
    return [entry for entry in read_entries(path) if entry.lemma not in listed] if path.exists() else []


def morphology_of(statements: str) -> Morphology:
    path = Path(str(files("netc.networks"))) / "scratch.net"
    morphology = compile_source(path, Loader({path: HEADER + statements})).network.port(Morphology)
    assert morphology
    return morphology


class Writer:
    def __init__(self, entries: list[Entry]) -> None:
        self._splitter = Splitter(entries)
        self._phonology = morphology_of("stem a = a").phonology

    def statement(self, entry: Entry) -> tuple[str, str]:
        """The stem statement, and any doubt about it."""
        if entry.problem:
            raise NetcError(entry.problem)
        if not entry.lemma or entry.lemma.startswith("-"):
            raise NetcError("it is only the last part of compounds" if entry.lemma else "it has no lemma")
        split = self._splitter.split(entry)
        written = entry.lemma[len(split.modifier) :]
        if not re.search("[aeiouyäöé]", split.head.lemma) or (
            written[1:] != written[1:].lower() and len(written) <= 4
        ):
            raise NetcError("it is an abbreviation, whose endings depend on how it is said")
        stems, plural_only, doubt = _head_stems(split.head)
        back = _takes_back(split.head.lemma, stems)
        mark = "˃" if back else "˂"
        morphs = {
            kind: morph + mark * (is_back(morph) != back) for kind, morph in _needed(stems.morphs).items()
        }
        if entry.number == 51:
            listed = [
                pair
                for pair in self._both_parts(split, stems, morphs)
                if not (plural_only and " sg" in pair[0])
            ]
        else:
            start = (
                f"{split.modifier.rstrip('- ')}|{split.modifier[len(split.modifier.rstrip('- ')) :]}"
                if split.modifier
                else ""
            )
            listed = [(kind, start + morph) for kind, morph in morphs.items()]
        for morph in {morph for _, morph in listed}:
            self._check_shape(morph)
        parts = f"{split.modifier}|{split.head.lemma}: " if split.modifier else ""
        doubts = "; ".join(filter(None, [split.doubt and parts + split.doubt, doubt, _ungraded(split.head)]))
        return _statement(entry.name, stems, listed, plural_only, entry.frequency), doubts

    def _check_shape(self, morph: str) -> None:
        """Refuse here what the compiler would refuse, so that one odd row cannot spoil the file."""
        phonology = self._phonology
        sounds = phonology.segment(morph)
        if odd := [
            sound for sound in sounds if sound not in phonology.inventory or sound in phonology.archiphonemes
        ]:
            raise NetcError(f"'{odd[0]}' is not a letter of finnish/nouns.net")
        # Only a very long word, or a pile of consonants, can be too much for the chains.
        if re.search("[^aeiouyäö|]{5}", morph) or (len(morph) > 20 and len(phonology.syllabify(sounds)) > 14):
            try:
                morphology_of(f"stem a = {quoted(morph)}")
            except CompileError as error:
                raise NetcError(error.diagnostics[0].title) from None

    def _both_parts(self, split: Split, last: Stems, morphs: dict[str, str]) -> Iterator[tuple[str, str]]:
        """Class 51 inflects its first part too (nuoren|parin), so each case and number needs its own morphs."""
        word = split.modifier.rstrip("- ")
        if not self._splitter.listed(word):
            raise NetcError(f"its first part, '{word}', inflects too, but is not listed with a class")
        first, _, _ = _head_stems(self._splitter.listed(word)[0])
        morphology = morphology_of(
            _statement("first", first, _needed(first.morphs).items())
            + "\n"
            + _statement("last", last, morphs.items())
        )
        paradigm, (cases, numbers, *others), (modifier, head) = (
            morphology.paradigm,
            morphology.forms,
            morphology.stems,
        )
        kinds = sorted(morphs, key=lambda kind: kind == "lemma")
        for (number, number_tag), (case, case_tag) in product(enumerate(numbers.tags), enumerate(cases.tags)):
            spelled = morphology.spell(modifier, paradigm.cell([case, number, *[0] * len(others)])) or []
            start = "".join(sound for morph in spelled[:3] for sound in morph)  # no possessive suffix
            cells = paradigm.tagged(0, case) & paradigm.tagged(1, number)
            used = [
                kind
                for kind, share in zip(kinds, paradigm.shares(head.morphs, head.classes), strict=True)
                if share & cells
            ]
            for kind in used:
                joint = "-" * (start[-1] == morphs[kind][0] and start[-1] in VOWELS)
                yield (
                    f"{case_tag} and {number_tag}" + f" and {kind}" * (kind != used[-1]),
                    f"{start}|{joint}{morphs[kind]}",
                )


def _statement(
    name: str,
    stems: Stems,
    morphs: Iterable[tuple[str, str]],
    plural_only: bool = False,
    frequency: float | None = None,
) -> str:
    classes = ", ".join([stems.declension, stems.vowel, *["plural_only"] * plural_only])
    count = "" if frequency is None else f" frequency {frequency:g}"
    listed = ", ".join(quoted(morph) + f" when {kind}" * (kind != "lemma") for kind, morph in morphs)
    return f"stem {quoted(name)} ({classes}){count} = {listed}"


def _head_stems(head: Entry) -> tuple[Stems, bool, str]:
    """The stems, whether the noun is plural only, and any doubt about that."""
    assert head.number is not None
    lemma, doubt = head.lemma, ""
    may_be_plural = (
        lemma.endswith("t")
        and head.plural_only is not False
        and (head.plural_only or head.number not in (21, 22))
    )
    singular = singular_of(lemma, head.number, head.gradation) if may_be_plural else None
    if head.plural_only and not singular:
        raise NetcError(f"it is not a nominative plural of class {head.number}")
    if singular and head.plural_only is None and head.number in (5, 6):
        doubt = "it is taken as plural only; if it is a loan that ends in t, give it the number sg"
    return decline(singular or lemma, head.number, head.gradation), bool(singular), doubt


def _ungraded(head: Entry) -> str:
    """A doubt about a noun that has kk, pp or tt before its last vowel, but no gradation."""
    found = re.search(f"(kk|pp|tt)[{VOWELS}]$", head.lemma)
    if not found or head.gradation or head.number not in (1, 4, 5, 7, 9, 10, 14):
        return ""
    letter = next(letter for letter, (strong, _) in GRADES.items() if strong == found[1])
    return f"it has no gradation, though {found[1]} nearly always has {letter}"


def _needed(morphs: dict[str, str]) -> dict[str, str]:
    """The lemma, and each other morph that an earlier or a more general one would not stand in for."""
    needed = {
        kind for kind, general in _FALLBACKS.items() if kind in morphs and morphs[kind] != morphs[general]
    }
    if "plural" not in needed and morphs["weak_plural"] == morphs["weak"]:
        needed.discard("weak_plural")  # `weak` covers it
    elif "weak" in needed and "weak_plural" not in needed:
        needed.add("plural")
    return {"lemma": morphs["lemma"]} | {kind: morphs[kind] for kind in _FALLBACKS if kind in needed}


def _takes_back(lemma: str, stems: Stems) -> bool:
    """A loan's suffixes follow how it is said. There a y after a back vowel is an i: curry, cowboy."""
    if stems.declension in ("rosé", "parfait") and stems.vowel in "aouy":
        return stems.vowel != "y"
    return is_back(re.sub("(?<=[aou])y|(?<=[aou])([^aeiouyäö]+)y$", "", lemma))
