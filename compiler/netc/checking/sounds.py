"""Checks the declarations of phonemes, clusters and harmony, and spellings against them."""

from collections.abc import Collection, Iterable
from itertools import islice, product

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
    choices = {a.name.text: _among(report, a.vowels, vowels) for a in archiphonemes if a.name.text}
    phonology = Phonology(
        vowels,
        consonants,
        marks,
        {symbol: options for symbol, options in choices.items() if options},
        (),
        tuple(
            Harmony(harmony.name.text, _among(report, harmony.members, vowels + marks), dimension)
            for harmony, dimension in zip(harmonies, _dimensions(harmonies, report), strict=True)
        ),
        _features(program, vowels + consonants, report),
    )
    for archiphoneme in archiphonemes:
        if not _is_decided(choices.get(archiphoneme.name.text, ()), phonology):
            report.warn(
                archiphoneme.name.span,
                f"harmony cannot choose between the vowels of '{archiphoneme.name.text}'",
                "each harmony should list exactly one of them"
                if len(phonology.dimensions) < 2
                else "each combination of harmonies should leave exactly one of them",
            )
    spellings = (spelling for row in program.all(tree.Clusters) for spelling in row.spellings)
    return replace(phonology, clusters=tuple(spell(report, phonology, name) for name in spellings))


def _features(program: Program, sounds: Sounds, report: Report) -> dict[str, Sounds]:
    features = {}
    for name, feature in restated(report, "feature", program.all(tree.Feature)).items():
        members = distinct(report, "sound of this feature", feature.members)
        for member in members.values():
            if member.text not in sounds:
                report.unknown(
                    member.span, "sound", member.text, sounds, "add it to the vowels or consonants"
                )
        features[name] = tuple(member for member in members if member in sounds)
    return features


def _dimensions(harmonies: Collection[tree.Harmony], report: Report) -> list[int]:
    """A harmony is in the first dimension whose harmonies have none of its members."""
    taken: list[dict[str, tree.Name]] = []  # by dimension
    numbers = []
    for harmony in harmonies:
        members = distinct(report, "harmony member", harmony.members)
        number = next((n for n, listed in enumerate(taken) if listed.keys().isdisjoint(members)), len(taken))
        if number == len(taken):
            taken.append({})
        taken[number] |= members
        numbers.append(number)
    for harmony, number in zip(harmonies, numbers, strict=True):
        if number and numbers.count(number) == 1:  # more likely a slip of the pen than a dimension
            shared = next(member for member in harmony.members if member.text in taken[0])
            title = f"'{shared.text}' is in another harmony too, at {taken[0][shared.text].span}"
            hint = f"remove one; or, for a second dimension, add a harmony that is the opposite of '{harmony.name.text}'"
            report.error(shared.span, title, hint)
    return numbers


def _is_decided(vowels: Sounds, phonology: Phonology) -> bool:
    dividing = [dimension.harmonies for dimension in phonology.dimensions if dimension.divides(vowels)]
    # There cannot be more combinations than vowels, which bounds the work.
    combinations = islice(product(*dividing), len(vowels) + 1)
    left = ([v for v in vowels if all(v in harmony.members for harmony in one)] for one in combinations)
    return bool(dividing) and all(len(own) == 1 for own in left)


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
