"""Checks the declarations of phonemes, clusters and harmony, and spellings against them."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from netc.base import limits
from netc.base.diagnostics import Report
from netc.checking.names import distinct, restated
from netc.ir.coding import Coding
from netc.ir.phonology import Harmony, Phonology, Sounds
from netc.syntax import tree
from netc.syntax.program import Program


def check_sounds(program: Program, spoken: Coding | None, report: Report) -> Phonology:
    """`spoken` is the coding of a trained output that the chains speak, whose symbols are sounds too."""
    rows = program.all(tree.Sounds)
    archiphonemes = program.all(tree.Archiphoneme)
    declared = distinct(
        report, "phoneme", [*(n for row in rows for n in row.names), *(a.name for a in archiphonemes)]
    )
    vowels, consonants, marks = (
        tuple(n.text for row in rows if row.kind == kind for n in row.names if n.text in declared)
        for kind in ("vowels", "consonants", "marks")
    )
    if spoken:
        alphabet = spoken.alphabet
        levels = range(len(alphabet.stresses)) if spoken.stress else ()
        said = [
            alphabet.stressed(vowel, level) for vowel in alphabet.vowels for level in levels
        ] or alphabet.vowels
        vowels = tuple(dict.fromkeys([*said, *vowels]))
        consonants = tuple(dict.fromkeys([*alphabet.consonants, *consonants]))
    harmonies = restated(report, "harmony", program.all(tree.Harmony)).values()
    distinct(report, "harmony member", (member for harmony in harmonies for member in harmony.members))
    choices = {a.name.text: _among(report, a.vowels, vowels) for a in archiphonemes if a.name.text}
    phonology = Phonology(
        vowels,
        consonants,
        marks,
        {symbol: options for symbol, options in choices.items() if options},
        (),
        tuple(Harmony(h.name.text, _among(report, h.members, vowels + marks)) for h in harmonies),
    )
    for archiphoneme in archiphonemes:
        options = choices.get(archiphoneme.name.text, ())
        counts = {sum(vowel in harmony.members for vowel in options) for harmony in phonology.harmonies}
        if counts != {1}:
            report.warn(
                archiphoneme.name.span,
                f"harmony cannot choose between the vowels of '{archiphoneme.name.text}'",
                "each harmony should list exactly one of them",
            )
    spellings = (spelling for row in program.all(tree.Clusters) for spelling in row.spellings)
    return replace(phonology, clusters=tuple(spell(report, phonology, name) for name in spellings))


def _among(report: Report, names: Iterable[tree.Name], vowels: Collection[str]) -> Sounds:
    for name in names:
        if name.text not in vowels:
            report.unknown(name.span, "vowel", name.text, vowels, "declare it, as in: vowels a e i")
    return tuple(name.text for name in names if name.text in vowels)


def spell(report: Report, phonology: Phonology, spelling: tree.Name) -> Sounds:
    """A spelling's phonemes; none if it has an error."""
    if len(spelling.text) > limits.WORD_LENGTH:
        report.error(spelling.span, f"this is longer than the limit of {limits.WORD_LENGTH} letters")
        return ()
    sounds = phonology.segment(spelling.text)
    for sound in sounds:
        if sound not in phonology.inventory:
            hint = "add it to the vowels or consonants"
            if sound.lower() in phonology.inventory:
                hint = f"did you mean {sound.lower()}?"
            report.error(spelling.span, f"'{spelling.text}' has '{sound}', which is not a phoneme", hint)
            return ()
    return sounds
