"""The checked model: every name in it has a meaning, and the lowering builds a network from it."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from attrs import frozen

from netc.base.diagnostics import Report
from netc.checking.chains import Chains, check_chains
from netc.checking.codings import coded_columns
from netc.checking.events import check_events, declare_events
from netc.checking.frames import check_plan
from netc.checking.layers import Draft, check_layers, declare_layers
from netc.checking.names import distinct
from netc.checking.parameters import Parameters
from netc.checking.parts import part_drafts, rewire
from netc.checking.settings import (
    FIXED_POOLS,
    PoolSettings,
    check_pools,
    check_run,
    declare_lines,
    declare_reading,
)
from netc.checking.slips import check_slips
from netc.checking.sounds import check_sounds
from netc.checking.symbols import check_symbols
from netc.checking.tables import SourceTable, check_tables
from netc.checking.training import check_phases, declare_phases
from netc.checking.words import Words, check_words
from netc.ir.coding import Coding
from netc.ir.groups import Mix
from netc.ir.network import Network
from netc.ir.recipe import Phase
from netc.ir.stages import Events
from netc.ir.task import Slip
from netc.syntax import tree
from netc.syntax.program import Program

_MAKE_LAYERS = (tree.Layer, tree.Corpus, tree.Train, tree.Part)
_MAKE_NODES = (tree.Pool, tree.Nodes, tree.TableNodes, tree.Stem, tree.Suffixes, tree.Chain, tree.Respond)
_MAKE_POOLS = (
    *_MAKE_NODES,
    *(
        tree.Run,
        tree.Link,
        tree.Line,
        tree.Target,
        tree.AnyTarget,
        tree.Prime,
        tree.Priming,
        tree.Phrase,
        tree.Stimulus,
        tree.Version,
    ),
)
_NEED_LAYERS = (tree.Symbols, tree.Latency, tree.Score, tree.Replace, tree.Decide, tree.Reading, tree.Vote)
_NEED_SLOTS = (tree.Slots, tree.Features)
_NEED_SOUNDS = (tree.Sounds, tree.Archiphoneme, tree.Clusters, tree.Harmony, tree.Feature, tree.Slip)
_NEED_POOLS = (tree.Dimension, tree.Context, tree.Forbid, tree.Compete)


@frozen
class Model:
    program: Program
    parameters: Parameters
    parts: Mapping[tree.Part, Network]
    layers: dict[str, Draft]
    events: Events | None  # the clock of all layers, if their patterns come as examples
    reading: str  # the output that is decoded; empty without layers
    phases: tuple[Phase, ...]
    pools: dict[str, PoolSettings]  # empty if nothing runs in time
    tables: dict[str, SourceTable]
    chains: Chains
    words: Words
    slips: tuple[Slip, ...]

    @property
    def lacks_tables(self) -> bool:
        """Whether some could not be read."""
        return len(self.tables) < len(self.program.all(tree.Table))


def check_model(program: Program, parts: Mapping[tree.Part, Network], report: Report) -> Model:
    has_layers = program.has(*_MAKE_LAYERS)
    has_pools = program.has(*_MAKE_POOLS) or not has_layers
    # Every name is declared before any formula is worked out, since statements come in any order.
    parameters = Parameters(program, report)
    statements = declare_layers(program, parameters, report)
    recipe = declare_phases(program, parameters, report)
    events = declare_events(program, statements, parameters, report)
    if has_layers and not events:
        declare_reading(program, parameters, report, parts.values())
    if has_pools:
        check_run(program, parameters, report)
        declare_lines(program, parameters, report)
    pools = check_pools(program, parameters, report) if has_pools else {}

    borrowed = {
        name: draft for pair in parts.items() for name, draft in part_drafts(*pair, parameters).items()
    }
    alphabets = check_symbols(program, coded_columns(statements.values()), report)
    layers = check_layers(program, statements, alphabets, parameters, report, borrowed)
    if events:
        check_events(program, statements, layers, parameters, report)
    rewire(layers, program.all(tree.Replace), report)
    phases = check_phases(recipe, parameters, report)
    chains = check_chains(program, layers, report)
    reading = _reading(program, layers, chains, report) if has_layers else ""
    spoken = _spoken_coding(layers, reading) if chains.plan else None
    if chains.spoken and reading in layers and (coding := _spoken_coding(layers, reading)) and coding.along:
        report.error(
            chains.spoken.output.span, "a chain cannot speak an aligned output", "code it with 'end' instead"
        )
    if chains.plan:
        check_plan(chains, chains.plan, report)
    if chains.sounds and (coding := _spoken_coding(layers, reading)) and (coding.ahead or not coding.softmax):
        title = f"only an output with one sound a step can be said so, and '{reading}' is not one"
        hint = "code it as: symbols(COLUMN) with softmax, end; or write: selects syllables of"
        report.error(chains.sounds.output.span, title, hint)
    words = check_words(program, chains, check_sounds(program, spoken, report), report)
    if events and has_pools:
        report.error(program.span_of(*_MAKE_POOLS), "pools cannot be joined to layers that step with events")
    elif has_layers and has_pools:
        _check_joint(program, layers, pools, chains, report)
    if not has_layers and program.has(tree.AnyTarget):
        title = "a target without a name is any string that layers read, and the model has none"
        report.error(program.span_of(tree.AnyTarget), title, "name it, as in: target cat { ... }")
    if not has_layers:
        _warn_of_idle(program, _NEED_LAYERS, "layers", report)
    else:
        _warn_of_idle_symbols(program, layers, report)
    if not events:
        _warn_of_idle(program, _NEED_SLOTS, "slots or tokens", report)
    if not has_pools:
        _warn_of_idle(program, _NEED_POOLS, "stems", report)
    elif not (chains.positions or program.has(tree.Stem)):
        _warn_of_idle(program, (tree.Forbid,), "stems", report)
    _warn_of_replaced(program, report)
    if not (chains.positions or chains.plan or program.has(tree.Stem)):
        _warn_of_idle(program, _NEED_SOUNDS, "stems", report)
    tables, slips = check_tables(program, report), check_slips(program, report)
    return Model(
        program, parameters, parts, layers, events, reading, phases, pools, tables, chains, words, slips
    )


def _reading(program: Program, layers: Mapping[str, Draft], chains: Chains, report: Report) -> str:
    """The output that a chain speaks, or the first that votes, or else the last."""
    outputs = [name for name, draft in layers.items() if draft.is_output]
    if voters := voters_of(program):
        _check_voters(program, voters, outputs, layers, report)
        return voters[0].text
    if chains.spoken:
        spoken = chains.spoken.output
        if spoken.text not in outputs:
            report.unknown(spoken.span, "output", spoken.text, outputs)
        return spoken.text
    if not outputs and not report.errors:
        hint = "add one, as in: output said = symbols(spelling) with end from LAYER"
        report.error(program.start, "this model has no output", hint)
    return outputs[-1] if outputs else ""


def voters_of(program: Program) -> tuple[tree.Name, ...]:
    votes = program.all(tree.Vote)
    return votes[-1].outputs if votes else ()


def _check_voters(
    program: Program,
    voters: Sequence[tree.Name],
    outputs: Collection[str],
    layers: Mapping[str, Draft],
    report: Report,
) -> None:
    kinds: set[tuple[object, bool, bool, type]] = set()
    for name in distinct(report, "voter", voters).values():
        if name.text not in outputs:
            report.unknown(name.span, "output", name.text, outputs)
        elif coding := _spoken_coding(layers, name.text):
            kinds.add((coding.alphabet, coding.stress, coding.ahead, type(coding)))
        else:
            kinds.add((None, False, False, Coding))
    if len(kinds) > 1 or any(kind is not Coding or not alphabet for alphabet, _, _, kind in kinds):
        report.error(
            voters[0].span, "voters say one column, symbol by symbol, and all with stress or all without"
        )
    if program.has(*_MAKE_POOLS):
        report.error(voters[0].span, "pools take one output, so there can be no vote")


def _spoken_coding(layers: Mapping[str, Draft], output: str) -> Coding | None:
    draft = layers[output]
    if isinstance(draft.rule, Mix) and draft.wires[0].layer in layers:
        return layers[draft.wires[0].layer].coding
    return draft.coding


def _check_joint(
    program: Program,
    layers: Mapping[str, Draft],
    pools: Mapping[str, PoolSettings],
    chains: Chains,
    report: Report,
) -> None:
    """Layers and pools make one network if the chains speak what the layers read."""
    if not chains.spoken and not report.errors:
        hint = "let a chain speak an output, as in: first selects syllables of OUTPUT through CHAIN"
        title = "nothing joins this to the model's layers"
        if not program.has(*_MAKE_NODES):
            title = "this is for pools that run in time, and the model has only layers"
        report.error(program.span_of(*_MAKE_POOLS), title, hint)
    if program.has(tree.Stem, tree.Target, tree.Prime, tree.Stimulus):
        title = "a model with layers takes its targets at their inputs"
        report.error(program.span_of(tree.Stem, tree.Target, tree.Prime, tree.Stimulus), title)
    if program.has(tree.Decide):
        hint = "write 'respond word from POOL above X', and the same for nonword"
        report.error(program.span_of(tree.Decide), "a model that runs in time decides by a race", hint)
    if program.has(tree.Latency):
        title = "the latency of a model that runs in time is the step of its first output"
        hint = "bring the layers in as a part; for milliseconds, write: latency naming { slope = 5 }"
        report.error(program.span_of(tree.Latency), title, hint)
    for name, draft in layers.items():
        if chains.spoken and name in (*pools, *FIXED_POOLS):
            report.error(
                draft.at.span, f"'{name}' names both a layer and a pool", "bring the layers in as a part"
            )


def _warn_of_idle_symbols(program: Program, layers: Mapping[str, Draft], report: Report) -> None:
    coded = {
        *coded_columns(program.all(tree.Layer)),
        *(d.coding.alphabet.column for d in layers.values() if d.coding),
    }
    for name in (statement.name for statement in program.all(tree.Symbols)):
        if name.text not in coded and name.span.file is program.start.file:
            report.warn(
                name.span, f"this has no effect, since no input or output codes '{name.text}'", "remove it"
            )


def _warn_of_replaced(program: Program, report: Report) -> None:
    """The last of these counts, so that a file can replace an imported one."""
    for kind in (tree.Corpus, tree.Stimulus, tree.Vote):
        written = (
            each for each in program.all(kind) if not (isinstance(each, tree.Corpus) and each.is_given)
        )
        for earlier, later in pairwise(program.spans[id(statement)] for statement in written):
            if earlier.file is later.file:
                report.warn(
                    earlier, f"this has no effect, since line {later.line} replaces it", "remove one of them"
                )


def _warn_of_idle(program: Program, kinds: tuple[type, ...], lacking: str, report: Report) -> None:
    for statement in program.statements:
        if isinstance(statement, kinds):
            report.warn(
                program.spans[id(statement)],
                f"this has no effect, since the model has no {lacking}",
                "remove it",
            )
