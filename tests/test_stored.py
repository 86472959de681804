"""Files of every format keep opening, and seeded results stay the same. The files in `stored/` are never written again."""

import json
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest
from msgspec import inspect
from msgspec.structs import replace

import netc
import netrun
from netc.base import outputs
from netc.ir import storage
from netc.ir.arrays import Floats, Ints
from netc.ir.network import Build, Trained
from netc.stored import read_build, read_trained
from stored_files import STORED, TARGETS, copy_here, decisions, readings, slips, stored_network

RELEASED = json.loads((STORED / "results.json").read_text(encoding="utf-8"))


@pytest.fixture(params=["without its source", "with its source"])
def stored(request):
    """Copies a stored file to the test's folder, where it may be rebuilt."""

    def copy(name):
        copy_here(name, *(["*.net", "*.tsv"] if request.param == "with its source" else []))
        return name

    return copy


def assert_as_released(found, name):
    assert list(found) == list(RELEASED[name])
    for word, (answer, latency) in RELEASED[name].items():
        assert found[word] == [answer, pytest.approx(latency, rel=2e-3)], word


def test_a_compiled_network():
    network = stored_network("harmony.netc")
    table = netrun.produce(network, "kylä:ine.2sg", competitor="talo", runs=1000, seed=1)
    assert table["output"][:2] == ["kylässäsi", "tylässäsi"]
    assert table["count"][:2] == pytest.approx(
        [859, 120], abs=2
    )  # another CPU may round a rare run otherwise


def test_a_trained_network():
    table = netrun.name(STORED / "lesen.weights", ["Käse", "Tal"])
    assert table["pronunciation"] == ["k ˈɛː z ə", "t ˈaː l"]
    assert max(table["latency"]) < 1e-5  # the network was trained until it had no doubt


def test_a_checkpoint_resumes_to_the_stored_weights():
    shutil.copy(STORED / "lesen.checkpoint", ".")
    resumed = netrun.train("lesen.checkpoint", resume=True)
    assert netrun.name(resumed, ["Käse", "Tal"])["pronunciation"] == ["k ˈɛː z ə", "t ˈaː l"]


def test_a_seeded_batch():
    table = netrun.produce("lintu_metso", "linnu+ssa", runs=10_000, seed=7)
    assert table["count"][:3] == pytest.approx([8678, 1157, 63], abs=3)
    assert table["first_run"][:3] == [1, 4, 90]


@pytest.mark.parametrize("name", TARGETS)
def test_compiled_networks_slip_as_they_did(stored, name):
    found = slips(stored(name), TARGETS[name])
    for output, (category, count, first_run, steps) in RELEASED[name].items():
        assert found[output][1:] == [pytest.approx(count, abs=2), first_run, pytest.approx(steps, rel=5e-3)]
        if name != "prefixed.netc":  # whose syllables are now counted from the stem
            assert found[output][0] == category


def test_an_untrained_network_learns_as_it_did(stored):
    trained = netrun.train(stored("untrained.netc"), seed=1, threads=1, save=False)
    assert_as_released(readings(trained), "untrained.netc")


@pytest.mark.parametrize(
    "name", ["attending.weights", "direct.weights", "routes.weights", "spelling.weights"]
)
def test_weights_read_as_they_did(stored, name):
    assert_as_released(readings(stored(name)), name)


def test_word_nodes_decide_as_they_did(stored):
    assert_as_released(decisions(stored("routes.weights")), "decisions")


@pytest.mark.parametrize("name", ["attending", "bare", "routes"])
def test_a_source_accepts_its_stored_weights(name):
    copy_here("*.net", "*.tsv", f"{name}.weights")
    assert_as_released(readings(f"{name}.net"), f"{name}.weights")


def test_a_source_accepts_the_stored_weights_of_its_parts():
    copy_here("*.net", "*.tsv", "spelling.weights", "sound.weights", "direct.weights")
    trained = netrun.train("routes.net", seed=2, updates=1, threads=1, save=False)
    assert_as_released(readings(trained), "routes.weights")  # only the parts bear on what is spoken


def test_weights_without_a_network_ask_for_one(stored):
    with pytest.raises(netc.NetcError, match="holds only weights"):
        netc.load(stored("bare.weights"))


def test_a_checkpoint_resumes_to_the_weights_of_the_unbroken_run(stored):
    checkpoint = stored("attending.checkpoint")  # from the middle of the second phase
    resumed = netrun.train("attending.net" if Path("attending.net").exists() else checkpoint, resume=True)
    assert_as_released(readings(resumed), "attending.weights")
    copy_here("attending.weights")
    unbroken = netc.load("attending.weights").weights.blocks
    assert resumed.weights.blocks.keys() == unbroken.keys()
    for name, block in unbroken.items():
        np.testing.assert_allclose(resumed.weights.blocks[name], block, atol=1e-4, err_msg=name)


def described(kind, definitions):
    """A type as a file holds it. The records and enumerations that it uses are added to `definitions`."""

    def of(*kinds):
        return [described(each, definitions) for each in kinds]

    match kind:
        case inspect.StructType(cls=cls, fields=fields, tag=tag):
            if cls not in definitions:
                lines = definitions[cls] = [f"{cls.__name__} (tagged {tag})" if tag else cls.__name__]
                for field in fields:
                    annotation = next(
                        c.__annotations__[field.name]
                        for c in cls.__mro__
                        if field.name in vars(c).get("__annotations__", ())
                    )
                    text = f"  {field.encode_name}: {of(field.type)[0]}"
                    lines.append(text + {Ints: " of int32", Floats: " of float32"}.get(annotation, ""))
            return cls.__name__
        case inspect.EnumType(cls=cls):
            definitions[cls] = [cls.__name__, *(f"  {member.name} = {member.value!r}" for member in cls)]
            return cls.__name__
        case inspect.UnionType(types=types):
            return " | ".join(sorted(of(*types)))
        case inspect.LiteralType(values=values):
            return " | ".join(map(repr, sorted(values)))
        case inspect.CollectionType(item_type=item):
            return f"[{of(item)[0]}, ...]"
        case inspect.TupleType(item_types=items):
            return f"[{', '.join(of(*items))}]"
        case inspect.DictType(key_type=key, value_type=value):
            return f"{{{': '.join(of(key, value))}}}"
        case inspect.CustomType():
            return "array"
        case (
            inspect.BoolType()
            | inspect.IntType()
            | inspect.FloatType()
            | inspect.StrType()
            | inspect.NoneType()
        ):
            return type(kind).__name__.removesuffix("Type").lower()
    raise NotImplementedError(kind)


def test_the_schema_of_the_format(snapshot):
    """Once a format is released, a change here needs a new number, a migration, and files in `stored/`."""
    definitions = {}
    for kind in inspect.multi_type_info([Build, Trained]):
        described(kind, definitions)
    assert (
        "\n\n".join([f"format {storage.FORMAT}", *sorted(map("\n".join, definitions.values()))]) == snapshot
    )


def plain(record):
    """A record as plain data, which unlike its arrays can be compared."""
    return msgspec.to_builtins(
        record, enc_hook=lambda array: [str(array.dtype), array.shape, array.tobytes()]
    )


def format_of(path, kind):
    with storage.opened(path, kind.name) as contents:
        return contents.format


@pytest.mark.parametrize(
    "name",
    ["harmony", "dell", "interactive_activation", "picture_word", "elman", "routes.net", "attending.net"],
)
def test_a_compiled_network_comes_back_whole(name):
    copy_here("*.net", "*.tsv")
    compiled = netc.compile(name, "out.netc")
    assert format_of("out.netc", outputs.COMPILED) == storage.FORMAT
    assert plain(replace(read_build(Path("out.netc")).network, folder=compiled.folder)) == plain(compiled)


@pytest.mark.parametrize("name", TARGETS)
def test_an_old_compiled_file_can_be_stored_in_the_new_format(name):
    old = read_build(STORED / name)
    storage.save("new.netc", outputs.COMPILED.name, old)
    assert plain(read_build(Path("new.netc"))) == plain(old)
    assert slips("new.netc", TARGETS[name]) == slips(old.network, TARGETS[name])


@pytest.mark.parametrize("name", ["attending.checkpoint", "attending.weights", "routes.weights"])
def test_old_weights_can_be_stored_in_the_new_format(name):
    old = read_trained(STORED / name)
    storage.save("new.weights", outputs.WEIGHTS.name, old)
    assert plain(read_trained(Path("new.weights"))) == plain(old)
    assert readings("new.weights") == readings(stored_network(name))


@pytest.mark.parametrize("name", ["attending", "routes"])
def test_new_weights_read_the_same_without_their_sources(name):
    copy_here("*.net", "*.tsv")
    trained = netrun.train(f"{name}.net", "kept.weights", seed=1, threads=1)
    expected = readings(trained)
    for path in Path().iterdir():
        if path.name != "kept.weights":
            path.unlink()
    assert format_of("kept.weights", outputs.WEIGHTS) == storage.FORMAT
    assert plain(netc.load("kept.weights").weights) == plain(trained.weights)
    assert readings("kept.weights") == expected
