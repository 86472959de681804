"""Studies of learning: following one learner, what it is taught when, recovery, and differences between learners."""

from pathlib import Path

import numpy as np
import pytest

import netc
import netrun
from netrun.learning.sampling import Sampler

LAYERS = """corpus "triangle.tsv" { train on early and late }
    input letters = slots(spelling, 4, 3, 5)
    layer hidden = 40 logistic from letters
    output meaning = columns(meaning1 to meaning50) from hidden
"""
RECIPE = "train { updates = 60, batch = 32, optimiser = adamw, rate = 0.02 }"


@pytest.fixture
def learner(build):
    return lambda recipe=RECIPE: build(LAYERS + recipe)


def blocks_equal(first, second):
    return all(
        np.array_equal(block, second.weights.blocks[name]) for name, block in first.weights.blocks.items()
    )


def test_watching_changes_nothing_and_a_snapshot_is_what_was_scored(learner):
    network = learner()
    watched = netrun.train(network, seed=1, every=25, snapshots=True)
    assert blocks_equal(watched, netrun.train(network, seed=1, save=False))
    scores = netrun.training_scores(watched)
    assert list(zip(scores["update"], scores["set"], strict=True))[::2] == [
        (u, scores["set"][0]) for u in (25, 50, 60)
    ]
    again = netrun.test("model.update50.weights").summary["sets"]
    assert [row["error"] for row in again] == scores["error"][2:4]
    assert Path("model.scores.csv").exists()


def test_scores_survive_an_interruption(learner):
    def interrupt(done, total, status):
        if done == 30:
            raise KeyboardInterrupt

    network = learner()
    with pytest.raises(KeyboardInterrupt):
        netrun.train(network, seed=1, every=20, snapshots=True, progress=interrupt)
    resumed = netrun.train(network, every=20, snapshots=True, resume=True)
    assert resumed.weights.scores == netrun.train(network, seed=1, every=20, save=False).weights.scores


def test_a_faulty_test_file_costs_no_training(learner):
    Path("test.csv").write_text("word,meaning1\ncat,1\n", encoding="utf-8")
    with pytest.raises(netc.NetcError, match="none headed 'meaning2'"):
        netrun.train(learner(), tests="test.csv", progress=pytest.fail)


def drawn(network, phase=0):
    rows = network.corpus.rows()
    courses, counts = Sampler(network, network.values(), network.phases[phase], rows).draw(1, 400_000)
    return np.bincount(courses, counts, len(rows) * max(1, len(network.task.uses))).reshape(-1, len(rows))


def test_words_are_drawn_by_a_formula_of_any_columns(learner):
    network = learner("train { updates = 1, batch = 1, rate = 1, sample = sqrt(frequency) * (1 + late) }")
    columns = network.corpus.variables(network.corpus.rows())
    wanted = np.sqrt(columns["frequency"]) * (1 + columns["late"])
    expected = 400_000 * wanted / wanted.sum()
    assert (abs(drawn(network)[0] - expected) < 5 * np.sqrt(expected)).all()


def test_a_phase_takes_only_its_splits_and_tasks(learner):
    network = learner(
        "train first { updates = 1, batch = 1, rate = 1, only early }\ntrain later { updates = 1 }"
    )
    is_late = network.corpus.split_of == 1
    assert not drawn(network)[0, is_late].any() and drawn(network, 1).all()
    triangle = netc.load("triangle")
    assert drawn(triangle).sum(axis=1) / 400_000 == pytest.approx([0.5, 0.5, 0, 0], abs=0.01)
    assert drawn(triangle, 1).sum(axis=1) / 400_000 == pytest.approx(np.array([1, 1, 3, 0.1]) / 5.1, abs=0.01)


@pytest.mark.parametrize(
    "edit", ["only early", "sample = 1 + late", "noise = 0.1", "margin = 0.1", "batch = all"]
)
def test_each_setting_changes_the_weights_and_their_fingerprint(learner, edit):
    plain = netrun.train(learner(), seed=1)
    changed = learner(RECIPE.replace("batch = 32", edit if "batch" in edit else f"batch = 32, {edit}"))
    assert not blocks_equal(plain, netrun.train(changed, seed=1, save=False))
    with pytest.raises(netc.NetcError, match="recipe changed"):
        netrun.test(changed)


def test_early_words_end_better_than_late_ones_that_were_seen_as_often(build):
    Path("model.net").write_text(LAYERS, encoding="utf-8")
    recipe = """train childhood { updates = 1500, batch = 32, optimiser = adamw, rate = 0.01, error = squared, only early }
        train adulthood { updates = 4500, sample = 1 + late }
        layer hidden = 100 logistic from letters"""
    errors = {
        row["set"]: row["error"]
        for row in netrun.test(
            netrun.train(build(f'import "model.net"\n{recipe}', "ages.net"), seed=1, save=False)
        ).summary["sets"]
    }
    assert errors["early"] < 0.5 * errors["late"]


@pytest.mark.parametrize("lesion", ["hidden:remove_units:0.5", "letters->hidden:remove_links:0.5"])
def test_what_a_lesion_removes_does_not_grow_back(learner, lesion):
    network = learner(
        "train { updates = 400, batch = 32, optimiser = adamw, rate = 0.02, weight_decay = 0.01 }"
    )
    netrun.train(network, seed=1)
    damaged = netrun.test(network, lesions=[lesion], seed=2).summary["sets"][0]["error"]
    netrun.train(network, "after.weights", lesions=[lesion], seed=2)
    later = netrun.train("after.weights", seed=3, save=False)
    assert np.mean(later.weights.blocks["letters->hidden"] == 0) == pytest.approx(0.5, abs=0.01)
    table = netrun.test(later)
    assert table.summary["sets"][0]["error"] < 0.9 * damaged
    assert table.provenance["earlier_lesions"] == lesion


def test_training_goes_on_from_the_weights_of_another_recipe(learner, build):
    first = netrun.train(learner(), "first.weights", seed=1)
    still = learner("train { updates = 1, batch = 1, rate = 0 }")
    assert blocks_equal(first, netrun.train(still, start="first.weights", save=False))
    with pytest.raises(netc.NetcError, match="its layers differ"):
        netrun.train(build(LAYERS.replace("40", "41") + RECIPE), start="first.weights")


def test_participants_differ_in_a_parameter(learner, command):
    learner()
    result = command("netrun train model.net --participants 4 --vary hidden.size=5,20 --format csv")
    assert result.stdout.count("hidden.size=5") == result.stdout.count("hidden.size=20") == 2
    trained = [netc.load(f"model.seed{seed}.weights").weights for seed in (1, 2, 3, 4)]
    assert [(w.seed, w.blocks["bias->hidden"].size) for w in trained] == [(1, 5), (2, 20), (3, 5), (4, 20)]
    assert "move it away" in command("netrun train model.net --participants 2 --vary hidden.size=6,7").stderr
    assert "evenly" in command("netrun train model.net --participants 3 --vary hidden.size=5,20").stderr


def test_several_differences_are_crossed(learner):
    paths = netrun.train_participants(
        learner(), 4, updates=1, vary={"hidden.size": [5, 6], "train.rate": [1, 2]}
    )
    assert len({tuple(netc.load(path).weights.overrides.values()) for path in paths}) == 4


def test_files_of_an_earlier_learner_are_pointed_out(learner, command):
    learner()
    command("netrun train model.net --every 30 --snapshots")
    assert (
        "not of this learner: model.update30.weights\n"
        in command("netrun train model.net --every 20 --snapshots --force").stderr
    )


def test_a_word_that_does_not_fit_is_wrong_and_the_rest_go_on():
    Path("t.csv").write_text("word,pronunciation\nxat,Z AE T\ncafé,K AE F\ncat,K AE T\n", encoding="utf-8")
    table = netrun.test("plaut", "t.csv")
    assert table["correct"] == [False, False, True] and "no unit for x" in table["problem"][0]
    assert table.summary["sets"][0]["phoneme_error_rate"] == pytest.approx(6 / 9)


def test_plaut_reads_its_words_and_settles_slowly_on_rare_exceptions():
    network = netc.load("plaut")
    assert netrun.accuracy(network)["accuracy"][0] >= 0.99
    assert netrun.name(network, ["blape", "frimp", "snoke"])["pronunciation"] == [
        "B L EY P",
        "F R IH M P",
        "S N OW K",
    ]
    rows = netrun.test(
        network, Path(__file__).parents[2] / "corpora" / "triangle.tsv", by=["band", "regularity"]
    )
    common_exception, common_regular, rare_exception, rare_regular = (
        row["latency"] for row in rows.summary["sets"]
    )
    assert rare_exception - rare_regular > 0.05 + common_exception - common_regular


@pytest.mark.parametrize(
    "lesion", ["meaning:remove_units:1", "meaning:remove_units:0.7", "seen->meaning:scale_weights:0.8"]
)
def test_damage_to_meaning_harms_rare_exceptions_most(lesion):
    table = netrun.test("triangle", task="reading", by=["band", "regularity"], lesions=[lesion], seed=1)
    shares = {(row["band"], row["regularity"]): row["sounds_accuracy"] for row in table.summary["sets"]}
    assert shares.pop(("rare", "exception")) < min(shares.values()) - 0.2


def test_the_sentence_network_expects_what_the_grammar_allows():
    Path("test.csv").write_text("sentence,note\ngirl eat bread .,\nlion smash plate .,\n", encoding="utf-8")
    rows = netrun.example_activations("sentences", "next", "test.csv").rows
    assert sum(rows[1][f"next_{food}"] for food in ("cookie", "bread", "sandwich")) > 0.9
    assert rows[5]["next_glass"] + rows[5]["next_plate"] > 0.9
