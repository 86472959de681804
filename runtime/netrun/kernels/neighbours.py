"""Edit distances from many words to a whole lexicon, by Myers's bit vectors, with a word of the lexicon in each lane."""

from typing import NamedTuple

import numpy as np

from netrun.kernels.arrays import Array, Index
from netrun.kernels.jit import inline, kernel
from netrun.kernels.lanes import WIDTH, Lanes, count_bits, lane_bits, load, store

LONGEST = 32  # symbols of a word of the lexicon: one for each bit
_ALL = 0xFFFFFFFF


class Lexicon(NamedTuple):
    """Blocks of words of one length."""

    symbols: Array  # [block, position, lane]
    lengths: Array  # [block]
    sizes: Array  # [block]: the lanes that are used


class Search(NamedTuple):
    """Words of one length, in alphabetical order so that each can go on from the prefix of the one before."""

    symbols: Array  # [word, position]
    shared: Array  # [word]: the length of that prefix
    found: Array  # [word, distance]: how many words lie so far off. Only those below `reach` are all counted.
    reach: Array  # [word]: the distance within which enough others have been found
    substitutions: Array  # [word]: the others of its length that differ in one symbol
    wanted: int


class Memory(NamedTuple):
    matches: Array  # [symbol, lane]: a bit for each position of the lane's word that has this symbol
    rises: Array  # [position, lane]: a bit for each row at which the column of distances goes up by one
    falls: Array
    distances: Array  # [lane]


@inline
def extend(memory: Memory, position: int, symbol: Index) -> None:
    """Work out the next column of the table of distances."""
    rises, falls = load(memory.rises, position * WIDTH), load(memory.falls, position * WIDTH)
    matches = load(memory.matches, symbol * WIDTH) | falls
    same = (((matches & rises) + rises) ^ rises) | matches
    up = ((falls | ((same | rises) ^ _ALL)) << 1) | 1
    down = (same & rises) << 1
    store(memory.rises, (position + 1) * WIDTH, down | ((same | up) ^ _ALL))
    store(memory.falls, (position + 1) * WIDTH, up & same)


@inline
def on_diagonal(memory: Memory, position: int, longer_by: int) -> Lanes:
    """The distances on the diagonal that ends in the whole words'. They never fall along it."""
    rows = np.uint32((1 << (position + longer_by)) - 1)
    gained = count_bits(load(memory.rises, position * WIDTH) & rows)
    return gained + position - count_bits(load(memory.falls, position * WIDTH) & rows)


@inline
def note(search: Search, word: int, distance: Index, is_as_long: bool) -> None:
    if distance == 1 and is_as_long:
        search.substitutions[word] += 1
    if 0 < distance < search.reach[word]:
        search.found[word, distance] += 1
        total = 0
        for nearer in range(1, search.reach[word]):
            total += search.found[word, nearer]
            if total >= search.wanted:
                search.reach[word] = nearer
                break


@kernel
def scan(lexicon: Lexicon, blocks: Array, search: Search, memory: Memory) -> None:
    """Compare the words with some blocks. The likeliest should come first, so that others can be passed over."""
    length = search.symbols.shape[1]
    store(memory.rises, 0, _ALL)
    store(memory.falls, 0, 0)
    for block in blocks:
        theirs = lexicon.lengths[block]
        for symbol in range(len(memory.matches)):
            store(memory.matches, symbol * WIDTH, 0)
        for position in range(theirs):
            for lane in range(lexicon.sizes[block]):
                memory.matches[lexicon.symbols[block, position, lane], lane] |= 1 << position
        longer_by = theirs - length
        done = 0  # the columns that hold for the word
        for word in range(len(search.symbols)):
            done = min(done, search.shared[word])
            bar = max(2, search.reach[word])
            if abs(longer_by) >= bar:
                continue
            # No distance on the diagonal can reach the bar before this.
            while done < min(length, bar - max(0, longer_by)):
                extend(memory, done, np.int64(search.symbols[word, done]))
                done += 1
            near = lane_bits(on_diagonal(memory, done, longer_by) < bar)
            while near and done < length:
                extend(memory, done, np.int64(search.symbols[word, done]))
                done += 1
                near = lane_bits(on_diagonal(memory, done, longer_by) < bar)
            if near:
                store(memory.distances, 0, on_diagonal(memory, length, longer_by))
                for lane in range(lexicon.sizes[block]):
                    if near >> lane & 1:
                        note(search, word, np.int64(memory.distances[lane]), longer_by == 0)
