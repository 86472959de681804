"""`netc graph`: a figure of a network, or of one word's part of it."""

from typing import Any

import numpy as np

from netc.base.errors import NetcError, normal, unknown
from netc.base.figures import COLOURS, claim_figure, drawing, save_figure
from netc.base.files import PathLike, one_command
from netc.builds import load
from netc.ir import picture
from netc.ir.circuit import Circuit, Kind
from netc.ir.layers import ONCE, LayerGraph, Operation, Via
from netc.ir.network import Network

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
        numbers = list(network.values().values())
        if network.layers:
            if word is not None:
                raise NetcError("a network of layers has no part that belongs to one word")
            _draw_layers(network.layers, numbers, output, force)
        elif network.circuit:
            _draw_circuit(network.circuit, numbers, _chosen(network, network.circuit, word), output, force)


def _chosen(network: Network, circuit: Circuit, word: str | None) -> set[int]:
    chosen, links = np.full(len(circuit.names), word is None), circuit.links
    if word is not None and network.morphology:
        stems = {stem.name: stem.node for stem in network.morphology.stems}
        if normal(word) not in stems:
            raise NetcError(unknown("stem", word, stems))
        chosen[stems[normal(word)]] = True
        chosen = circuit.with_parts(chosen)
    elif word is not None:
        own, single = circuit.find(word), links.receiver < len(chosen)
        touching = single & (np.isin(links.sender, own) | np.isin(links.receiver, own))
        chosen[[*own, *links.sender[touching], *links.receiver[touching]]] = True
    areas = set(circuit.pool_of[chosen].tolist())
    chosen[[state.node for state in circuit.states if state.kind < Kind.JUNCTION and state.area in areas]] = (
        True
    )
    if chosen.sum() > _MOST_NODES:
        raise NetcError(f"{chosen.sum():,} nodes are too many to draw; choose one word's part with --word")
    return set(np.flatnonzero(chosen).tolist())


def _draw_circuit(
    circuit: Circuit, numbers: list[float], chosen: set[int], output: PathLike, force: bool
) -> None:
    from matplotlib.patches import FancyBboxPatch

    laid, links = picture.picture(circuit, chosen), circuit.links
    with drawing(picture.WIDTH / _PIXELS_AN_INCH, (laid.height + 30) / _PIXELS_AN_INCH) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, picture.WIDTH), ylim=(laid.height + 30, 0))
        axes.set_axis_off()
        figure.set_layout_engine("none")
        for link in picture.drawn_links(circuit, laid):
            a, b = sorted(
                (laid.nodes[links.sender[link]], laid.nodes[links.receiver[link]]), key=lambda box: box.y
            )
            inhibits = links.factor[link] * numbers[links.parameter[link]] < 0
            ends = [a.x + a.width / 2, b.x + b.width / 2], [a.y + picture.NODE_HEIGHT, b.y]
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
                    picture.NODE_HEIGHT - 10,
                    "round,pad=5",
                    fc=fill,
                    ec="#333",
                    lw=0.8,
                    zorder=2,
                )
            )
            axes.text(
                box.x + box.width / 2,
                box.y + picture.NODE_HEIGHT / 2,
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


def _draw_layers(spec: LayerGraph, numbers: list[float], output: PathLike, force: bool) -> None:
    sizes, ranks = spec.sizes(numbers), dict[int, int]()
    for index, layer in enumerate(spec.layers):
        if layer.operation != Operation.DROPOUT:
            ranks[index] = max(
                (ranks.get(spec.sender(s), -1) + 1 for s in layer.sources if s.via != Via.PREVIOUS), default=0
            )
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
            layer = spec.layers[index]
            kind = (layer.activation if layer.operation == Operation.UNITS else layer.operation).name.lower()
            context = ", with context" * any(s.layer == index for s in layer.sources)
            style = {
                "boxstyle": "round,pad=0.4",
                "fc": "#e8e8e8" if layer.clock == ONCE else "white",
                "ec": "#333",
            }
            boxes[index] = axes.text(
                *place,
                f"{layer.name}\n{sizes[index]:,} {kind}{context}",
                ha="center",
                va="center",
                bbox=style,
            )
        for index, (x, y) in places.items():
            for source in (s for s in spec.layers[index].sources if spec.sender(s) != index):
                sender, late = spec.sender(source), source.via == Via.PREVIOUS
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
