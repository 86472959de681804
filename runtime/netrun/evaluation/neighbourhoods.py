"""How many words lie near each word, and how near."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from rapidfuzz.distance import Levenshtein, Prefix
from rapidfuzz.process import cdist

from netc.ir.alphabet import Word
from netrun.kernels.arrays import Array, aligned
from netrun.kernels.lanes import WIDTH
from netrun.kernels.neighbours import LONGEST, Lexicon, Memory, Search, scan
from netrun.threads import in_order

_NEAREST = 20
_WORDS_AT_ONCE = 2048


def neighbourhoods(words: Sequence[Word], rows: Sequence[int], threads: int) -> tuple[Array, Array]:
    """For some of the words: Coltheart's N, and the mean edit distance to the 20 nearest other words."""
    symbols = sorted({symbol for word in words for symbol in word})
    letters = {symbol: chr(index) for index, symbol in enumerate(symbols)}
    texts = ["".join(map(letters.__getitem__, word)) for word in words]
    others = sorted(set(texts))
    lexicon = _lexicon([text for text in others if len(text) <= LONGEST])
    longer = [text for text in others if len(text) > LONGEST]
    wanted = min(_NEAREST, len(others) - 1)

    def work(part: list[str]) -> Array:
        search = _search(part, longer, wanted)
        rows_of_lanes = (len(symbols), len(part[0]) + 1, len(part[0]) + 1)
        memory = Memory._make(
            [*(aligned((count, WIDTH), np.uint32) for count in rows_of_lanes), aligned(WIDTH, np.uint32)]
        )
        scan(lexicon, _likeliest_first(lexicon, search), search, memory)
        missing = (wanted - search.found.cumsum(axis=1)).clip(
            0
        )  # at each distance: those that lie further off
        means = missing.sum(axis=1) / wanted if wanted else np.full(len(part), np.nan)
        return np.column_stack([search.substitutions, means])

    parts = list(_of_one_length({texts[row] for row in rows}, _WORDS_AT_ONCE))
    places = {text: place for place, text in enumerate(text for part in parts for text in part)}
    counts, distances = np.concatenate(list(in_order(work, parts, threads)))[
        [places[texts[row]] for row in rows]
    ].T
    return counts, distances


def _likeliest_first(lexicon: Lexicon, search: Search) -> Array:
    """The blocks of about the words' length that begin as they do, and then the others by length."""
    gaps = abs(lexicon.lengths - search.symbols.shape[1])
    firsts = lexicon.symbols[:, 0, 0]
    begins_alike = (search.symbols[0, 0] <= firsts) & (firsts <= search.symbols[-1, 0]) & (gaps <= 2)
    return np.asarray(np.lexsort((gaps, ~begins_alike)))


def _of_one_length(texts: Sequence[str] | set[str], most: int) -> Iterator[list[str]]:
    for _, group in groupby(sorted(texts, key=lambda text: (len(text), text)), key=len):
        alike = list(group)
        yield from (alike[first : first + most] for first in range(0, len(alike), most))


def _codes(texts: Sequence[str]) -> Array:
    return (
        np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
        .reshape(len(texts), -1)
        .copy()
    )


def _lexicon(texts: Sequence[str]) -> Lexicon:
    blocks = list(_of_one_length(texts, WIDTH))
    symbols = np.zeros((len(blocks), LONGEST, WIDTH), np.uint32)
    for own, block in zip(symbols, blocks, strict=True):
        own[: len(block[0]), : len(block)] = _codes(block).T
    return Lexicon(
        symbols,
        np.array([len(block[0]) for block in blocks], np.int64),
        np.array(list(map(len, blocks)), np.int64),
    )


def _search(texts: Sequence[str], longer: Sequence[str], wanted: int) -> Search:
    """It starts from the distances to the few words that are too long for the kernel."""
    furthest = max(len(texts[0]), LONGEST, *map(len, longer))
    found = np.zeros((len(texts), furthest + 1), np.int32)
    distances = cdist(texts, longer, scorer=Levenshtein.distance, dtype=np.int32)
    np.add.at(found, (np.arange(len(texts))[:, None], distances), distances > 0)
    is_as_long = np.array([len(text) == len(texts[0]) for text in longer], bool)
    return Search(
        symbols=_codes(texts),
        shared=np.array([0, *map(Prefix.similarity, texts, texts[1:])], np.int64),
        found=found,
        reach=np.full(len(texts), furthest + 1),
        substitutions=(distances[:, is_as_long] == 1).sum(axis=1),
        wanted=wanted,
    )
