"""`netc graph`: a figure of a network, or of one word's part of it."""

from typing import Any

import numpy as np

from netc import pictures
from netc.base.errors import NetcError, normal, unknown
from netc.base.figures import COLOURS, claim_figure, drawing, save_figure
from netc.base.files import PathLike, one_command
from netc.builds import load
from netc.ir.groups import Dropout, Role
from netc.ir.morphology import Morphology
from netc.ir.names import find_nodes, with_parts
from netc.ir.network import Network
from netc.ir.projections import Timing
from netc.ir.stages import Once

_KIND = "graph"
_MOST_NODES = 400
_PIXELS_AN_INCH = 110


def graph(
    network: Network | PathLike | None, output: PathLike, word: str | None = None, *, force: bool = False
) -> None:
    """Draw a network as PNG, SVG or PDF. With `word`, draw only that stem or node and what it is linked to."""
    with one_command():
        network = load(network)
        claim_figure(output, _KIND, force)
        if word is None and network.layout.layers:
            _draw_groups(network, output, force)
        else:
            _draw_nodes(network, _chosen(network, word), output, force)


def _chosen(network: Network, word: str | None) -> set[int]:
    chosen = np.full(len(network.names), word is None)
    links = network.links
    morphology = network.port(Morphology)
    if not network.names:
        raise NetcError("a network of layers has no part that belongs to one word")
    if word is not None and morphology:
        stems = {stem.name: stem.node for stem in morphology.stems}
        if normal(word) not in stems:
            raise NetcError(unknown("stem", word, stems))
        chosen[stems[normal(word)]] = True
        chosen = with_parts(network, chosen)
    elif word is not None:
        own = find_nodes(network, word)
        touching = (links.receiver < len(chosen)) & (
            np.isin(links.sender, own) | np.isin(links.receiver, own)
        )
        chosen[[*own, *links.sender[touching], *links.receiver[touching]]] = True
    groups = set(network.group_of[chosen].tolist())
    for state in network.ticks.states:
        if any(area.group in groups for area in state.areas):
            chosen[state.node] = True
    if chosen.sum() > _MOST_NODES:
        raise NetcError(f"{chosen.sum():,} nodes are too many to draw; choose one word's part with --word")
    return set(np.flatnonzero(chosen).tolist())


def _draw_nodes(network: Network, chosen: set[int], output: PathLike, force: bool) -> None:
    from matplotlib.patches import FancyBboxPatch

    laid = pictures.picture(network, chosen)
    links = network.links
    numbers = list(network.values().values())
    with drawing(pictures.WIDTH / _PIXELS_AN_INCH, (laid.height + 30) / _PIXELS_AN_INCH) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, pictures.WIDTH), ylim=(laid.height + 30, 0))
        axes.set_axis_off()
        figure.set_layout_engine("none")
        for link in pictures.drawn_links(network, laid):
            a, b = sorted(
                (laid.nodes[links.sender[link]], laid.nodes[links.receiver[link]]), key=lambda box: box.y
            )
            inhibits = links.factor[link] * numbers[links.parameter[link]] < 0
            ends = [a.x + a.width / 2, b.x + b.width / 2], [a.y + pictures.NODE_HEIGHT, b.y]
            axes.plot(
                *ends,
                color=COLOURS[int(inhibits)],
                linestyle="--" if inhibits else "-",
                linewidth=0.7,
                alpha=0.55,
                zorder=1,
            )
        for box in laid.nodes.values():
            corner, fill = (box.x + 5, box.y + 5), "#e8e8e8" if box.y > laid.divide else "white"
            axes.add_patch(
                FancyBboxPatch(
                    corner,
                    box.width - 10,
                    pictures.NODE_HEIGHT - 10,
                    "round,pad=5",
                    fc=fill,
                    ec="#333",
                    lw=0.8,
                    zorder=2,
                )
            )
            axes.text(
                box.x + box.width / 2,
                box.y + pictures.NODE_HEIGHT / 2,
                box.text,
                ha="center",
                va="center",
                fontsize=8.5,
            )
        for box in laid.captions:
            axes.text(
                box.x,
                box.y + 10,
                box.text,
                fontsize=7,
                color="#444",
                bbox={"fc": "white", "ec": "none", "pad": 0.4, "alpha": 0.8},
            )
        axes.axhline(laid.divide, color="grey", linestyle=":", linewidth=0.8)
        axes.text(
            8,
            laid.height + 18,
            "Solid links excite, and dashed ones inhibit. Votes for valves and lateral inhibition are not drawn.",
            fontsize=7,
        )
        save_figure(figure, output, _KIND, force)


def _draw_groups(network: Network, output: PathLike, force: bool) -> None:
    layout = network.layout
    sizes = layout.sizes(network.values())
    ranks: dict[int, int] = {}
    for index in layout.layers:
        if not isinstance(network.groups[index].rule, Dropout):
            earlier = (layout.source(p) for p in layout.incoming[index] if p.timing != Timing.PREVIOUS)
            ranks[index] = max((ranks.get(sender, -1) + 1 for sender in earlier), default=0)
    for role in (Role.PLAN, Role.PHONEME):  # the pools that speak what the layers read
        rank = max(ranks.values()) + 1
        ranks |= {index: rank for index, group in enumerate(network.groups) if group.role == role}
    rows = [[index for index in ranks if ranks[index] == rank] for rank in range(max(ranks.values()) + 1)]
    places = {
        index: (column - (len(row) - 1) / 2, rank)
        for rank, row in enumerate(rows)
        for column, index in enumerate(row)
    }
    across = max(map(len, rows))
    with drawing(2.6 * across + 2, 0.95 * len(rows) + 0.5) as figure:
        axes = figure.add_axes(
            (0, 0, 1, 1), xlim=(-across / 2 - 0.4, across / 2 + 0.4), ylim=(-0.7, len(rows) - 0.3)
        )
        axes.set_axis_off()
        figure.set_layout_engine("none")
        boxes: dict[int, Any] = {}
        for index, place in places.items():
            group = network.groups[index]
            context = ", with context" if index in layout.senders(index) else ""
            style = {
                "boxstyle": "round,pad=0.4",
                "fc": "#e8e8e8" if isinstance(layout.clocks[index], Once) else "white",
                "ec": "#333",
            }
            boxes[index] = axes.text(
                *place,
                f"{group.name}\n{sizes[index]:,} {group.kind}{context}",
                ha="center",
                va="center",
                bbox=style,
            )
        for index, (x, y) in places.items():
            for projection in layout.incoming[index]:
                sender = layout.source(projection)
                if sender == index or sender not in places:
                    continue
                late = projection.timing == Timing.PREVIOUS and index in layout.layers
                bend = 0.45 if late or y - places[sender][1] > 1 else 0
                arrow = {
                    "arrowstyle": "-|>",
                    "color": COLOURS[late],
                    "linestyle": "--" if late else "-",
                    "connectionstyle": f"arc3,rad={bend}",
                }
                patches = {"patchA": boxes[sender].get_bbox_patch(), "patchB": boxes[index].get_bbox_patch()}
                axes.annotate("", (x, y), places[sender], arrowprops=arrow | patches)
        figure.text(
            0.01, 0.01, "Grey layers run once a word. Dashed arrows come from the step before.", fontsize=7
        )
        save_figure(figure, output, _KIND, force)
