"""From a row of the table to its stem statement."""

import re
from collections.abc import Iterable

from attrs import evolve

from netc.base.diagnostics import CompileError
from netc.base.errors import NetcError
from netc.syntax.parser import quoted
from netc.tools.finnish.agreement import Agreement
from netc.tools.finnish.compounds import Split, split_compound
from netc.tools.finnish.declensions import Stems
from netc.tools.finnish.entries import Entry
from netc.tools.finnish.gradation import VOWELS
from netc.tools.finnish.harmony import harmony_doubt
from netc.tools.finnish.hidden import split_classed, split_further
from netc.tools.finnish.paradigms import doubts_about, stems_of
from netc.tools.finnish.shapes import syllable_starts
from netc.tools.finnish.statements import listed_morphs, morphology_of, statement
from netc.tools.finnish.vocabulary import Vocabulary


class Writer:
    def __init__(self, entries: list[Entry], spare: Iterable[Entry] = ()) -> None:
        """`spare` words get no stems, but serve as parts of compounds."""
        self._lemmas = {entry.lemma for entry in entries}
        self._vocabulary = Vocabulary([*entries, *spare])
        self._agreement = Agreement(self._vocabulary)
        self._phonology = morphology_of("stem a = a").phonology

    def statement(self, entry: Entry) -> tuple[str, str]:
        """The stem statement, and any doubt about it."""
        if entry.problem:
            raise NetcError(entry.problem)
        if not entry.lemma:
            raise NetcError("it has no lemma")
        if not entry.lemma.lower().endswith(entry.head):
            raise NetcError(f"it does not end in its last part, '{entry.head}'")
        if _is_abbreviation(entry):
            raise NetcError("it is an abbreviation, whose endings depend on how it is said")
        if parts := self._agreement.numeral_parts(entry):
            return self._numeral(entry, parts), ""
        split = self._split(entry)
        stems = self._stems(split)
        if entry.number == 51:
            firsts = self._agreement.first_parts(split.modifier)
            joint = " " if split.modifier.endswith(" ") else ""
            morphs = list(self._agreement.morphs(firsts, stems, joint))
        else:
            morphs = [(when, _joined(split, morph)) for when, morph in listed_morphs(stems).items()]
        for _, morph in morphs:
            self._check_shape(morph)
        doubts = list(doubts_about(split.head, stems))
        if split.doubt:
            reading = f"{split.modifier}|{split.head.lemma}: " if split.modifier else ""
            doubts.insert(0, reading + split.doubt)
        elif not entry.head and (doubt := harmony_doubt(stems.morphs["lemma"], split.head.number or 0)):
            doubts.append(doubt)
        return statement(entry, stems, morphs), "; ".join(doubts)

    def _split(self, entry: Entry) -> Split:
        find_parts = split_compound if entry.goes_as_its_parts else split_classed
        split = find_parts(entry, self._vocabulary)
        return split if entry.number == 51 else split_further(split, self._vocabulary)

    def _stems(self, split: Split) -> Stems:
        stems = stems_of(split.head)
        # Where the table has askele too, askeleen is that word's, or its morphs would be ambiguous.
        if stems.declension == "askel" and split.modifier + stems.morphs["inflected"] in self._lemmas:
            return evolve(stems, second=None)
        return stems

    def _numeral(self, entry: Entry, parts: list[Entry]) -> str:
        """Its nominative is as listed, often with a partitive in it: kaksi|kymmentä."""
        stems = stems_of(parts[-1])
        agreeing = list(self._agreement.morphs(parts[:-1], stems))
        first = parts[0].lemma
        possessed = next(morph for when, morph in agreeing if when.startswith("nom and sg"))
        morphs = [
            ("nom and sg and not possessor", f"{first}|{entry.lemma[len(first) :].lower()}"),
            ("nom and sg", possessed),
            *((when, morph) for when, morph in agreeing if not when.startswith("nom and sg")),
        ]
        for _, morph in morphs:
            self._check_shape(morph)
        return statement(entry, stems, morphs)

    def _check_shape(self, morph: str) -> None:
        """Refuse here what the compiler would refuse, so that one odd row cannot spoil the file."""
        phonology = self._phonology
        sounds = phonology.segment(morph)
        for sound in sounds:
            if sound not in phonology.inventory or sound in phonology.archiphonemes:
                raise NetcError(f"'{sound}' is not a letter of finnish/nouns.net")
        # Only a very long word, or a pile of consonants, can be too much for the chains.
        if re.search("[^aeiouyäö|]{5}", morph) or (len(morph) > 20 and len(phonology.syllabify(sounds)) > 14):
            try:
                morphology_of(f"stem a = {quoted(morph)}")
            except CompileError as error:
                raise NetcError(error.diagnostics[0].title) from None


def _is_abbreviation(entry: Entry) -> bool:
    written = re.split("[- ]", entry.lemma)[-1]
    if not syllable_starts(written.lower()):
        return True
    # Class 18 is for words that end in a long vowel. Any other is said by its letters: ry, atk.
    if entry.number == 18 and (len(entry.lemma) <= 2 or written[-1] not in VOWELS + "t"):
        return len(written) <= 4
    return len(written) <= 4 and written[1:] != written[1:].lower()


def _joined(split: Split, morph: str) -> str:
    """The mark goes before a hyphen or a space, since they start the next syllable."""
    letters = split.modifier.rstrip("- ")
    if not letters:
        return morph
    joint = split.modifier[len(letters) :]
    # A hyphen parts like vowels, so it comes and goes with the first vowel of yö: myrsky-yö, myrskyöitä.
    if morph[0] != split.head.lemma[0] and morph[0] in VOWELS:
        if letters[-1] == morph[0]:
            joint = joint or "-"
        elif letters[-1] == split.head.lemma[0]:
            joint = joint.removesuffix("-")
    return f"{letters}|{joint}{morph}"
