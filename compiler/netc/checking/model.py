"""A checked localist model: what the lowering builds its nodes from."""

from attrs import frozen

from netc.base.diagnostics import Report
from netc.checking.chains import Chains, check_chains
from netc.checking.parameters import Parameters
from netc.checking.settings import PoolSettings, check_pools, check_run
from netc.checking.sounds import check_sounds
from netc.checking.words import Words, check_words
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
