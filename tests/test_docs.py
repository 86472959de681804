"""Runs every `console` block of the docs, a page at a time, in an empty folder.

A block whose first line is a comment naming a file, such as `# tiny.net`, is saved as that file first.
Shown output must appear in the real output; `...` stands for anything. Long jobs are shortened.
"""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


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
                    assert " ".join(part.split()) in printed, line
