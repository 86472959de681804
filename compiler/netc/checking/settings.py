"""The settings of a run and of each pool: which exist, their defaults, and their ranges."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from attrs import frozen

from netc.base import limits
from netc.base.diagnostics import Report
from netc.base.errors import listing
from netc.checking.names import restated
from netc.checking.parameters import Parameters
from netc.ir.groups import Activation, Role
from netc.ir.network import Network
from netc.ir.parameters import ANY, Range
from netc.ir.task import TASKS
from netc.syntax import tree
from netc.syntax.program import Program

Specification = Mapping[str, tuple[float | None, Range]]  # a setting's default, if it has one, and range

_FRACTION, _POSITIVE = Range(0, 1), Range(0)

RUN: Specification = {
    "target": (1, _POSITIVE),
    "competitor": (0, _POSITIVE),
    "noise": (0, _POSITIVE),
    "period": (5, Range(1, limits.STEPS, whole=True)),
    "delay": (0, Range(0, limits.STEPS, whole=True)),
    "limit": (1000, Range(1, limits.STEPS, whole=True)),
}

PRIME: Specification = {
    "soa": (5, Range(-limits.STEPS, limits.STEPS, whole=True)),
    "duration": (0, Range(0, limits.STEPS, whole=True)),
    "strength": (1, ANY),
}
PRIME_OF_STEMS: Specification = {**PRIME, "strength": (0.02, ANY)}  # a stem that is driven by 1 wins outright
PHRASE: Specification = {
    "pause": (5, Range(1, limits.STEPS, whole=True)),
    "rise": (0.1, _FRACTION),
    "ahead": (0, _POSITIVE),
    "early": (0, _POSITIVE),
    "linger": (0, _POSITIVE),
    "urge": (0.05, _FRACTION),
}
TICKS = Range(1, 10_000, whole=True)  # in an interval
_TIME = Range(0, limits.STEPS)  # in intervals
SETTLE: Specification = {
    "ticks": (5, TICKS),
    "duration": (2, _TIME),
    "grace": (0, _TIME),
    "change": (0, _POSITIVE),
    "limit": (10, _TIME),
}
EXAMPLES: Specification = {"carry": (0, Range(0, limits.CARRY, whole=True)), "criterion": (0.5, _POSITIVE)}
TASK: Specification = {
    "share": (1, _POSITIVE),
    **dict.fromkeys(("duration", "grace", "release"), (None, _TIME)),
}
READING: Specification = {"threshold": (0.05, _FRACTION)}
THRESHOLD = "reading.threshold"
LINE: Specification = {"intercept": (0, ANY), "slope": (1, Range(1e-9))}
STRONGEST = Range(1, 1000, whole=True)  # units of a layer that reach their nodes
RATE: Specification = {"rate": (0.1, _FRACTION)}

_POOL: Specification = {
    "decay": (0, _FRACTION),
    "threshold": (0, _POSITIVE),
    "inhibition": (0, _POSITIVE),
    "rest": (0, ANY),
    "frequency_rest": (0, ANY),
    "floor": (0, ANY),
    "ceiling": (1, ANY),
    "noisiness": (1, _POSITIVE),
    "noise_growth": (0, _POSITIVE),
    "input": (0, ANY),
    "sustain": (0, ANY),
    "jolt": (0, ANY),
}
_WEIGHT: Specification = {"weight": (None, ANY)}
_FEEDBACK: Specification = {"feedback": (0, ANY)}
_OF_AN_OUTPUT: Specification = {
    "evidence": (None, ANY),
    "confidence": (0, ANY),
    "temperature": (1, Range(0.01, 100)),
    "strongest": (3, STRONGEST),
}
_QUIET: Specification = {"noisiness": (0, _POSITIVE)}

# The levels whose nodes the compiler makes, and the settings that each adds or changes.
LEVELS: Mapping[str, Specification] = {
    "stems": _FEEDBACK,
    "forms": {"rival": (None, _POSITIVE)},
    "classes": {**_WEIGHT, **_QUIET},
    "morphemes": {**_WEIGHT, **_FEEDBACK, "frequency_weight": (0, ANY)},
    "syllables": {**_WEIGHT, **_FEEDBACK, "gradient": (1, _POSITIVE), "frequency_weight": (None, ANY)},
    "plans": {**_WEIGHT, "evidence": (0, ANY), "overlap": (0, ANY), "skip": (None, _POSITIVE)},
    "phonemes": {**_WEIGHT, **_OF_AN_OUTPUT},
    "valves": {**_WEIGHT, **_QUIET},
    "harmony": {**_WEIGHT, **_QUIET, "influence": (None, ANY)},
}
# These are levels only in a model that asks for them. In any other, the names are free for pools made by hand.
_OF_FEATURES: Mapping[str, Specification] = {"features": {**_WEIGHT, "feedback": (None, ANY)}}
_OF_RIMES: Mapping[str, Specification] = {
    "rimes": _WEIGHT,
    "neighbours": {"feedback": (None, ANY), "support": (None, ANY)},
}
FIXED_POOLS = ("constant", "controls", "contexts")  # whose behaviour has no settings
ROLES = {
    "constant": Role.CONSTANT,
    "controls": Role.CONTROL,
    "contexts": Role.CONTEXT,
    "stems": Role.STEM,
    "forms": Role.FORM,
    "classes": Role.CLASS,
    "morphemes": Role.AFFIX,
    "morphemes.stem": Role.STEM_MORPH,
    "syllables": Role.SYLLABLE,
    "plans": Role.PLAN,
    "phonemes": Role.PHONEME,
    "valves": Role.VALVE,
    "harmony": Role.HARMONY,
}
_POOL_WORDS = ("rule", "activation")
_SYLLABLE_SWITCHES = ("gated", "averaged")
_RULES = ("interactive", "linear", "leaky")
_LEAKY_UNITS = {"logistic": Activation.LOGISTIC, "linear": Activation.LINEAR}


@frozen
class PoolSettings:
    name: tree.Name | None  # None for a level that no statement mentions
    level: Specification | None  # its level's own settings; None for a pool made by hand
    rule: str
    activation: Activation  # of the leaky rule
    feedback_if_active: bool
    gated: bool  # syllables: whether they reach their phonemes only while their control node is active
    averaged: bool  # syllables: whether their feedback is shared out among their sounds


def known_settings(
    report: Report, owner: str, settings: Iterable[tree.Setting], known: Collection[str]
) -> dict[str, tree.Setting]:
    given = restated(report, "setting", settings)
    for name, setting in given.items():
        if name not in known:
            report.unknown(setting.name.span, f"{owner} setting", name, known)
        elif setting.if_active and name != "feedback":
            report.error(setting.name.span, "only feedback can be limited by 'if active'")
    return {name: setting for name, setting in given.items() if name in known}


def choice(report: Report, setting: tree.Setting | None, choices: Collection[str]) -> str:
    """The value of a setting that takes a word. The first choice is the default."""
    if setting:
        word = setting.value.terms[0]
        if len(setting.value.terms) > 1 or not isinstance(word, tree.Name):
            report.error(
                setting.value.span, f"{setting.name.text} takes a word", f"choose {listing(choices)}"
            )
        elif word.text in choices:
            return word.text
        else:
            report.unknown(word.span, setting.name.text, word.text, choices)
    return next(iter(choices))


def declare(
    parameters: Parameters, prefix: str, given: Mapping[str, tree.Setting], known: Specification
) -> None:
    for name, (default, bounds) in known.items():
        value = given[name].value if name in given else default
        if value is not None:
            parameters.declare(prefix + name, value, bounds)


def level_of(pool: str) -> str:
    """The name under which a pool's settings are given: `phonemes` for `phonemes.onset`."""
    return pool.partition(".")[0]


def role_of(pool: str) -> Role:
    return ROLES.get(pool) or ROLES.get(level_of(pool), Role.PLAIN)


def check_run(program: Program, parameters: Parameters, report: Report) -> None:
    settings = (setting for run in program.all(tree.Run) for setting in run.settings)
    declare(parameters, "", known_settings(report, "run", settings, RUN), RUN)
    settings = (setting for statement in program.all(tree.Priming) for setting in statement.settings)
    known = PRIME_OF_STEMS if program.has(tree.Stem) else PRIME
    declare(parameters, "prime.", known_settings(report, "prime", settings, known), known)
    if program.has(tree.Phrase):
        settings = (setting for statement in program.all(tree.Phrase) for setting in statement.settings)
        declare(parameters, "phrase.", known_settings(report, "phrase", settings, PHRASE), PHRASE)


def declare_lines(program: Program, parameters: Parameters, report: Report) -> None:
    """Each task's line from steps to milliseconds has parameters such as `naming.slope`."""
    settings: dict[str, list[tree.Setting]] = defaultdict(list)
    for statement in program.all(tree.Line):
        if statement.name.text in TASKS:
            settings[statement.name.text] += statement.settings
        else:
            report.unknown(statement.name.span, "task", statement.name.text, TASKS)
    for task, given in settings.items():
        declare(parameters, f"{task}.", known_settings(report, "latency", given, LINE), LINE)


def declare_reading(
    program: Program, parameters: Parameters, report: Report, parts: Iterable[Network]
) -> None:
    """A network that does not give the threshold reads as its last part does."""
    inherited = [part.values()[THRESHOLD] for part in parts]
    known: Specification = {"threshold": (inherited[-1], _FRACTION)} if inherited else READING
    settings = (setting for statement in program.all(tree.Reading) for setting in statement.settings)
    declare(parameters, "reading.", known_settings(report, "reading", settings, known), known)


def _levels(program: Program) -> Mapping[str, Specification]:
    levels = dict(LEVELS)
    if program.has(tree.Feature):
        levels |= _OF_FEATURES
    of_rimes = (pool for pool in program.all(tree.Pool) if pool.name.text == "rimes")
    if any(setting.name.text == "weight" for pool in of_rimes for setting in pool.settings):
        levels |= _OF_RIMES
    return levels


def check_pools(program: Program, parameters: Parameters, report: Report) -> dict[str, PoolSettings]:
    levels = _levels(program)
    statements: dict[str, list[tree.Pool]] = defaultdict(list, {level: [] for level in levels})
    for pool in program.all(tree.Pool):
        if pool.name.text in FIXED_POOLS or "." in pool.name.text or not pool.name.text:
            report.error(pool.name.span, f"'{pool.name.text}' cannot name a pool", "choose another name")
        else:
            statements[pool.name.text].append(pool)
    pools = {}
    for name, parts in statements.items():
        known = {**_POOL, **levels.get(name, {}), **RATE}
        words = [*_POOL_WORDS, *_SYLLABLE_SWITCHES] if name == "syllables" else _POOL_WORDS
        settings = (setting for part in parts for setting in part.settings)
        given = known_settings(report, f"'{name}' pool", settings, [*known, *words])
        declare(parameters, f"{name}.", given, known)
        rule = choice(report, given.get("rule"), _RULES)
        for idle in given.keys() & (["decay"] if rule == "leaky" else ["rate", "activation"]):
            hint = "a leaky pool has a rate and an activation, and the others have a decay"
            report.warn(given[idle].name.span, f"this has no effect under the {rule} rule", hint)
        activation = _LEAKY_UNITS[choice(report, given.get("activation"), _LEAKY_UNITS)]
        gated, averaged = (
            choice(report, given.get(word), ("no", "yes")) == "yes" for word in _SYLLABLE_SWITCHES
        )
        limited = "feedback" in given and given["feedback"].if_active
        stated = parts[-1].name if parts else None
        pools[name] = PoolSettings(stated, levels.get(name), rule, activation, limited, gated, averaged)
    return pools


def setting_names() -> list[str]:
    levels = {**LEVELS, **_OF_FEATURES, **_OF_RIMES}
    of_levels = (name for level in levels.values() for name in level)
    return [
        *RUN,
        *PRIME,
        *PHRASE,
        *LINE,
        *RATE,
        *SETTLE,
        *EXAMPLES,
        *TASK,
        *_POOL,
        *_POOL_WORDS,
        *_SYLLABLE_SWITCHES,
        *levels,
        *of_levels,
    ]
