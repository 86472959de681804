"""Takes a compiled network's layers into another, and rewires them."""

from collections.abc import Iterable, Mapping

from attrs import evolve

from netc.base.diagnostics import Report
from netc.checking.layers import Draft, Wire
from netc.checking.parameters import Parameters
from netc.ir.arrays import NONE
from netc.ir.coding import Coding
from netc.ir.layers import Via
from netc.ir.network import Network
from netc.syntax import tree


def bare(coding: Coding) -> Coding:
    """A coding as a source declares it, before a corpus gives it units."""
    return evolve(coding, units=(), groups=())


def part_drafts(part: tree.Part, network: Network, parameters: Parameters) -> dict[str, Draft]:
    """The part's settings become constants, since its weights depend on them."""
    assert network.layers
    graph, values, prefix = network.layers, network.values(), part.name.text
    numbers = list(values.values())

    def constant(parameter: int) -> int:
        return NONE if parameter == NONE else parameters.derived(numbers[parameter])

    drafts = {}
    for layer in graph.layers:
        name = f"{prefix}.{layer.name}"
        wires = []
        for source in layer.sources:
            sender = f"{prefix}.{graph.layers[source.layer].name}"
            timing = "same" if source.via == Via.WORD else source.via.name.lower()
            wires.append(
                Wire(
                    sender,
                    timing,
                    part.name._replace(text=sender),
                    block=f"{prefix}:{graph.block_name(layer, source)}",
                )
            )
        fields = {key: constant(getattr(layer, key)) for key in ("size", "dropout", "width")}
        gain = tuple(
            values.get(term, term) if isinstance(term, str) and term != "frequency" else term
            for term in layer.gain
        )
        drafts[name] = Draft(
            part.name._replace(text=name),
            layer.operation,
            wires,
            None if layer.coding == NONE else bare(graph.codings[layer.coding]),
            layer.reverse,
            {
                **fields,
                "activation": layer.activation,
                "gain": gain,
                "frozen": part.frozen or layer.frozen,
                "bias_block": f"{prefix}:{graph.block_name(layer, None)}",
            },
            "" if layer.store == NONE else f"{prefix}.{graph.layers[layer.store].name}",
        )
    return drafts


def rewire(drafts: Mapping[str, Draft], statements: Iterable[tree.Replace], report: Report) -> None:
    """Let the layers of a part receive another layer in place of one of their own."""
    for statement in statements:
        old, new = statement.old, statement.new
        missing = [name for name in (old, new) if name.text not in drafts]
        for name in missing:
            report.unknown(name.span, "layer", name.text, drafts)
        senders = (old.text, f"{old.text}.dropout")
        wires = [
            w
            for name, draft in drafts.items()
            for w in draft.wires
            if w.block and w.layer in senders and name not in senders
        ]
        if not missing and not wires:
            report.error(old.span, f"no other layer of a part receives '{old.text}'")
        for wire in wires if not missing else ():
            wire.layer, wire.at = new.text, new
