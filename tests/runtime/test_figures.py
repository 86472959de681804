"""The report of an evaluation, and figures for papers."""

import re
import struct
from pathlib import Path

import pytest
from pypdf import PdfReader

import netc
import netrun
from netrun.reports.production import percent

SLIPS = "netrun lintu_metso --target linnu+ssa --seed 1 --runs 99"


def test_a_report_opens_with_its_findings_and_prints_with_its_heads(visit):
    words = netc.load("bisyllabic").corpus.words[:4000:5]
    Path("times.csv").write_text(
        "word,rt\n" + "".join(f"{w},{800 - 20 * len(w) + n % 50}\n" for n, w in enumerate(set(words)))
    )
    page = visit("netrun evaluate bisyllabic --latencies times.csv", option="--report")
    summary = page.inner_text("#summary")
    assert re.search(r"bisyllabic is right on .* training words.*It explains", summary, re.DOTALL)
    assert re.search(r"the other way \(.*length", summary)
    links = page.locator("nav a")
    assert [
        page.inner_text(f"{link.get_attribute('href')} h2").partition(" ")[2] for link in links.all()
    ] == links.all_inner_texts()
    effects = page.locator("section", has_text="Effects on naming latency")
    assert "opposite to people" in effects.locator("tr", has_text="length").first.inner_text()
    assert "OLD20: The mean number of letters" in effects.inner_text()
    with page.expect_download() as saved:
        effects.get_by_text("Save as SVG").click()
    assert "share of variance explained" in Path(saved.value.path()).read_text(encoding="utf-8")
    page.set_viewport_size({"width": 390, "height": 844})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
    page.pdf(path="report.pdf", prefer_css_page_size=True)
    pages = PdfReader("report.pdf").pages
    assert (round(pages[0].mediabox.width), round(pages[0].mediabox.height)) == (595, 842)
    of_effects = [text for each in pages if re.search(r"[-+]0\.\d{3}\*", text := each.extract_text())]
    assert len(of_effects) > 1
    assert all("verdict" in text for text in of_effects)


def test_a_sign_counts_only_where_both_effects_are_clear():
    words = sorted(set(netc.load("monosyllabic").corpus.words))[::20]
    Path("times.csv").write_text(
        "word,rt\n" + "".join(f"{w},{800 - 20 * len(w) + n * 37 % 50}\n" for n, w in enumerate(words))
    )
    effects = (
        netrun.evaluate("monosyllabic", latencies="times.csv")
        .findings.to_pandas()
        .query("section == 'effects'")
    )
    ours, theirs = (effects[effects.source == source].set_index("measure") for source in ("model", "people"))
    is_clear = (ours.p < 0.05) & (theirs.p < 0.05)
    assert set(ours.verdict[~is_clear]) == {"too small to tell"}
    assert ((ours.verdict == "as in people") == (ours.value * theirs.value > 0))[is_clear].all()
    assert ours.verdict["length"] == "opposite to people"


@pytest.mark.parametrize(
    ("share", "text"),
    [(1, "100.0%"), (14115 / 14116, "99.99%"), (1 - 1e-6, "99.9999%"), (1e-5, "0.001%"), (0, "0.0%")],
)
def test_a_percentage_hides_no_error(share, text):
    assert percent(share) == text


@pytest.mark.parametrize(
    ("line", "texts"),
    [
        (f"{SLIPS} --measure other", ["other", "percent of 99 runs"]),
        ("netrun picture_word --target cat --runs 99 --seed 1 --measure latency", ["latency (steps)"]),
        ("netrun interactive_activation --target work --prime word", ["−5", "activation"]),
        ("netrun evaluate monosyllabic", ["OLD20", "model: as in people"]),
        ("netrun evaluate monosyllabic --measure latencies", ["latency (arbitrary units)"]),
        ("netrun evaluate monosyllabic --effects", ["naming: frequency"]),
        ("netrun train monosyllabic --updates 3 --seed 1 -o w.weights", ["samples right (%)", "loss"]),
        ("netrun train elman --updates 4 --every 2 --seed 1 -o w.weights", ["withheld", "accuracy (%)"]),
        (f"{SLIPS} --label title=Slips --label x=Rate --label other=muu", [">Slips<", ">Rate<", ">muu<"]),
        (
            "netrun sweep dell --vary s=0.01,0.02 --runs 99 --seed 1 --label s=Weight --label correct=right",
            [">Weight<", ">right<"],
        ),
    ],
)
def test_what_a_figure_shows(command, line, texts):
    assert command(f"{line} --plot p.svg").returncode == 0
    figure = Path("p.svg").read_text(encoding="utf-8")
    assert [text for text in texts if text not in figure] == []


def test_a_figure_has_its_size_and_a_pdf_has_truetype_fonts(command):
    command(f"{SLIPS} --size 3x2in --plot p.png")
    assert struct.unpack(">II", Path("p.png").read_bytes()[16:24]) == (600, 400)
    netrun.plot_slips(netrun.produce("dell", runs=99, seed=1), "p.pdf", size="12,7 x 7.62 cm")
    (page,) = PdfReader("p.pdf").pages
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx((360, 216))
    assert b"/FontFile2" in Path("p.pdf").read_bytes()
    assert b"/Type3" not in Path("p.pdf").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--plot p.png --size 12x8", "in cm, mm or in"),
        ("--plot p.png --size 900x8cm", "3 to 100 cm"),
        ("--size 12x8cm", "go with --plot"),
        ("--plot p.png --label Rate", "OLD=NEW"),
        ("--plot p.png --label othre=muu", "did you mean other?"),
        ("--plot p.png --measure speed", "no measure 'speed'"),
    ],
)
def test_a_figure_that_cannot_be_made_is_refused(command, options, message):
    result = command(f"{SLIPS} {options}")
    assert (bool(result.returncode), message in result.stderr, Path("p.png").exists()) == (True, True, False)
