"""Puts a model's parts together: first the layers, and then the pools that run in time."""

from msgspec.structs import replace

from netc.base.diagnostics import Report
from netc.checking.model import Model
from netc.checking.settings import LINE, PHRASE
from netc.ir.arrays import floats
from netc.ir.groups import DYNAMICS, Dynamics
from netc.ir.network import PRIME_SETTINGS, RIVAL_FORM, RUN_SETTINGS, Network
from netc.ir.ports import Port
from netc.ir.stages import Phrasing, Stage, Ticks
from netc.ir.task import DECISION, NONWORD, Line, Task
from netc.lowering import by_hand, chains, idle, suspects
from netc.lowering.features import add_features
from netc.lowering.graph import Graph
from netc.lowering.harmony import add_harmony
from netc.lowering.layers import with_layers
from netc.lowering.patterns import lower_any_target, lower_patterns, lower_versions
from netc.lowering.plans import Plans
from netc.lowering.readings import ReadPools
from netc.lowering.rimes import add_rimes
from netc.lowering.words import SelectionNetwork
from netc.syntax import tree


def lower(name: str, model: Model, report: Report) -> Network:
    """Raises the errors of checking too, so that one pass shows as many as can be known."""
    if report.errors and (model.layers or not model.chains.chains):
        report.stop_on_errors()
    network = Network(name, (), (), (), (), (), (), Task(slips=model.slips))
    if model.layers:
        network = with_layers(network, model, report)
    if model.pools:
        network = _with_pools(network, model, report)
    parameters = model.parameters.finish()
    report.stop_on_errors()
    return replace(network, dependencies=tuple(model.program.dependencies), parameters=parameters)


def _with_pools(network: Network, model: Model, report: Report) -> Network:
    graph = Graph(model, report, first_group=len(network.groups))
    for name in (*RUN_SETTINGS, *PRIME_SETTINGS):
        model.parameters.index(name)
    if model.words.stems:
        model.parameters.find(RIVAL_FORM)
    is_sound = not report.errors
    chains.add_controls(graph)
    selection = SelectionNetwork(graph)
    plans = Plans(graph)
    read = ReadPools(graph, network)
    add_features(graph)
    add_rimes(graph, selection.stem_morphs)
    errors = len(report.errors)
    by_hand.add_nodes(graph)
    if model.program.has(tree.TableNodes) and (len(report.errors) > errors or model.lacks_tables):
        report.stop_on_errors()  # whole pools are missing
    add_harmony(graph, selection.syllables)
    if is_sound:  # after an error some nodes are missing, and links to them would only add false errors
        by_hand.add_links(graph, read)
        read.warn_of_unspoken_words()
    areas = chains.add_areas(graph)
    race = chains.race_areas(graph)
    groups = (*network.groups, *graph.finished_groups())
    final = graph.numbering()
    places = chains.places_of(graph)
    ports: list[Port] = lower_patterns(graph, final, places) if is_sound else []
    versions = lower_versions(graph, final) if is_sound else ()
    inputs = lower_any_target(graph, final, places, network.layout.measures()) if is_sound else ()
    report.stop_on_errors()
    if model.words.stems:
        ports.append(morphology := selection.morphology(final))
        suspects.warn_of_missing_forms(model.words, morphology, report)
    if model.chains.plan:
        ports.append(model.words.phonology)
    if not ports and not model.layers:
        report.warn(
            model.program.start,
            "this model has nothing to produce",
            "declare a stem, as in: stem lintu = lintu",
        )
    preset = tuple(int(final[node]) for node in graph.preset)
    clock = Ticks(
        chains.states(graph, places, areas, final), preset, selection.lead, versions, race, _phrasing(model)
    )
    links, spare_links = graph.finished_links(final)
    nodes = graph.members(graph.pools)
    network = replace(
        network,
        groups=groups,
        stages=(*network.stages, Stage(tuple(range(graph.first_group, len(groups))), clock)),
        ports=(*network.ports, *ports),
        task=replace(network.task, inputs=inputs, lines=_lines(model, clock, report)),
        links=links,
        spare_links=spare_links,
        frequency=floats(graph.frequency.get(node, 0) for node in nodes),
        familiarity=floats(graph.familiarity.get(node, 0) for node in nodes),
    )
    planned = (*plans.projections(network.task.reading, final), *read.projections())
    suspects.warn_of_unreachable_nodes(graph, network, final, [p.receiver for p in planned])
    listed = (
        graph.located(projection, groups) for projection in links.projections(network.group_of, len(groups))
    )
    idle.warn_of_idle_declarations(graph, network)
    return replace(network, projections=(*network.projections, *planned, *listed))


def _phrasing(model: Model) -> Phrasing | None:
    if not (model.words.stems and model.program.has(tree.Phrase)):
        return None
    parameters = model.parameters
    setting = {name: parameters.index(f"phrase.{name}") for name in PHRASE}
    setting["frequency_weight"] = parameters.find("syllables.frequency_weight")
    zero, one = parameters.derived(0.0), parameters.derived(1.0)
    still = dict.fromkeys(DYNAMICS, zero) | {"ceiling": one}
    turns = Dynamics(**still | {"decay": setting.pop("rise")})
    overdue = Dynamics(**still | {"decay": setting.pop("urge"), "threshold": parameters.derived(0.5)})
    return Phrasing(**setting, turns=turns, due=Dynamics(**still), overdue=overdue, zero=zero, one=one)


def _lines(model: Model, clock: Ticks, report: Report) -> dict[str, Line]:
    lines = {}
    for task in (statement.name for statement in model.program.all(tree.Line)):
        if task.text == DECISION and not any(area.response == NONWORD for area in clock.areas):
            report.warn(task.span, f"this has no effect, since nothing can answer '{NONWORD}'", "remove it")
        else:
            lines[task.text] = Line(*(model.parameters.index(f"{task.text}.{name}") for name in LINE))
    return lines
