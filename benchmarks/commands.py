"""Every command and its twin in the API, on a small and a large input: cold, warm, and peak memory.

Cold is with an empty cache, so it includes compiling sources and kernels. The inputs are drawn afresh each time.
"""

import contextlib
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import netc
import netrun
from netc.syntax.loader import bundled_folder
from timing import best_time, report, run_command

Case = tuple[str, list[object], Callable[[], object]]
SYLLABLES = [c + v for c in "hjklmnprstv" for v in "aeiou"]


def made_up(count: int) -> list[str]:
    return list({"".join(random.choices(SYLLABLES, k=random.randint(2, 4))) + "lo" for _ in range(count)})


def written(name: str, lines: list[str]) -> Path:
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return Path(name).absolute()


def cases(large: bool) -> Iterator[Case]:
    count, runs = (10_000, 3_000_000) if large else (10, 1000)
    nouns, strings = made_up(count), made_up(count)
    table, source = (
        written("nouns.csv", ["lemma,class", *(f"{noun},1" for noun in nouns)]),
        Path("mine.net").absolute(),
    )
    targets, words = (
        written("targets.txt", [f"{noun}:ine.pl" for noun in nouns]),
        written("words.txt", strings),
    )
    out = {suffix: Path(f"out.{suffix}").absolute() for suffix in ("netc", "svg", "html", "weights")}
    size, first = f"{count:,} nouns", f"{nouns[0]}:ine.pl"
    yield (
        size,
        ["netc", "lexicon", table, "-o", source, "--force"],
        lambda: netc.lexicon(table, source, force=True),
    )
    yield size, ["netc", "check", source], lambda: netc.check(source)
    yield size, ["netc", "compile", source, "-o", out["netc"]], lambda: netc.compile(source, out["netc"])
    yield size, ["netc", "inspect", out["netc"]], lambda: netc.inspect(out["netc"])
    yield size, ["netc", "fmt", source, "--check"], lambda: netc.fmt(source, check=True)
    yield (
        size,
        ["netc", "graph", out["netc"], "--word", nouns[0], "-o", out["svg"]],
        lambda: netc.graph(out["netc"], out["svg"], nouns[0]),
    )
    yield (
        size,
        ["netrun", "produce", out["netc"], "--targets", targets, "--noise", 0],
        lambda: netrun.produce(out["netc"], targets, noise=0),
    )
    yield (
        f"{size}, --view",
        ["netrun", "produce", out["netc"], "--target", first, "--view", out["html"]],
        lambda: netrun.view(out["netc"], first, out["html"]),
    )
    yield (
        f"{runs:,} runs",
        ["netrun", "produce", "lintu_mikro", "--target", "mikro+ssa", "--runs", runs],
        lambda: netrun.produce("lintu_mikro", "mikro+ssa", runs=runs),
    )
    points = 1000 if large else 5
    yield (
        f"{points:,} points",
        ["netrun", "sweep", "dell", "--vary", f"s=0:0.05:{points}"],
        lambda: netrun.sweep("dell", {"s": np.linspace(0, 0.05, points)}),
    )
    rows = [
        ",".join(map(str, [n, *np.random.default_rng().multinomial(175, [0.6, 0.1, 0.1, 0.02, 0.05, 0.13])]))
        for n in range(100 if large else 1)
    ]
    patients = written("patients.csv", ["id,correct,semantic,formal,mixed,unrelated,nonword", *rows])
    yield (
        "100 patients" if large else "1 patient",
        ["netrun", "fit", "dell", patients],
        lambda: netrun.fit("dell", patients),
    )
    made = 400 if large else 10
    yield (
        f"{made} patients",
        ["netrun", "recover", "dell", "--patients", made],
        lambda: netrun.recover("dell", patients=made),
    )
    tested = "plaut" if large else "sentences"
    yield tested, ["netrun", "test", tested], lambda: netrun.test(tested)
    tables = Path(f"tables_of_{tested}").absolute()
    yield (
        tested,
        ["netc", "weights", tested, "--export", tables, "--force"],
        lambda: netc.export_weights(tested, tables, force=True),
    )
    updates = 500 if large else 5
    train = ["netrun", "train", "monosyllabic", "--updates", updates, "-o", out["weights"], "--force"]
    yield f"{updates} updates", train, lambda: netrun.train("monosyllabic", updates=updates, save=False)
    yield (
        f"{count:,} words",
        ["netrun", "name", "reader", "--words", words],
        lambda: netrun.name("reader", words),
    )
    yield (
        f"{count:,} words",
        ["netrun", "decide", "dual_route", "--words", words],
        lambda: netrun.decide("dual_route", words),
    )
    if large:
        times = written(
            "times.csv",
            [
                "word,rt",
                *(f"{w},{random.gauss(650, 50)}" for w in netc.load("bisyllabic").corpus.words),
            ],
        )
        page = Path("report.html").absolute()
        evaluate = ["netrun", "evaluate", "bisyllabic", "--latencies", times, "--report", page]
        yield (
            "bisyllabic, --report",
            evaluate,
            lambda: netrun.write_report(netrun.evaluate("bisyllabic", latencies=times), page),
        )
        yield "finnpro", ["netrun", "replicate", "finnpro"], lambda: netrun.replicate("finnpro")
    else:
        yield "", ["netc", "examples"], netc.examples


def editor() -> list[object]:
    """The language server's work for a 1,000-line lexicon: on opening it, and after a keystroke."""
    from netc.tools.editing import Workspace

    path, lines = (
        Path("edited.net").absolute(),
        (bundled_folder() / "finnish.net").read_text(encoding="utf-8").split("\n")[:1000],
    )
    texts = {path: "\n".join(lines)}
    workspace = Workspace(texts)
    opening = best_time(lambda: workspace.diagnostics(path), 0)
    texts[path] = "\n".join([*lines[:500], lines[500] + "o", *lines[501:]])
    return [
        "netc lsp",
        "1,000 lines: opening, then an edit",
        opening,
        best_time(lambda: workspace.diagnostics(path), 0),
        None,
        None,
    ]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for large in (False, True):
            for size, command, twin in cases(large):
                with tempfile.TemporaryDirectory() as cache:
                    cold = run_command(*command, environment={"NETC_CACHE": cache})[0] if not large else None
                api = best_time(twin, 1 - large)
                rows.append([" ".join(command[:2]), size, cold, *run_command(*command), api])
        rows.append(editor())
    rounded = [
        [
            *row[:2],
            *(value and f"{value:.{digits}f}" for value, digits in zip(row[2:], (1, 2, 0, 2), strict=True)),
        ]
        for row in rows
    ]
    report(
        "Commands",
        ["command", "input", "cold s", "warm s", "peak MB", "API s"],
        sorted(rounded, key=lambda row: row[0]),
    )


if __name__ == "__main__":
    main()
