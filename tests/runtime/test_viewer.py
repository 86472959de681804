"""The pages of runs, driven in a real browser."""

import re
from pathlib import Path

import pytest

import netrun
from netrun.viewer.scene import figures

LINTU = "netrun lintu_metso --target linnu+ssa --runs 200 --seed 7"
DELL = "netrun dell --set s=0.01 --runs 500 --seed 1"
PHONE = {"width": 390, "height": 844}


def node(label):
    return f'[data-label="{label}"]'


def labels(page, selector):
    return [each.get_attribute("data-label") for each in page.locator(selector).all()]


def choose(page, text):
    page.select_option(
        "#scene", label=next(t for t in page.locator("#scene option").all_inner_texts() if text in t)
    )


def is_on_first_screen(page, selector):
    box = page.locator(selector).bounding_box()
    return box["y"] + box["height"] <= page.viewport_size["height"]


def test_two_routes_say_which_read_the_word(visit):
    page = visit("netrun name dual_route yacht blape pint")
    assert page.inner_text("#verdict").startswith("Read by the lexical route: yacht is Y AA1 T")
    assert "The word node yacht matched" in page.inner_text("#notes")
    lexical, direct = map(
        int, re.search(r"gave (\d+)% .* direct route (\d+)%", page.inner_text("#notes")).groups()
    )
    assert lexical > direct == 100 - lexical
    assert is_on_first_screen(page, "#curves")
    assert page.locator(".layer:visible").count() < 5
    choose(page, "blape")
    assert page.inner_text("#verdict").startswith("Read by the direct route")
    choose(page, "pint")
    assert "Alone, the direct route reads it as P IH1 N T" in page.inner_text("#notes")


def test_a_semantic_error_is_blamed_on_the_word_and_not_its_sounds(visit):
    page = visit(DELL)
    choose(page, "dog (semantic)")
    (fault,) = page.locator(".fault").all_inner_texts()
    assert fault.startswith("At step 8, dog won over cat")
    assert (labels(page, ".winner"), labels(page, ".rival")) == (["words.dog"], ["words.cat"])
    assert page.locator("#legend b").all_inner_texts()[:2] == ["dog", "cat"]


def test_every_wrong_selection_is_given_with_its_rival_and_what_noise_did(visit):
    page = visit("netrun english --runs 300 --seed 1", "--target", "darn bore")
    choose(page, "bɑɹn dɔɹ (exchange)")
    first, second = page.locator(".fault").all_inner_texts()
    assert re.match(r"At step 20, b won over d .* of the stem bore\. Without noise, d wins there", first)
    assert second.startswith("At step 55, d won over b")
    assert "Noise caused this: without it, the network gives dɑɹn bɔɹ" in page.inner_text("#notes")
    page.locator(".fault button").last.click()
    assert page.inner_text("#moment") == "step 55"
    assert page.locator("#output .wrong").all_inner_texts() == ["b", "d"]


def test_a_wrong_syllable_stands_for_its_sounds_and_has_the_traces_figures(visit):
    page = visit("netrun lintu_metso --target linnu+ssa+si --runs 1000 --seed 7")
    choose(page, "metnussasi")
    (fault,) = page.locator(".fault").all_inner_texts()
    shown = re.match(r"At step 5, met won over lin .*\(([\d.]+) against ([\d.]+)\)", fault)
    run = int(page.input_value("#scene"))
    trace = netrun.trace("lintu_metso", "linnu+ssa+si", nodes=["first.met", "first.lin"], run=run, seed=7)
    levels = [row["activation"] for row in trace if row["step"] == 5]
    assert list(map(float, shown.groups())) == pytest.approx(levels, abs=0.005)


def test_an_error_that_needs_no_noise_is_put_down_to_its_cause(visit):
    page = visit("netrun lintu_metso --target linnu+ssa --set competitor=0.9 --noise 0")
    assert "met won over lin" in page.locator(".fault").first.inner_text()
    assert "With competitor = 0.9, the network errs even without noise" in page.inner_text("#notes")


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ((0.29012, 0.29004), ["0.2901", "0.2900"]),
        ((32.727, 0.5), ["33", "0.50"]),
        ((0.3, 0.3), ["0.30", "0.30"]),
    ],
)
def test_figures_that_differ_are_told_apart(values, texts):
    assert figures(*values) == texts


def test_a_finnish_word_shows_its_morphs_and_its_harmony(visit):
    page = visit("netrun finnish --target pöytä:ine.pl --competitor talo --seed 1")
    assert re.search(
        "Harmony chose ä in ssA.*front was on since y was said.*held back a", page.inner_text("#notes")
    )
    assert page.inner_text("#output") == "pöyd+i+ssä"
    assert labels(page, ".node.current") == ["morphemes.case_ending.ssA"]
    assert ["harmony.front", "phonemes.nucleus.a", "inhibits"] in page.evaluate("view.scene.links")
    page.fill("#step", "20")
    assert page.inner_text("#morph") == "now due: pöyd (stem)"
    assert "The control node case1 selects one of these: a syllable of the case ending" in page.inner_text(
        "#terms"
    )
    drawn = labels(page, ".node")
    assert {"stems.pöytä", "stems.talo", "valves.onset.enter"} <= set(drawn)
    assert "forms.third_person.vn" not in drawn
    assert Path("page.html").stat().st_size < 500_000


@pytest.mark.parametrize(
    "line", [DELL, "netrun finnish --target pöytä:ine.pl --seed 1", "netrun name plaut pint"]
)
def test_a_phone_has_the_answer_first_and_nothing_tiny(visit, line):
    page = visit(line)
    page.set_viewport_size(PHONE)
    page.wait_for_function("document.getElementById('curves').viewBox.baseVal.width < 390")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert is_on_first_screen(page, "#story")
    for selector in (".node", ".caption", "#curves text"):
        boxes = page.locator(selector).evaluate_all("all => all.map(each => each.getBoundingClientRect())")
        assert min(max(box["height"], 0) for box in boxes) >= 12


def test_the_keyboard_and_the_buttons_step_and_pick(visit):
    page = visit(LINTU)
    page.fill("#step", "10")
    page.focus("#play")
    page.keyboard.press("ArrowRight")
    page.click("#forward")
    page.click("#back")
    assert page.inner_text("#moment") == "step 11"
    page.focus("#zoom")
    page.keyboard.press("Tab")
    reached = page.evaluate("document.activeElement.dataset.label")
    page.keyboard.press("Space")
    assert page.get_attribute(node(reached), "aria-pressed") == "true"
    assert page.locator("#legend b").last.inner_text() == reached.rpartition(".")[2]


def test_it_plays_until_it_is_scrubbed(visit):
    page = visit(LINTU)
    page.fill("#step", "20")
    assert page.inner_text("#output") == "min"
    page.click("#play")
    page.wait_for_function("document.getElementById('output').textContent === 'minn'")
    page.fill("#step", "3")
    page.wait_for_timeout(400)
    assert (page.inner_text("#moment"), page.inner_text("#play")) == ("step 3", "Play")


def test_the_address_holds_the_run_and_step_through_back_and_reloading(visit):
    page = visit(LINTU)
    first, verdict = page.input_value("#scene"), page.inner_text("#verdict")
    page.fill("#step", "30")
    choose(page, "(correct)")
    right = page.input_value("#scene")
    page.fill("#step", "7")
    page.wait_for_url(f"**#run={right}&step=7")
    page.reload()
    assert (page.input_value("#scene"), page.inner_text("#moment")) == (right, "step 7")
    page.go_back()
    page.wait_for_function("document.getElementById('moment').textContent === 'step 30'")
    assert (page.input_value("#scene"), page.inner_text("#verdict")) == (first, verdict)


def test_seven_curves_differ_on_whole_axes_and_stay_picked(visit):
    page = visit(DELL)
    for name in ("mat", "hat", "log", "fog"):
        page.click(node(f"words.{name}"))
    page.click(node("onsets.k"))
    page.uncheck("#zoom")
    styles = page.locator("#curves polyline").evaluate_all(
        "all => all.map(each => each.getAttribute('stroke'))"
    )
    assert len(set(styles[:7])) == 7
    texts = page.locator("#curves text").all_text_contents()
    assert {"step", "activation"} <= set(texts)
    left = page.locator("#curves").bounding_box()["x"]
    for tick in page.locator("#curves .level").all():
        assert float(tick.text_content()) % 5 == 0
        assert tick.bounding_box()["x"] > left + 15
    choose(page, "(correct)")
    assert {"words.log", "words.fog", "onsets.k"} <= set(labels(page, '[aria-pressed="true"]'))


def test_a_lesion_is_drawn_and_named(visit):
    page = visit("netrun dell --lesion words:remove_links:0.3 --lesion onsets:remove_units:0.3 --seed 2")
    left = {
        row["node"]
        for row in netrun.trace("dell", nodes=["onsets"], lesions=["onsets:remove_units:0.3"], seed=2)
    }
    removed = labels(page, ".node:disabled")
    assert removed == [label for label in labels(page, '[data-label^="onsets."]') if label not in left] != []
    assert page.locator("#links .removed").count() > len(removed)
    assert "The lesion is in words (30% of the links removed)" in page.inner_text("#notes")
    visit("netrun name bisyllabic uphill --lesion plan:remove_units:0.5 --seed 1")
    assert "lesion: 50% of the units removed" in page.locator(".layer", has_text="plan").inner_text()


def test_words_that_are_left_out_are_named(visit):
    words = "c4t dog hat pig cow hen fox owl bat rat ant bee elk yak emu"
    page = visit(f"netrun name monosyllabic {words}", status=1)
    assert re.match("c4t is left out: .* leaves out elk, yak and emu", page.inner_text("#left-out"))
    assert page.locator("#scene option").count() == 11


def test_a_race_has_its_rows_in_order_its_criterion_and_its_prime(visit):
    page = visit("netrun interactive_activation --target work --prime word")
    firsts = [
        row.locator(".caption").first.inner_text().split()[0] for row in page.locator("#network > .row").all()
    ]
    assert firsts == ["shown1", "features1", "letters1", "words"]
    assert "work was the first to pass its criterion of 0.7" in page.inner_text("#notes")
    assert {"criterion 0.7", "prime"} <= set(page.locator("#curves text").all_text_contents())
    with_it, without = (
        netrun.produce("interactive_activation", "work", prime=p)["latency"][0] for p in ("word", None)
    )
    assert f"at step {with_it:g} with it, and at step {without:g} without it" in page.inner_text("#notes")
    assert page.get_attribute("#step", "min") == "-5"


def test_a_lexical_decision(visit):
    page = visit("netrun decide dual_route hoose")
    latency = netrun.decide("dual_route", ["hoose"])["latency"][0]
    assert page.inner_text("#verdict") == f"Called hoose a nonword after {latency:.0f} ms, which is right."
    assert labels(page, ".winner") == ["no.no"]


def test_a_reader_of_sequences(visit):
    page = visit("netrun name bisyllabic uphill")
    assert "It was least sure at output step" in page.inner_text("#notes")
    page.fill("#step", "0")
    assert "p+h" in page.locator(".layer").first.inner_text()
    page.fill("#step", page.get_attribute("#step", "max"))
    assert page.inner_text("#output") == "AH1 P HH IH1 L"


def test_a_faint_unit_that_was_not_read_is_the_rival(visit):
    page = visit("netrun name monosyllabic_paper pint")
    assert re.search(r"was AY \(0\.9.*strongest other unit IH", page.inner_text("#notes"))


def test_networks_that_settle_or_take_events(visit):
    page = visit("netrun name plaut pint")
    assert "on the way it stood for IH, IH N T and P IH N T" in page.inner_text("#notes")
    assert page.locator("#legend b").all_inner_texts()[:2] == ["nucleus.AY", "nucleus.IH"]
    visit("netrun test sentences")
    assert re.search("After event 2, .* its target was “cookie”", page.inner_text("#notes"))


def test_a_run_prints_without_its_buttons(visit):
    page = visit(LINTU)
    page.emulate_media(media="print")
    assert (page.is_visible("#verdict"), page.is_visible("#curves"), page.is_visible("#play")) == (
        True,
        True,
        False,
    )


def test_a_label_stays_text(visit, build):
    build('import "harmony.net"\nstem "</script><img src=x>" = talo')
    page = visit("netrun model.net --seed 1", "--target", "</script><img src=x>:ine")
    assert page.locator("img").count() == 0
    assert "</script><img src=x>" in page.locator("#network").text_content()
