"""Seeded results of every bundled model and every good program stay what `pinned.json` says.

Only the commands and the public functions are used, and columns are picked by name. The one exception is
`gradients`, which reads a network's weights. After a change that is meant, `python tests/test_pinned.py MODEL ...`
renews those models' results, or with no model all of them.
"""

import contextlib
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import netc
import netrun

PINNED = Path(__file__).resolve().with_name("pinned.json")
PROGRAMS = {f"good/{path.stem}": path for path in sorted(PINNED.parent.glob("programs/good/*.net"))}
BUNDLED = [name.removesuffix(".net") for name in netc.examples()["name"]]
MODELS = [*BUNDLED, *PROGRAMS]

METHODS = ("remove_links", "remove_units", "scale_weights", "weight_noise", "activation_noise")
# A model is lesioned in the first of these pools or layers that it has.
PLACES = ("letters", "phonemes", "answers", "keys", "words", "racers")
LAYERS = ("decoder", "sound.decoder", "hidden", "direct.decoder")
SLIPS = ("category", "slots", "source", "real_word", "keeps_harmony")

TARGETS = {
    "dell": ["cat"],
    "weight_decay": ["cat"],
    "dell_nonlexical": ["repetition"],
    "harmony": ["talo:ine", "talo:nom.2sg", "kylä:ine.2sg"],
    "lintu_metso": ["linnu+ssa", "metso+ssa+si"],
    "turkish": ["göz:sg.gen", "okul:pl.1pl.abl"],
    "lintu_mikro": ["linnu+ssa+si", "mikro+ssa"],
}
# Models that are pinned by a target and its prime.
PRIMED = {
    "picture_word": ("cat", "dog"),
    "reading_aloud": ("blape", "blame"),
    "dual_route": ("yacht", "yatch"),
    "good/cascade": ("tait", "tam"),
    "good/leaky_pool": ("left", "right"),
    "good/planned": ("mati", "tam"),
    "good/primes": ("left", "arrow"),
    "good/race": ("an", "at"),
}
COMPETITORS = {"harmony": "tie", "turkish": "süt"}
FINNISH = [
    "lintu:ine.sg.2sg",
    "lintu:par.pl",
    "käsi:ess.sg",
    "käsi:gen.pl",
    "talo:ill.sg.kin",
    "kylä:ade.pl.1pl",
]
WORDS = ["cat", "pint", "yacht", "strength", "blape", "uphill"]
INPUTS = {
    "phonological_autoencoder": ["K AE1 T", "B L EY1 P", "uphill"],
    "good/arpabet": ["at", "atta", "tatta"],
    "good/speller": ["tam", "mati", "t ˈi m a"],
}
MADE_UP = ["at", "tait", "mat", "imma"]
UNSHIPPED = ("elman",)
LARGE = ("lexical",)  # each use rebuilds 42,704 word nodes


def results(models=MODELS):
    """Yields (model, name, result). A result maps labels to plain values, lists, dicts or arrays.

    It writes a few files in the working folder.
    """
    for model in models:
        network = netc.load(PROGRAMS.get(model, model))
        if model == "finnish":
            found = [("forms", by_label(netrun.produce(network, FINNISH, noise=0), "target", "output"))]
        elif model == "english":
            found = [
                (
                    "noisy",
                    outputs(netrun.produce(network, "darn", competitor="bore", runs=300, seed=7), *SLIPS),
                )
            ]
        elif model == "interactive_activation":
            found = recognition(network)
        elif network.layout.events:
            found = examples(model, network)
        elif model in PRIMED:
            found = priming(model, network)
        elif "layer" in netc.inspect(network).columns:
            found = reading(model, network)
        else:
            found = production(model, network)
        for name, result in [*found, *experiments(model, network)]:
            yield model, name, result


def by_label(rows, label, *columns):
    return {str(row[label]): [row[column] for column in columns] for row in rows}


def outputs(rows, *columns, within=("item",)):
    """An output that came from wrong sounds and also from wrong morphs has two rows; this takes the commoner."""
    found = {}
    for row in rows:
        label = f"{' '.join(str(row[name]) for name in within)}|{row['output']}"
        kind = {"kind": [row.get(column) for column in columns]} if columns else {}
        found.setdefault(label, {"runs": [row["count"], row["first_run"], row["steps"]], **kind})
    return found


def by_node(trace):
    nodes = {}
    for row in trace:
        nodes.setdefault(row["node"], []).append(row["activation"])
    return {node: np.array(values) for node, values in sorted(nodes.items())}


def production(model, network):
    targets = TARGETS.get(model) or re.findall(r"# says (\S+)", PROGRAMS[model].read_text(encoding="utf-8"))
    pools = {pool.split(".")[0] for pool in netc.inspect(network)["pool"]}
    place = next(place for place in PLACES if place in pools)
    common = {"competitor": COMPETITORS.get(model), "seed": 7}
    last = targets[-1]

    def produced(targets, *columns, **options):
        return outputs(netrun.produce(network, targets, **{"runs": 300, **common, **options}), *columns)

    yield "noise-free", produced(targets, "intended", "category", runs=1, noise=0)
    yield "noisy", produced(targets, *SLIPS)
    yield "very noisy", produced(last, *SLIPS, noise=0.12)
    yield "set", produced(last, parameters={f"{place}.decay": 0.35, f"{place}.inhibition": 0.15})
    yield "trace", by_node(netrun.trace(network, last, run=3, **common))
    if "stems" in pools:
        yield "pairs", produced(last, pairs=True)
    for method in METHODS:
        # Nothing links to the racers, or to these answers.
        if (
            model not in ("good/linear_rule", "good/noise_growth_alone", "good/stalled")
            or method in METHODS[1::3]
        ):
            yield method, produced(last, lesions=[f"{place}:{method}:0.3"])


def recognition(network):
    words = ["work", "word", "able", "have", "cave", "zinc"]
    yield "words", by_label(netrun.produce(network, words, noise=0), "target", "output", "steps")
    yield (
        "decisions",
        by_label(netrun.decide(network, ["work", "wark", "xqzt"]), "word", "decision", "latency"),
    )
    yield "primed", by_label(netrun.decide(network, words, prime="wore"), "word", "decision", "latency")
    yield "trace", by_node(netrun.trace(network, "work", nodes=["words.work", "words.word"], noise=0))


def priming(model, network):
    target, prime = PRIMED[model]
    if model in ("good/planned", "good/cascade"):
        network = netrun.train(network, seed=1, threads=1, save=False)
    for name, options in {
        "noise-free": {"noise": 0},
        "noisy": {"noise": 0.03, "runs": 300},
        "primed": {"noise": 0.03, "runs": 300, "prime": prime},
        "primed late": {"noise": 0.03, "runs": 300, "prime": prime, "soa": -2},
    }.items():
        yield name, outputs(netrun.produce(network, target, seed=7, **options), "category")
    if network.decides and model != "good/race":
        words = MADE_UP if model in PROGRAMS else WORDS
        yield "readings", by_label(netrun.name(network, words), "word", "pronunciation", "latency")
        yield "decisions", by_label(netrun.decide(network, words), "word", "decision", "latency")


def reading(model, network):
    words = INPUTS.get(model, MADE_UP if model in PROGRAMS else WORDS)
    # Three, because most recipes end at a rate of 0, and AdamW's first update shows only a gradient's sign.
    trained = netrun.train(network, seed=1, updates=3, threads=1, save=False)
    yield "gradients", gradients(model, network, trained)
    if model in PROGRAMS:
        network = netrun.train(network, seed=2, updates=40, threads=1, save=False)
        yield "accuracy", by_label(netrun.accuracy(network, threads=1), "set", "words", "correct")
        if model not in ("good/word_nodes", "good/mix"):  # which train only their parts
            curve = netrun.learning_curve(network)
            yield "curve", {column: np.array(curve[column]) for column in ("rate", "loss")}
    elif model in UNSHIPPED:
        network = trained

    def read(words=words, **options):
        table = netrun.name(network, words, threads=1, **options)
        return by_label(table, "word", "pronunciation", "latency")

    yield "readings", read()
    if model in (*LARGE, "good/word_nodes", "good/mix"):
        yield "decisions", by_label(netrun.decide(network, words, threads=1), "word", "decision", "latency")
    if model in LARGE:
        return
    layers = netc.inspect(network)["layer"]
    place = next(place for place in LAYERS if place in layers)
    shown = layers if model in PROGRAMS else [place]
    yield "activations", dict(activations(network, words, sorted(shown)))
    if model in UNSHIPPED:
        return
    for measure in ("doubt", "entropy"):
        yield measure, read(words[:2], latency=measure)
    for method in METHODS:
        yield method, read(words[:2], lesions=[f"{place}:{method}:0.3"], seed=3)


def examples(model, network):
    yield (
        "gradients",
        gradients(model, network, netrun.train(network, seed=1, updates=3, threads=1, save=False)),
    )
    for name, lesions in (
        ("errors", []),
        ("lesioned", [f"{netc.inspect(network)['layer'][-1]}:remove_links:0.3"]),
    ):
        table = netrun.test(network, lesions=lesions, seed=3)
        yield name, {"error": np.array(table["error"][:200])}


def activations(network, words, layers):
    for layer in layers:
        with contextlib.suppress(netc.NetcError):  # word nodes, and layers that reading does not run
            table = netrun.activations(network, words, layer, threads=1)
            yield layer, np.array([table[name] for name in table.columns if name.startswith(f"{layer}_")]).T


def gradients(model, network, trained):
    """The weights after three updates, and how they differ from those after one, which a small rate would hide."""
    blocks = dict(sorted(trained.weights.blocks.items()))
    if model in LARGE:
        return blocks
    before = netrun.train(network, seed=1, updates=1, threads=1, save=False).weights.blocks
    return blocks | {f"change {name}": block - before[name] for name, block in blocks.items()}


def experiments(model, network):
    """Sweeps, fits, rarer lesions and a whole command, each on a model that suits it."""
    if model == "dell":
        table = netrun.sweep(network, {"s": [0.005, 0.02], "p": [0.01, 0.04]}, runs=300, seed=1)
        yield "sweep", outputs(table, within=("s", "p"))
        vary = {"severity": [0.2, 0.6]}
        table = netrun.sweep(network, vary, lesions=["features->words:remove_links"], runs=300, seed=1)
        yield "lesion sweep", outputs(table, within=("severity",))
        Path("patients.csv").write_text(
            "patient,correct,semantic,formal,mixed,unrelated,nonword\nA,102,12,14,3,8,26\nB,140,9,2,4,1,3\n"
        )
        for criterion in ("rmsd", "likelihood"):
            table = netrun.fit(network, "patients.csv", criterion=criterion, runs=300, seed=1)
            yield f"fit by {criterion}", by_label(table, "patient", "s", "p", "rmsd", "log_likelihood")
    if model == "harmony":
        line = "harmony --target kylä:ine --competitor talo --pairs --set delay=2 --runs 300 --seed 5 --format json"
        command = [
            Path(sys.executable).with_name("netrun"),
            *line.split(),
            "--lesion",
            "stems:weight_noise:0.5",
        ]
        yield "command", outputs(json.loads(subprocess.check_output(command))["rows"], *SLIPS)
    if model == "good/ipa":
        table = netrun.produce(network, "maʊs:pl.def", competitor="tʃɜːtʃ", runs=300, seed=1)
        yield "competitor", outputs(table, *SLIPS)
    if model == "lintu_metso":
        yield "repeated target", outputs(netrun.produce(network, ["linnu+ssa"] * 2, runs=300, seed=1))
        yield "later runs", outputs(netrun.produce(network, "linnu+ssa", first_run=1001, runs=100, seed=1))
    if model in ("good/lstm", "good/mix"):
        trained = netrun.train(network, seed=2, updates=40, threads=1, save=False)
        lesions = {
            "good/lstm": ["encoder:activation_noise:0.3", "encoder->decoder:remove_links:0.5"],
            "good/mix": ["match:remove_units:0.5", "direct:weight_noise:0.5"],
        }
        for lesion in lesions[model]:
            table = netrun.name(trained, MADE_UP, lesions=[lesion], seed=3, threads=1)
            yield lesion, by_label(table, "word", "pronunciation", "latency")
    if model == "good/lstm":
        table = netrun.sweep(network, {"decoder.size": [4, 9]}, updates=60, seed=1, threads=1)
        yield "sweep", {f"{row['decoder.size']:g} {row['set']}": [row["count"], row["runs"]] for row in table}


def summary(array):
    """Its size, its root mean square, and a sum of the same order that depends on each value's place."""
    values = array.astype(float).ravel()
    pattern = np.cos(np.arange(values.size) * 2.4)
    return [values.size, np.sqrt(np.mean(values**2)), values @ pattern / np.sqrt(values.size)]


def abridged(value):
    """What is stored: six digits, arrays in summary, and only each item's three commonest outputs."""
    if isinstance(value, dict):
        seen, kept = Counter(), {}
        for label, item in value.items():
            group = label.split("|")[0]
            seen[group] += 1
            if seen[group] <= 3:
                kept[label] = abridged(item)
        return kept
    if isinstance(value, np.ndarray):
        return abridged(summary(value))
    if isinstance(value, list):
        return [abridged(item) for item in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value


def assert_matches(found, pinned, where):
    """Another CPU rounds differently, which moves a number a little, and can change a rare run."""
    if isinstance(found, np.ndarray):
        size, *figures = summary(found)
        assert size == pinned[0], where
        assert figures == pytest.approx(pinned[1:], abs=2e-3 * pinned[1] + 1e-12), where
    elif isinstance(found, dict):
        (count, first_run, steps), expected = found["runs"], pinned["runs"]
        assert count == pytest.approx(expected[0], abs=min(2, expected[0] - 1)), where
        assert first_run == expected[1], where
        assert steps == pytest.approx(expected[2], rel=1e-5 if count == expected[0] == 1 else 5e-3), where
        assert found.get("kind") == pinned.get("kind"), where
    else:
        share = 0.05 if "fit by" in where else 2e-3
        assert found == [
            pytest.approx(v, rel=share, abs=1e-6) if isinstance(v, float) else v for v in pinned
        ], where


@pytest.fixture(scope="module")
def pinned():
    return json.loads(PINNED.read_text(encoding="utf-8"))


@pytest.mark.parametrize("model", MODELS)
def test_results_are_as_pinned(model, pinned):
    found = {f"{model}: {name}": result for _, name, result in results([model])}
    assert sorted(found) == sorted(name for name in pinned if name.startswith(f"{model}: "))
    for name, result in found.items():
        assert pinned[name], name
        for label, expected in pinned[name].items():
            assert label in result, name
            assert_matches(result[label], expected, f"{name}: {label}")


def test_every_pinned_model_is_still_there(pinned):
    assert {name.split(": ")[0] for name in pinned} == set(MODELS)


def renew(models):
    old = json.loads(PINNED.read_text(encoding="utf-8")) if models else {}
    kept = {name: result for name, result in old.items() if name.split(": ")[0] not in models}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        kept |= {f"{model}: {name}": abridged(result) for model, name, result in results(models or MODELS)}
    lines = (
        json.dumps({name: kept[name]}, ensure_ascii=False, separators=(",", ":"))[1:-1]
        for name in sorted(kept)
    )
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    renew(sys.argv[1:])
