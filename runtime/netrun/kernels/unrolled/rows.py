"""Which row of a layer holds which step of which word."""

from typing import Any

from netc.ir.arrays import NONE
from netc.ir.projections import Timing
from netrun.kernels.arrays import Array
from netrun.kernels.jit import inline, subroutine, view
from netrun.kernels.unrolled.layout import Events, Graph, Operation, Sequences, Tile


@view
def pattern(words: Sequences, tile: Tile, layer: Any, row: int) -> Array:
    """The units that are on in an input's row, or should be in an output's."""
    word = tile.words[tile.member_of[layer.clock, row]]
    return words.units[words.first[layer.coding, word] + tile.step_of[layer.clock, row]]  # type: ignore[no-any-return]


@inline
def begins_alike(words: Sequences, tile: Tile, clock: int, member: int, step: int) -> bool:
    """Whether a word is the same as the one before it in the tile, up to and including this step."""
    word, other = tile.words[member], tile.words[member - 1]
    if words.length[clock, other] <= step:
        return False
    if step > 0 and tile.row_of[clock, member, step - 1] != tile.row_of[clock, member - 1, step - 1]:
        return False
    ours, theirs = words.first[clock, word] + step, words.first[clock, other] + step
    differences = 0
    for place in range(words.units.shape[1]):
        differences |= words.units[ours, place] ^ words.units[theirs, place]
    return differences == 0


@inline
def _note_event(events: Events | None, tile: Tile, clock: int, member: int, step: int, row: int) -> None:
    """The last event goes on for as long as the example is run."""
    if events is not None:
        word = tile.words[member]
        event = tile.event_of[tile.row_of[clock, member, step - 1]] if step else events.first[word]
        is_over = step == events.times[event].stop and event + 1 < events.first[word + 1]
        tile.event_of[row] = event + is_over


@inline
def shown_at(events: Events | None, tile: Tile, sender: Any, row: Any) -> Any:
    """The row that holds an input for all of an event."""
    if events is None:
        return row
    if row != NONE and sender.operation == Operation.GIVEN.value:
        member = tile.member_of[sender.clock, row]
        return tile.row_of[sender.clock, member, events.times[tile.event_of[row]].begin]
    return row


@subroutine
def lay_rows(graph: Graph, words: Sequences, tile: Tile, members: int, clock: int, step: int) -> int:
    """Give a row to each word that has this step, and count them."""
    row = first = tile.step_first[clock, step]
    for member in range(members):
        if words.length[clock, tile.words[member]] > step:
            if not (graph.shared[clock] and member > 0 and begins_alike(words, tile, clock, member, step)):
                tile.member_of[clock, row], tile.step_of[clock, row] = member, step
                _note_event(words.events, tile, clock, member, step, row)
                row += 1
            tile.row_of[clock, member, step] = row - 1
    tile.step_first[clock, step + 1] = row
    return row - first  # type: ignore[no-any-return]


@inline
def previous_row(words: Sequences, tile: Tile, layer: Any, row: int) -> Any:
    member = tile.member_of[layer.clock, row]
    step = tile.step_of[layer.clock, row] + (1 if layer.reverse else -1)
    return (
        tile.row_of[layer.clock, member, step]
        if 0 <= step < words.length[layer.clock, tile.words[member]]
        else NONE
    )


@inline
def sender_row(words: Sequences, tile: Tile, layer: Any, sender: Any, timing: int, row: int) -> Any:
    """The sender's row that a row of the layer receives, or NONE."""
    if timing == Timing.SAME.value:
        return shown_at(words.events, tile, sender, row)
    if timing == Timing.PREVIOUS.value:
        return shown_at(words.events, tile, sender, previous_row(words, tile, layer, row))
    member = tile.member_of[layer.clock, row]
    last = 0 if sender.reverse else words.length[sender.clock, tile.words[member]] - 1
    return tile.row_of[sender.clock, member, last]
