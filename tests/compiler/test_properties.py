"""Whatever the text, the compiler answers with a network or with diagnostics."""

import re
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import netc
import netrun
from netc.compiling import compile_source
from netc.ir.morphology import Morphology
from netc.syntax.loader import Loader, bundled_folder

SOURCES = [
    *(
        path.read_text(encoding="utf-8")
        for path in sorted((Path(__file__).parents[1] / "programs").rglob("*.net"))
    ),
    (bundled_folder() / "harmony.net").read_text(encoding="utf-8"),
]
TOKENS = [re.findall(r'"[^"\n]*"|[\w.]+|\s+|.', re.sub("#.*", "", text)) for text in SOURCES]
VOCABULARY = sorted({token for tokens in TOKENS for token in tokens} | {'""', "1e999", "-", "0"})


def survives(text):
    path = Path("fuzz.net")
    try:
        compiled = compile_source(path, Loader({path: text}))
    except netc.CompileError as error:
        assert "fuzz.net:" in str(error) or "<bundled>" in str(error)
        return
    assert all(warning.render() for warning in compiled.warnings)
    if morphology := compiled.network.port(Morphology):
        with suppress(netc.NetcError):
            netrun.produce(compiled.network, f"{morphology.stems[0].name}:", seed=1)


@given(st.text())
def test_any_text(text):
    survives(text)


@settings(max_examples=400)
@given(
    st.sampled_from(TOKENS),
    st.lists(st.tuples(st.integers(0, 999), st.sampled_from(["", *VOCABULARY])), max_size=3),
)
def test_changed_tokens(tokens, changes):
    tokens = list(tokens)
    for place, token in changes:
        tokens[place % len(tokens)] = token
    survives("".join(tokens))


@settings(max_examples=200)
@given(st.sampled_from(SOURCES), st.sets(st.integers(0, 45), max_size=4), st.sampled_from(SOURCES))
def test_dropped_and_borrowed_lines(text, dropped, other):
    kept = [line for number, line in enumerate(text.split("\n")) if number not in dropped]
    survives("\n".join([*kept, *other.split("\n")[len(dropped) * 3 :][:1]]))
