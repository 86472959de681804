"""What all figures share: a look that suits print and colour-blind readers, and the ways to keep them."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from netc.base.errors import UsageError
from netc.base.files import PathLike, check_output, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")

# Okabe and Ito's palette. Each colour has its own dash too, so that lines differ in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", "-.", ":", "-", "--", "-.")


def check_plot(path: PathLike, *inputs: PathLike | None) -> None:
    if Path(path).suffix.lower().lstrip(".") not in FORMATS:
        raise UsageError(f"{path}: a plot's name ends in .png, .svg or .pdf")
    check_output(path, *inputs)


@contextmanager
def drawing(width: float = 6.4, height: float = 4.2) -> Iterator["Figure"]:
    """A figure in our style, without pyplot's global state. Users' text in it is never read as mathematics."""
    from matplotlib import cycler, rc_context  # type: ignore[attr-defined]
    from matplotlib.figure import Figure

    style = {
        "axes.prop_cycle": cycler(color=COLOURS) + cycler(linestyle=_DASHES),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "font.size": 9.5,
    }
    with rc_context(style):  # type: ignore[arg-type]
        yield Figure((width, height), layout="constrained")


def _encoded(figure: "Figure", kind: str, dots: int) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=dots)
    return buffer.getvalue()


def save_figure(figure: "Figure", path: PathLike) -> None:
    check_plot(path)
    write_atomically(path, _encoded(figure, Path(path).suffix.lower().lstrip("."), 200))


def embedded(figure: "Figure") -> str:
    """The figure as the source of an image in a page."""
    return "data:image/png;base64," + base64.b64encode(_encoded(figure, "png", 130)).decode()
