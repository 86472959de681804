"""A checked localist model: what the lowering builds its nodes from."""

from attrs import frozen

from netc.base.diagnostics import Report
from netc.checking.chains import Chains, check_chains
from netc.checking.parameters import Parameters
from netc.checking.settings import PoolSettings, check_pools, check_run
from netc.checking.sounds import check_sounds
from netc.checking.words import Words, check_words
from netc.syntax import tree
from netc.syntax.program import Program


@frozen
class Model:
    program: Program
    parameters: Parameters
    pools: dict[str, PoolSettings]
    chains: Chains
    words: Words


def check_model(program: Program, parameters: Parameters, report: Report) -> Model:
    check_run(program, parameters, report)
    pools = check_pools(program, parameters, report)
    chains = check_chains(program, report)
    words = check_words(program, chains, check_sounds(program, report), report)
    return Model(program, parameters, pools, chains, words)


_LOCALIST = (
    *(tree.Run, tree.Pool, tree.Nodes, tree.Link, tree.Stem, tree.Suffixes),
    *(tree.Chain, tree.Target, tree.Stimulus, tree.Version),
)
_ABOUT_STEMS = (
    *(tree.Sounds, tree.Archiphoneme, tree.Clusters, tree.Harmony),
    *(tree.Dimension, tree.Context, tree.Forbid, tree.Compete),
)
_TRAINABLE = (tree.Layer, tree.Corpus, tree.Train, tree.Part)
_ABOUT_LAYERS = (tree.Symbols, tree.Latency, tree.Score, tree.Replace, tree.Decide)


def is_trainable(program: Program, report: Report) -> bool:
    """Which family a model belongs to. A statement of the other family gets a diagnostic."""
    trainable = any(isinstance(statement, _TRAINABLE) for statement in program.statements)
    if trainable and (stray := next((s for s in program.statements if isinstance(s, _LOCALIST)), None)):
        hint = "a model is made either of layers, or of stems, pools and chains"
        report.error(program.spans[id(stray)], "this statement belongs in a localist model", hint)
    for statement in program.statements:
        if isinstance(statement, _ABOUT_STEMS if trainable else _ABOUT_LAYERS):
            lacking = "stems" if trainable else "layers"
            report.warn(
                program.spans[id(statement)],
                f"this has no effect, since the model has no {lacking}",
                "remove it",
            )
    return trainable
