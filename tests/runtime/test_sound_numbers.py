"""Figures count what is independent, and a number that means nothing is not printed as if it did."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import netc
import netrun
from netc.base.diagnostics import render
from netc.ir.morphology import Morphology

DESIGN = "have,a,x\ngive,a,x\npint,a,y\nsew,a,y\ntake,b,x\nmade,b,x\nmill,b,y\npeel,b,y\n"


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def findings(section, **options):
    rows = netrun.evaluate("monosyllabic", **options).findings
    return {(row["set"], row["measure"]): row for row in rows if row["section"] == section}


def test_a_lesion_does_not_hide_the_items_that_it_breaks():
    targets = ["talo:ine", "kylä:ine", "tie:ine"]
    table = netrun.produce("harmony", targets, runs=20, seed=1, lesions=["morphemes.stem:remove_links:1"])
    pooled = table.summary["pooled"]
    assert (pooled["items"], sum(pooled["errors"].values())) == (3, 60)


def test_items_that_are_left_out_of_the_pool_are_counted(command):
    write("t.txt", "talo:nom\ntalo:ine.2sg\n")
    assert (
        "wrong without noise: 1" in command("netrun harmony --targets t.txt --runs 5 --set limit=50").stdout
    )


def test_a_repeated_target_draws_new_noise():
    options = {"runs": 2000, "seed": 1}
    alone = netrun.produce("lintu_metso", "linnu+ssa", **options)["count"]
    table = netrun.produce("lintu_metso", ["linnu+ssa", "lintu:ine", "linnu+ssa"], **options)
    first, second, third = ([row["count"] for row in table if row["item"] == item] for item in (1, 2, 3))
    assert first == alone
    assert len({tuple(first), tuple(second), tuple(third)}) == 3


def test_each_target_has_its_own_right_category(build, command):
    second = (
        "target dog {\nstart cat_dog and dog_own at 10\nresponse hit when dog\nresponse correct when kæt\n}"
    )
    table = netrun.produce(build(f'import "dell.net"\n{second}'), ["cat", "dog"], runs=500, seed=1)
    assert not any(table["fails_without_noise"])
    assert {(r["target"], r["category"]) for r in table if r["is_correct"]} == {
        ("cat", "correct"),
        ("dog", "hit"),
    }
    assert sum(table.summary["pooled"]["errors"].values()) < 100
    swept = command("netrun sweep model.net --target cat --target dog --vary s=0.04 --seed 1").stdout
    assert all(float(line.split()[4].rstrip("%")) > 90 for line in swept.splitlines()[2:])


@pytest.mark.parametrize(
    ("written", "said", "keeps"),
    [
        ("miehe llA", "miehella", False),
        ("miehe llA", "tiehellä", True),
        ("miehe llA", "maehella", True),
        ("miehe llA", "mehella", False),
        ("talo ssA", "talossä", False),
        ("talo ssA", "tälossa", False),
        ("talo ssA", "telessa", False),
        ("talo ssA", "telessä", True),
        ("kylä ssA", "kulassa", True),
        ("sanoma|lehde ssA", "sanomalehdessa", False),
        ("sanoma|lehde ssA", "sanomalahdessa", True),
        ("sanoma|lehde ssA", "anomalehdessä", True),
        ("amatööri ssA", "omatöörissä", True),
        ("amatööri ssA", "amatöörissa", False),
    ],
)
def test_harmony_in_a_slip(written, said, keeps):
    phonology = netc.load("harmony").port(Morphology).phonology
    assert phonology.keeps_harmony([tuple(morph) for morph in written.split()], tuple(said)) == keeps


def test_a_back_suffix_on_a_neutral_stem_breaks_harmony():
    table = netrun.produce("harmony", "tie:ine", runs=100, seed=1, parameters={"harmony.influence": 0})
    assert [row["keeps_harmony"] for row in table if row["output"] == "tiessa"] == [False]


def test_a_repeated_word_is_one_item_of_a_design():
    once = findings("tests", design=write("a/d.csv", "word,f,g\n" + DESIGN))
    assert findings("tests", design=write("b/d.csv", "word,f,g\n" + DESIGN + DESIGN.upper() * 9)) == once
    assert once["d", "f x g"]["note"] == "df 1, 4"
    with pytest.raises(netc.NetcError, match=r"d\.csv:10: 'have' has another f on line 2"):
        findings("tests", design=write("c/d.csv", f"word,f,g\n{DESIGN}have,b,x\n"))


@pytest.mark.parametrize("source", ["design", "nonwords"])
def test_a_misread_nonword_is_left_out_of_a_design(source):
    rows = "cat,word,\ndog,word,\nblape,nonword,B L EY P\nfrim,nonword,F R IH M\nplock,nonword,Z UW\nnotice,nonword,\n"
    readings = write("n.csv", "word,kind,pronunciation\n" + rows)
    plain = write("d.csv", "word,kind\n" + re.sub(",[^,]*\n", "\n", rows))
    options = {"design": readings} if source == "design" else {"design": plain, "nonwords": [readings]}
    table = netrun.evaluate("monosyllabic", **options).findings
    assert [row["n"] for row in table if row["section"] == "cells"] == [2, 2]
    assert [row["value"] for row in table if "misread nonwords" in row["measure"]] == [2]


def test_a_corpus_word_that_is_listed_twice_counts_once(german):
    german()
    with open("german.tsv", "a", encoding="utf-8") as file:
        file.write("Tal;ˈtaːl;7;train\n" * 5 + "Ast;ˈaːst;1;train\n")
    network = netrun.train("model.net", seed=1, save=False)
    assert netrun.accuracy(network)["words"][0] == 11  # either reading of Ast is right
    people = write("p.csv", "word,rt\nTal,500\nAst,600\nKatze,700\n")
    table = netrun.evaluate(network, latencies=people).findings
    assert [row["value"] for row in table if row["measure"] == "matched"] == [3]


def test_the_same_weights_are_not_two_participants(german):
    netrun.train(german(), seed=1, updates=2)
    shutil.copy("model.weights", "copy.weights")
    with pytest.raises(netc.NetcError, match="given twice"):
        netrun.evaluate("model.net", weights=["model.weights", "copy.weights"])


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("--nonwords", "word,pho\nblape,B L EY P", "headed 'pronunciation'"),
        ("--nonwords", "word,pronunciation\ncat,K AE T", "each is a training word"),
        ("--latencies", "word,rt\nzzz,500", "none of its words"),
        ("--compare", "word,latency\nzzz,5", "none of its words"),
        ("--design", "word,f\n1,a\n2,a\n3,b\n4,b", "nothing to analyse"),
    ],
)
def test_scoring_nothing_is_an_error(command, option, text, message):
    result = command(f"netrun evaluate monosyllabic {option} {write('t.csv', text)}")
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


def test_lists_with_one_name_stay_apart(german):
    network = netrun.train(german(), seed=1, save=False)
    lists = [write("a/w.csv", "word\nTal\n"), write("b/w.csv", "word\nAst\nKatze\n")]
    table = netrun.sweep(network, {"severity": [0]}, lesions=["plan:remove_units"], words=lists, seed=1)
    assert [(row["set"], row["runs"]) for row in table] == [
        (os.fspath(lists[0]), 1),
        (os.fspath(lists[1]), 2),
    ]
    rivals = [write(f"{folder}/m.csv", "word,latency\nTal,1\nAst,2\nKatze,4\nSaal,3") for folder in "ab"]
    test = write("test.csv", "word,pronunciation\nKal,kaːl\n")
    labelled = write("l.csv", "set,word,pronunciation\ntest,Mal,maːl\n")
    evaluation = netrun.evaluate(network, compare=rivals, nonwords=[test, labelled])
    assert len({source for source in evaluation.findings["source"] if "model in" in source}) == 2
    assert [evaluation.items["set"].count(name) for name in ("test", "test.csv", "l: test")] == [2, 1, 1]


def test_a_varied_target_can_be_a_number_in_any_notation(command):
    text = command(
        "netrun sweep lintu_metso --target linnu+ssa --vary target=5e-1,6e-1 --runs 9 --format csv"
    ).stdout
    assert {line.split(",")[0] for line in text.splitlines()} == {"varied_target", "0.5", "0.6"}


@pytest.mark.parametrize("layer", ["encoder", "decoder"])
def test_a_words_noise_does_not_depend_on_its_list_or_spelling(layer):
    options = {"lesions": [f"{layer}:activation_noise:0.3"], "seed": 1}
    alone = netrun.name("monosyllabic", ["cab"], **options)["latency"]
    assert netrun.name("monosyllabic", ["cat", "cab", "CAB", "c a b"], **options)["latency"][1:] == alone * 3


def test_noise_can_grow_in_a_pool_without_noise_of_its_own():
    quiet = {f"{pool}.noisiness": 0 for pool in ("features", "words", "onsets", "nuclei", "codas")}
    runs = (netrun.trace("dell", nodes=["words.cat"], seed=seed, parameters=quiet) for seed in range(200))
    first_steps = np.array([run["activation"][1] for run in runs])
    assert first_steps.std() / first_steps.mean() == pytest.approx(0.16, abs=0.025)


def test_activation_that_runs_away_is_an_error(command):
    result = command("netrun dell --set s=2")
    assert (result.returncode, result.stdout) == (1, "")
    assert "grows without bound" in result.stderr
    table = netrun.sweep("dell", {"s": [0.04, 2]}, runs=10, seed=1)
    assert {row["s"] for row in table if row.get("problem")} == {2} != {row["s"] for row in table}


def test_a_latency_that_is_no_number_is_an_error(build):
    network = build('import "monosyllabic.net"\nlatency = log(steps - 3)', "mine.net")
    shipped = Path(netc.__file__).parents[2] / "networks" / "monosyllabic.weights"
    with pytest.raises(netc.NetcError, match="comes to nan for 1 of 1 words"):
        netrun.name(network, "cat", weights=shipped)


@pytest.mark.parametrize(
    ("network", "word", "note"),
    [
        ("monosyllabic", "notice", "4 clusters, and no training word has more than 3"),
        ("monosyllabic", "notice", "the reading is empty"),
        ("monosyllabic", "happy", "2 syllables, and no training word has more than 1"),
        ("monosyllabic", "cat real", "without its spaces"),
        ("reader", "defenestrate", "12 symbols, and no training word has more than 8"),
        ("reader", "uphill", None),
    ],
)
def test_a_reading_beyond_the_training_says_so(network, word, note):
    (said,) = netrun.name(network, word)["note"]
    assert note in said if note else said is None


def test_a_setting_that_the_source_leaves_out_can_be_set(build):
    stems = 'import "harmony.net"\nstem maa frequency 9 = maa\n'
    plain = build(stems)
    for setting in ("morphemes.frequency_weight", "stems.input", "syllables.sustain", "syllables.jolt"):
        level, name = setting.split(".")
        declared = build(f"{stems}pool {level} {{ {name} = 0.2 }}", "declared.net")
        expected = netrun.trace(declared, "maa:ine", noise=0)["activation"]
        assert netrun.trace(plain, "maa:ine", noise=0, parameters={setting: 0.2})[
            "activation"
        ] == pytest.approx(expected, abs=1e-6)
        assert netrun.trace(plain, "maa:ine", noise=0)["activation"] != expected


@pytest.mark.parametrize(
    ("model", "statement", "message"),
    [
        ("dell", "latency = nonsense", "has no effect"),
        ("dell", "replace a with b", "error: there is no layer 'a'"),
        ("elman", "compete a with b", "error: there is no stem 'a'"),
        ("elman", 'score "Q" as "a"', "has no effect"),
    ],
)
def test_a_statement_without_effect_gets_a_diagnostic(model, statement, message):
    write("m.net", f'import "{model}.net"\n{statement}')
    assert re.search(f"m.net:2:.* {message}", render(netc.check("m.net")))
