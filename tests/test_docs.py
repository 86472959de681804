"""Runs every `console` block of the docs, a page at a time, in an empty folder.

A block whose first line is a comment naming a file, such as `# tiny.net`, is saved as that file first.
Shown output must appear in the real output; `...` stands for anything. Long jobs are shortened.
A fit goes through BLAS, whose rounding differs between CPUs and sends it to other points, so its figures need only be near.
"""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
DECIMAL = re.compile(r"-?\d+\.(\d+)(?:e-\d+)?")


def is_nearly_in(expected, printed):
    """With the same words, and each decimal within a tenth of itself and 30 in its last place."""
    words = (re.escape(text) for text in DECIMAL.split(expected)[::2])
    found = re.search(r"(\S+?)".join(words), printed)
    return bool(found) and all(
        abs(float(got) - float(shown[0])) <= 0.1 * abs(float(shown[0])) + 30 * 10 ** -len(shown[1])
        for got, shown in zip(found.groups(), DECIMAL.finditer(expected), strict=True)
    )


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_page(page, command):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists()
    names = {}
    for language, body in BLOCK.findall(text):
        if named := re.match(r"# (\w+\.\w+)\n", body):
            Path(named[1]).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(body, names)
        elif language == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                result = command("", *shlex.split(line, comments=True))
                assert bool(result.returncode) == ("error:" in shown), (line, result.stderr)
                printed = " ".join((result.stderr + result.stdout).split())
                for part in shown.split("..."):
                    expected = " ".join(part.split())
                    is_fit = line.startswith(("netrun fit", "netrun recover"))
                    assert expected in printed or (is_fit and is_nearly_in(expected, printed)), (
                        line,
                        printed,
                    )


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_page_on_r():
    blocks = [
        body
        for language, body in BLOCK.findall((ROOT / "docs/r.md").read_text(encoding="utf-8"))
        if language == "r"
    ]
    Path("page.R").write_text("".join(blocks), encoding="utf-8")
    printed = subprocess.run(["Rscript", "page.R"], capture_output=True, text=True, check=True).stdout
    assert printed.split() == " ".join(re.findall(r"^#> (.*)", "".join(blocks), re.MULTILINE)).split()


GALLERY = dict(
    re.findall(
        r"^### (\w+)\.net\n.*?```sh\n(.*?)```",
        (ROOT / "docs/gallery.md").read_text(encoding="utf-8"),
        re.MULTILINE | re.DOTALL,
    )
)


def test_the_gallery_has_every_model():
    assert set(GALLERY) == {path.stem for path in ROOT.glob("networks/*.net")}


@pytest.mark.parametrize("model", GALLERY)
def test_a_page_of_the_gallery_says_what_and_why_on_its_first_screen(model, command, visit):
    *before, last = map(shlex.split, GALLERY[model].splitlines())
    for line in before:
        assert command("", *line).returncode == 0
    page = visit("", *last[:-2])
    for width, height in ((1280, 800), (390, 844)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.inner_text("#verdict")
        reason = page.locator("#notes li").last.bounding_box()
        assert reason["y"] + reason["height"] < height
