"""Targets, stimuli and versions that are declared by hand."""

from netc.checking.names import by_name, distinct
from netc.ir.arrays import Ints
from netc.ir.trials import SHARES, Target, Trials, Version
from netc.lowering.graph import Graph, level_of
from netc.syntax import tree

UNLISTED = "other"  # the category of an output that a target does not list


def lower_trials(graph: Graph, final: Ints) -> Trials:
    program, report = graph.model.program, graph.report
    targets = by_name(report, "target", program.all(tree.Target)).values()
    versions = by_name(report, "version", program.all(tree.Version)).values()
    stimulus = [name for statement in program.all(tree.Stimulus)[-1:] for name in statement.pools]

    def nodes(names: tuple[tree.Name, ...]) -> list[int]:
        found = []
        for name in names:
            found += graph.members(graph.find(name))
            if any(level_of(graph.labels[node]) in ("controls", "constant") for node in found):
                report.error(name.span, "only its chain can change a control node")
                return []
        return final[found].tolist()  # type: ignore[no-any-return]

    def target(statement: tree.Target) -> Target:
        starts = [part for part in statement.parts if isinstance(part, tree.Start)]
        responses = [part for part in statement.parts if isinstance(part, tree.Response)]
        distinct(report, "response", (output for response in responses for output in response.outputs))
        otherwise = [response.name for response in responses if not response.outputs]
        for name in otherwise[1:]:
            report.error(name.span, "only one response can be 'otherwise'")
        return Target(
            statement.name.text,
            tuple(
                (node, graph.parameters.index_of(start.activation))
                for start in starts
                for node in nodes(start.nodes)
            ),
            {output.text: response.name.text for response in responses for output in response.outputs},
            otherwise[0].text if otherwise else UNLISTED,
        )

    for name in stimulus:
        if name.text not in graph.pools or name.text not in graph.model.pools:
            report.unknown(
                name.span, "pool with nodes called", name.text, graph.model.pools.keys() & graph.pools
            )
    shares = [round(min(1000, version.percent.literal) * SHARES / 100) for version in versions]
    if shares and (sum(shares) != SHARES or not all(shares)):
        total = f"the versions take {100 * sum(shares) / SHARES:g}% of the trials"
        report.error(next(iter(versions)).percent.span, total, "each needs at least 0.1%, and together 100%")
    if graph.model.words.stems and (declared := [*(t.name for t in targets), *stimulus]):
        report.error(declared[0].span, "a model with stems takes its targets from them")
    return Trials(
        tuple(map(target, targets)),
        tuple(list(graph.pools).index(name.text) for name in stimulus if name.text in graph.pools),
        tuple(
            Version(v.name.text, share, tuple(nodes(v.without)))
            for v, share in zip(versions, shares, strict=True)
        ),
    )
