"""Takes a compiled network's layers into another, under a prefix, and rewires them."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from netc.base.diagnostics import Report
from netc.checking.layers import Draft, Wire
from netc.checking.parameters import Parameters
from netc.ir import groups as rules
from netc.ir.arrays import NONE
from netc.ir.network import Network
from netc.ir.projections import Dense, Timing
from netc.ir.stages import Symbols
from netc.syntax import tree


def part_drafts(part: tree.Part, network: Network, parameters: Parameters) -> dict[str, Draft]:
    """The part's settings become constants, since its weights depend on them."""
    layout, values, prefix = network.layout, network.values(), part.name.text
    numbers = list(values.values())
    names = [part.name._replace(text=f"{prefix}.{group.name}") for group in network.groups]

    def constant(parameter: int) -> int:
        return NONE if parameter == NONE else parameters.derived(numbers[parameter])

    drafts = {}
    for index, group in enumerate(network.groups):
        clock = layout.clocks[index]
        draft = drafts[names[index].text] = Draft(
            names[index], group.rule, size=constant(group.size), part=prefix
        )
        draft.reverse = isinstance(clock, Symbols) and clock.reverse
        if group.port != NONE:
            draft.coding = network.codings[group.port].bare()
        if bias := layout.biases.get(index):
            draft.bias_block = f"{prefix}:{bias.block}"
            draft.frozen = part.frozen or bias.frozen
        for projection in layout.incoming[index]:
            sender = names[projection.sender]
            timing = Timing.SAME if projection.timing == Timing.HELD else projection.timing
            block = f"{prefix}:{projection.form.block}" if isinstance(projection.form, Dense) else ""
            draft.wires.append(Wire(sender.text, timing, sender, block=block))
        match group.rule:
            case rules.Dropout(rate) | rules.Leaky(rate=rate):
                draft.rule = replace(group.rule, rate=constant(rate))
            case rules.Radial(width, gain):
                columns = network.corpus.variables([])
                parameters.columns |= {name: part.name.span for name in columns if name in gain}
                terms = (values.get(t, t) if isinstance(t, str) and t not in columns else t for t in gain)
                draft.rule = rules.Radial(constant(width), tuple(terms))
            case rules.Blend(code):
                draft.code = names[code].text
    return drafts


def rewire(drafts: Mapping[str, Draft], statements: Iterable[tree.Replace], report: Report) -> None:
    """Let the layers of a part receive another layer in place of one of their own."""
    for statement in statements:
        old, new = statement.old, statement.new
        missing = [name for name in (old, new) if name.text not in drafts]
        for name in missing:
            report.unknown(name.span, "layer", name.text, drafts)
        if missing:
            continue
        senders = (old.text, f"{old.text}.dropout")
        receivers = [draft for name, draft in drafts.items() if draft.part and name not in senders]
        wires = [wire for draft in receivers for wire in draft.wires if wire.layer in senders]
        if not wires:
            report.error(old.span, f"no other layer of a part receives '{old.text}'")
        for wire in wires:
            wire.layer = new.text
            wire.at = new
