"""Chooses the nodes that a page draws, and gives their activations, their links and the key to their names."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from netc import pictures
from netc.base import limits
from netc.ir.arrays import NONE
from netc.ir.groups import Role
from netc.ir.morphology import ABSENT, Morphology
from netc.ir.names import find_groups
from netc.ir.network import Network
from netc.ir.projections import Timing
from netc.ir.stages import Kind
from netrun.kernels.arrays import Array
from netrun.viewer.causes import damage
from netrun.viewer.runs import Run
from netrun.viewer.scene import Link, LinkKind, Node, Pool, Scene

# These keep a page for one run under 2 MB, whatever the network.
MOST_STEPS = 800
_MOST_NODES = 220
_MOST_LINKS = 2500
_SMALL = 100  # nodes, of a network that is drawn whole
_LEADERS = 5  # of a pool, in a larger one
_FAINT = 0.05  # a node that stays below this took no part
_SHARE = 0.25  # of its pool's leader: the same
_COPY = re.compile(r"(.+)\.(\d+)")  # of a node that was declared as NAME * N

_ROLES = {
    Role.STEM: "The words. The target's, and any competitor's, are switched on at the start.",
    Role.FORM: "The grammatical form that was asked for.",
    Role.CLASS: "What kind of stem this is, which decides the shapes of its morphs.",
    Role.STEM_MORPH: "The shapes of the stems.",
    Role.AFFIX: "The shapes of one suffix or prefix. A capital stands for a vowel that harmony fills in.",
    Role.PLAN: "One syllable of what the layers read, waiting for its turn.",
    Role.TURN: "How far each word's turn has come. A word reaches the syllables in proportion to it.",
    Role.OVERDUE: "Sounds that were planned but not said. They press to be said in the next word.",
    Role.HARMONY: "Each vowel that is said switches its own node on, which holds the opposite vowels back in suffixes.",
}


def add_network(scene: Scene, run: Run) -> None:
    """It is drawn as it was before any lesion, so that the damage shows."""
    whole = run.intact if run.simulator.conditions.lesions else run
    network = whole.network
    named = {label for note in scene.notes for label in note.nodes}
    named |= {label for selection in scene.selections for label in selection.nodes[:1]}
    named |= {morph.node for morph in scene.morphs}
    labels = _leading(run) | named | (_leading(whole) - run.node_of.keys() if whole is not run else set())
    shown = _without_copies(
        network, {whole.node_of[label] for label in labels if label in whole.node_of}, named
    )
    left = [label for label in whole.labels(*shown) if label in run.node_of]
    trace = run.activations([run.node_of[label] for label in left])[: MOST_STEPS + 1]
    values = dict(zip(left, trace.T.astype(float).round(4).tolist(), strict=True))
    lesions = [
        (find_groups(network, lesion.receiver), damage(lesion)) for lesion in run.simulator.conditions.lesions
    ]

    def drawn(pool: pictures.Pool) -> Pool:
        group = int(network.group_of[pool.nodes[0]])
        is_control = network.groups[group].role == Role.CONTROL
        nodes = [
            Node(
                label,
                shown[node],
                values.get(label, []),
                is_control,
                label not in values,
                run.criteria.get(group),
            )
            for node, label in zip(pool.nodes, whole.labels(*pool.nodes), strict=True)
        ]
        size = len(nodes) if is_control or len(network.names) <= _SMALL else len(network.nodes_of(group))
        return Pool(pool.caption, nodes, size, "; ".join(text for groups, text in lesions if group in groups))

    upper, lower = pictures.rows_of(network, shown, run.job.network)
    scene.rows, scene.control_rows = ([list(map(drawn, row)) for row in rows] for rows in (upper, lower))
    row_of = {node: index for index, row in enumerate(upper) for pool in row for node in pool.nodes}
    scene.links = list(_links(run, whole, row_of))[:_MOST_LINKS]
    scene.terms = dict(_terms(whole, shown))


def _leading(run: Run) -> set[str]:
    """The nodes that took part: all of a small network's pools that stirred, and of a large one the leaders of each."""
    network = run.network
    count = len(network.names)
    parts = np.array_split(np.arange(count), 1 + count * len(run.steps) * 2 // limits.TRACE_CELLS)
    peaks = np.concatenate([run.activations(part).max(axis=0) for part in parts])
    contested = {int(network.group_of[contest.winner]) for contest in run.contests}
    unreached = {area.group for state in network.ticks.states for area in state.areas} - contested
    leaders = []
    for index, group in enumerate(network.groups):
        nodes = np.array(network.nodes_of(index), int)
        if not peaks[nodes].any() and group.role == Role.PLAIN:
            continue
        if count <= _SMALL or group.role == Role.HARMONY:
            leaders.append(nodes)
        elif len(nodes) and index not in unreached and group.role not in (Role.VALVE, Role.DUE, Role.CONTROL):
            leaders.append(nodes[_risen(peaks[nodes])])
    # Pools differ in scale, so each one's first comes before any other's second.
    by_rank = sorted((rank, node) for nodes in leaders for rank, node in enumerate(nodes.tolist()))
    chosen = {node for _, node in by_rank}
    if count > _SMALL:
        chosen -= {*_usual_variants(run), *(node for node in chosen if _is_absence(run, node))}
        chosen = set([node for _, node in by_rank if node in chosen][:_MOST_NODES])
    return set(run.labels(*chosen, *_controls(run)))


def _risen(peaks: Array) -> Array:
    """The places of a pool's leaders, above whatever lifts a whole pool and whatever noise does."""
    rise = peaks - (np.quantile(peaks, 0.25) if len(peaks) > 2 * _LEADERS else 0)
    order = np.argsort(-rise, kind="stable")[:_LEADERS]
    return np.asarray(order[rise[order] > max(_FAINT, _SHARE * rise.max())])


def _is_absence(run: Run, node: int) -> bool:
    """A form that the word does not have, or the empty morph that stands for it."""
    return (run.role_of(node), run.network.names[node]) in ((Role.FORM, ABSENT), (Role.AFFIX, "nothing"))


def _controls(run: Run) -> Iterator[int]:
    """The control nodes that the run came to, and the valves that let it."""
    assert run.replay.pools
    states = run.network.ticks.states
    passed = {choice.state for choice in run.replay.pools.choices()} - {NONE}
    for index in passed:
        if states[index].node != NONE:
            yield states[index].node
        elif index + 1 in passed and states[index + 1].node != NONE:
            yield from (route.valve for route in states[index].routes)


def _usual_variants(run: Run) -> list[int]:
    """They are on in every word that asks for nothing special."""
    whole = run.job.network
    morphology = whole.port(Morphology)
    firsts = (
        whole.labels[d.first_node]
        for d in (morphology.dimensions if morphology else ())
        if d.kind == "variant"
    )
    pools = [label.rpartition(".") for label in firsts]
    copies = ["", *(f".word{word + 1}" for word in range(1, run.item.words))]
    labels = (f"{pool}{copy}.{tag}" for pool, _, tag in pools for copy in copies)
    return [run.node_of[label] for label in labels if label in run.node_of]


def _without_copies(network: Network, nodes: set[int], named: Collection[str]) -> dict[int, str]:
    """With the text of each. One node stands for all the copies of it, unless a sentence names another."""
    texts = {node: network.names[node][:30] for node in sorted(nodes)}
    copies = {
        node: (network.group_of[node], found[1]) for node in texts if (found := _COPY.fullmatch(texts[node]))
    }
    counts = Counter(copies.values())
    for original, count in counts.items():
        own = [node for node in copies if copies[node] == original]
        kept = next((node for node in own if network.labels[node] in named), own[0])
        if count > 1:
            texts = {node: text for node, text in texts.items() if node == kept or node not in own}
            texts[kept] += f" (of {count})"
    return texts


def _links(run: Run, whole: Run, row_of: dict[int, int]) -> Iterator[Link]:
    """One for each pair of nodes in different rows. Where there are two, the one that is worse damaged."""
    before = _weights_between(whole, list(row_of))
    after = before
    if whole is not run:
        after = _weights_between(
            run, [run.node_of[label] for label in whole.labels(*row_of) if label in run.node_of]
        )
    by_severity: list[LinkKind] = ["inhibits", "excites", "changed", "removed"]
    pairs: dict[frozenset[str], Link] = {}
    for (sender, receiver), weight in before.items():
        if weight and row_of[whole.node_of[sender]] != row_of[whole.node_of[receiver]]:
            now = after.get((sender, receiver), 0)
            kind: LinkKind = "excites" if weight > 0 else "inhibits"
            if now != weight:
                kind = "changed" if now else "removed"
            known = pairs.get(frozenset((sender, receiver)))
            if not known or by_severity.index(kind) > by_severity.index(known.kind):
                pairs[frozenset((sender, receiver))] = Link(sender, receiver, kind)
    yield from pairs.values()


def _weights_between(run: Run, nodes: list[int]) -> dict[tuple[str, str], float]:
    """With the links by which a vowel switches harmony on."""
    links, labels = run.network.links, run.network.labels
    # A link to a whole pool is drawn where that pool is one node.
    firsts = np.array(run.network.first_node)
    receivers = np.concatenate([np.arange(len(labels)), np.where(np.diff(firsts) == 1, firsts[:-1], NONE)])[
        links.receiver
    ]
    own: Array = np.flatnonzero(np.isin(links.sender, nodes) & np.isin(receivers, nodes))
    own = own[(links.timing[own] != Timing.ON_SELECTION) | (run.weights[own] > 0)]
    weights: dict[tuple[str, str], float] = {}
    for link in own.tolist():
        pair = (labels[links.sender[link]], labels[receivers[link]])
        weights[pair] = weights.get(pair, 0) + float(run.weights[link])
    return weights


def _terms(run: Run, shown: Collection[int]) -> Iterator[tuple[str, str]]:
    network = run.network
    groups = dict.fromkeys(network.group_of[sorted(shown)].tolist())
    for state in network.ticks.states:
        if state.node != NONE and state.node in shown and state.areas and state.areas[0].group in groups:
            caption = pictures.caption_of(network.groups[state.areas[0].group])
            action = "says one of these" if state.kind == Kind.SAY else "selects one of these"
            yield (
                caption,
                f"The control node {network.names[state.node]} {action}{_of_morph(run, state.areas[0].group)}.",
            )
    for index in groups:
        group = network.groups[index]
        if group.role in _ROLES:
            yield pictures.caption_of(group), _ROLES[group.role]
    if any(network.groups[index].role == Role.VALVE for index in groups):
        yield (
            "valves",
            "Before an optional control node, enter and skip compete, and the winner decides whether it is used.",
        )


def _of_morph(run: Run, group: int) -> str:
    """Which slot of the word a pool of syllables belongs to."""
    network = run.job.network
    senders = [
        network.groups[p.sender] for p in network.projections if p.receiver == group and p.sender != NONE
    ]
    morphs = [sender for sender in senders if sender.role in (Role.STEM_MORPH, Role.AFFIX)]
    return f": a syllable of the {pictures.caption_of(morphs[0]).removesuffix('s')}" if morphs else ""
