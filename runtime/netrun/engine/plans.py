"""Carries what the layers read into the pools that speak it."""

from collections.abc import Mapping

from netc.base.errors import NetcError
from netc.ir.arrays import NONE, Floats
from netc.ir.network import Network
from netc.ir.phonology import Phonology, Syllable
from netc.ir.ports import Manner
from netc.ir.projections import Planned
from netrun.engine.responses import Readings
from netrun.engine.trials import Event, Showing, Trials


def with_plans(
    network: Network, values: Mapping[str, float], trials: Trials, targets: Readings, primes: Readings
) -> tuple[Trials, dict[int, str]]:
    """The trials with the events of their plans, and why some cannot be spoken."""
    output = network.task.reading
    of_primes = iter(primes.activations[output])
    planned = []
    problems = {}
    for place, (trial, target) in enumerate(zip(trials, targets.activations[output], strict=True)):
        assert trial.target
        events = list(trial.events)
        try:
            if trial.prime:
                events += _events(network, values, next(of_primes), trial.prime)
            if not targets.ended[place]:
                raise NetcError(f"its reading did not end: {' '.join(targets.said[place][:12])} ...")
            events += _events(network, values, target, trial.target)
        except NetcError as error:
            problems[place] = str(error)
        planned.append(trial._replace(events=events))
    return planned, problems


def _events(network: Network, values: Mapping[str, float], output: Floats, showing: Showing) -> list[Event]:
    """The drive on each sound of a reading, given the output's activations as [step, unit]."""
    numbers = list(values.values())
    coding = network.codings[network.groups[network.task.reading].port]
    phonology = network.port(Phonology)
    assert phonology
    chunks, _ = coding.decode(output, numbers[network.task.threshold])
    said = tuple(symbol for chunk in chunks for symbol in chunk)
    evidence = iter(
        output[step, coding.unit_of(symbol)] for step, chunk in enumerate(chunks) for symbol in chunk
    )
    plans = [projection.form for projection in network.projections if isinstance(projection.form, Planned)]
    syllables = phonology.syllabify(said)
    if len(syllables) > len(plans):
        raise NetcError(f"its reading, {' '.join(said)}, has more syllables than the chain's {len(plans)}")
    events = []
    for syllable, plan in zip(syllables, plans, strict=False):
        parts = zip(Syllable._fields, syllable, plan.slots, phonology.sounds_by_part, strict=True)
        for name, sounds, slots, inventory in parts:
            if len(sounds) > len(slots):
                raise NetcError(
                    f"its reading, {' '.join(said)}, has a longer {name} than the chain's {len(slots)}"
                )
            for sound, first in zip(sounds, slots, strict=False):
                level = showing.strength * (
                    numbers[plan.weight] + numbers[plan.evidence] * float(next(evidence))
                )
                node = first + inventory.index(sound)
                events.append(Event(node, Manner.DRIVE, NONE, showing.onset, showing.duration, level))
    return events
