"""The text of a stem statement, and what `finnish/nouns.net` makes of it."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from netc.compiling import compile_source
from netc.ir.morphology import Morphology
from netc.syntax.loader import Loader
from netc.syntax.parser import quoted
from netc.tools.finnish.declensions import Stems
from netc.tools.finnish.entries import ADJECTIVE, NUMERAL, Entry
from netc.tools.finnish.harmony import is_back, takes_back

HEADER = 'import "finnish/nouns.net"\n'
OTHERWISE = ""  # the condition of the morph that is used when no other is
SECOND = "second_stem"

# Each kind of stem, in the order of `finnish/nouns.net`, and the kind that serves if it is not listed.
FALLBACKS = {
    "consonant": "inflected",
    "short": "plural",
    "weak_plural": "plural",
    "plural": "inflected",
    "weak": "inflected",
    "inflected": "lemma",
}


def morphology_of(statements: str) -> Morphology:
    path = Path(str(files("netc.networks"))) / "scratch.net"
    morphology = compile_source(path, Loader({path: HEADER + statements})).network.port(Morphology)
    assert morphology
    return morphology


def statement(entry: Entry, stems: Stems, morphs: Iterable[tuple[str, str]]) -> str:
    """`morphs` are pairs of a condition and a spelling."""
    classes = class_tags(stems)
    if entry.word_class in (ADJECTIVE, NUMERAL):
        classes.append(entry.word_class)
    count = "" if entry.frequency is None else f" frequency {entry.frequency:g}"
    listed = [f"{quoted(morph)} when {when}" if when else quoted(morph) for when, morph in morphs]
    return f"stem {quoted(entry.name)} ({', '.join(classes)}){count} = {', '.join(listed)}"


def class_tags(stems: Stems) -> list[str]:
    tags = [stems.declension, stems.vowel]
    if stems.plural_only:
        tags.append("plural_only")
    if stems.second:
        tags.append("two_stems")
    return tags


def listed_morphs(stems: Stems) -> dict[str, str]:
    """The morphs that a statement lists, by their conditions: the lemma, and then the rest in the order of choice."""
    listed = {OTHERWISE: stems.morphs["lemma"]}
    if stems.second:
        listed |= {f"{SECOND} and {kind}": morph for kind, morph in _needed(stems.second).items()}
        listed[SECOND] = stems.second["lemma"]
    listed |= _needed(stems.morphs)
    said = stems.vowel if stems.declension in ("rosé", "parfait") else ""
    back = takes_back(stems.morphs["lemma"], said)
    return {when: _marked(morph, back) for when, morph in listed.items()}


def _marked(morph: str, back: bool) -> str:
    """With a silent mark, if its spelling points to the wrong harmony."""
    if is_back(morph) == back:
        return morph
    return morph + ("˃" if back else "˂")


def _needed(morphs: dict[str, str]) -> dict[str, str]:
    """Each morph that the lemma, an earlier or a more general one would not stand in for."""
    needed = {
        kind for kind, general in FALLBACKS.items() if kind in morphs and morphs[kind] != morphs[general]
    }
    if "plural" not in needed and morphs["weak_plural"] == morphs["weak"]:
        needed.discard("weak_plural")  # `weak` covers it
    elif "weak" in needed and "weak_plural" not in needed:
        needed.add("plural")
    return {kind: morphs[kind] for kind in FALLBACKS if kind in needed}
