"""The IPA chart as distinctive features. Slips are described by these, and not by the binary features of phonology."""

import unicodedata

from netc.data.transcriptions import is_vowel

_PLACES = {
    "labial": "pbmʙɸβwʍɓʘɥɱⱱfvʋ",
    "dental": "θðǀ",
    "alveolar": "tdnrɾszɬɮɹlɫɺɗǃǁ",
    "postalveolar": "ʃʒɕʑ",
    "retroflex": "ʈɖɳɽʂʐɻɭ",
    "palatal": "cɟɲçʝjʎʄǂ",
    "velar": "kɡgŋxɣɰʟɠɧ",
    "uvular": "qɢɴʀχʁʛ",
    "pharyngeal": "ħʕʜʢʡ",
    "glottal": "ʔhɦ",
}
_MANNERS = {
    "stop": "pbtdʈɖcɟkɡgqɢʔʡɓɗʄɠʛ",
    "affricate": "",  # a stop and then a fricative
    "fricative": "ɸβfvθðszʃʒɕʑʂʐçʝxɣχʁħʕʜʢhɦɬɮʍɧ",
    "nasal": "mɱnɳɲŋɴ",
    "liquid": "lɫɭʎʟɺrɾɽɹɻʀʙⱱ",
    "glide": "wjɥɰʋ",
    "click": "ʘǀǃǂǁ",
}
_VOICES = {
    "voiceless": "ptʈckqʔʡɸfθsʃɕʂçxχħʜhɬʍɧʘǀǃǂǁ",
    "voiced": "bdɖɟɡgɢɓɗʄɠʛβvðzʒʑʐʝɣʁʕʢɦɮmɱnɳɲŋɴlɫɭʎʟɺrɾɽɹɻʀʙⱱwjɥɰʋ",
}
_OF_VOWELS = {
    "high": "iyɨʉɯuɪʏʊᵻᵿ",
    "mid": "eøɘɵɤoəɚɛœɜɝɞʌɔ",
    "low": "æɐaɶɑɒ",
    "front": "iyɪʏeøɛœæaɶ",
    "central": "ɨʉᵻᵿɘɵəɚɜɝɞɐ",
    "back": "ɯuʊɤoʌɔɑɒ",
    "rounded": "yʉuʏʊᵿøɵoœɞɔɶɒ",
    "unrounded": "iɨɯɪᵻeɘɤəɚɛɜɝʌæɐaɑ",
}
FEATURES = (*_PLACES, *_MANNERS, *_VOICES, *_OF_VOWELS)


def features_of(sound: str) -> list[str]:
    """Marks of length, tone and the like are passed over, and a diphthong is taken by its first vowel."""
    # The cedilla of ç is the only mark that makes another letter of the chart.
    plain = unicodedata.normalize("NFD", sound).replace("c\u0327", "ç")
    vowels = [letter for letter in plain if _having(letter, _OF_VOWELS)]
    if vowels and is_vowel(sound):
        return _having(vowels[0], _OF_VOWELS)
    letters = [letter for letter in plain if _having(letter, _PLACES)]
    if not letters:
        return []
    first, last = letters[0], letters[-1]
    is_affricate = first in _MANNERS["stop"] and last in _MANNERS["fricative"]
    manners = ["affricate"] if is_affricate else _having(last, _MANNERS)
    return [*_having(last, _PLACES), *manners, *_having(last, _VOICES)]


def _having(letter: str, features: dict[str, str]) -> list[str]:
    return [name for name, letters in features.items() if letter in letters]
