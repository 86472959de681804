"""The `netrun` command: a thin layer over the functions of the `netrun` package."""

import os
import sys
from collections.abc import Callable
from typing import Any

from netc.base import terminal
from netc.base.errors import nearest
from netrun.cli import evaluation, experiments, fitting, production, reading, replication, testing, training

app = terminal.application(
    "Run, train and analyse networks.\n\n"
    "Without a command, netrun produces a word: netrun [NETWORK] --target T [--runs N] [--seed S]. "
    "See 'netrun produce --help' for its options."
)


class _Command(terminal.Command):
    def invoke(self, ctx: Any) -> Any:
        # Every command needs numba. At some depths of the stack CPython takes 0.1 s longer to import it, since it
        # maps and unmaps a block of frames thousands of times, so it is imported here, at a depth that is known.
        import numba  # noqa: F401

        return super().invoke(ctx)


_COMMANDS: dict[Callable[..., None], str] = {
    production.produce: "netrun lintu_metso.net --target linnu+ssa+si --runs 1000 --seed 7",
    training.train: "netrun train monosyllabic.net --seed 1",
    testing.test: "netrun test plaut.net --examples words.csv",
    reading.name: "netrun name bisyllabic.net blape uphill",
    reading.decide: "netrun decide dual_route.net house hoose",
    evaluation.evaluate: "netrun evaluate bisyllabic.net --latencies elp.csv --report report.html",
    experiments.sweep: "netrun sweep lintu_metso.net --target linnu+ssa --vary noise=0:0.05:21 --plot noise.png",
    fitting.fit: "netrun fit dell.net patients.csv",
    fitting.recover: "netrun recover dell.net --patients 200 --seed 1",
    replication.replicate: "netrun replicate finnpro",
}
for _command, _example in _COMMANDS.items():
    app.command(cls=_Command, epilog=f"Example: {_example}")(_command)


def _with_command(arguments: list[str]) -> list[str]:
    """typer allows no optional argument beside subcommands, so production's name is put in here."""
    names = [command.__name__ for command in _COMMANDS]
    if not arguments or arguments[0] in (
        *names,
        "-h",
        "--help",
        "--version",
        "--install-completion",
        "--show-completion",
    ):
        return arguments
    first = arguments[0]
    mistyped = first.isalpha() and not os.path.exists(f"{first}.net") and nearest(first, names, cutoff=0.7)
    return arguments if mistyped else ["produce", *arguments]


def main() -> None:
    terminal.run(app, "netrun", _with_command(sys.argv[1:]))
