"""What all figures share: a look that suits print and colour-blind readers, and the ways to keep them."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from netc.base import outputs
from netc.base.errors import UsageError, visible
from netc.base.files import PathLike
from netc.base.stamps import stamped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")

# Okabe and Ito's palette. Each colour has its own dash too, so that lines differ in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", "-.", ":", "-", "--", "-.")


def claim_figure(path: PathLike | None, kind: str, force: bool = False) -> None:
    """Make sure, before the work starts, that a figure of this kind can be saved there."""
    if path is not None:
        _format(path)
        outputs.claim(path, outputs.Kind(kind), force)


def _format(path: PathLike) -> str:
    file_format = Path(path).suffix.lower().lstrip(".")
    if file_format not in FORMATS:
        raise UsageError(f"{path}: a plot's name ends in .png, .svg or .pdf")
    return file_format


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


def _encoded(figure: "Figure", file_format: str, dots: int) -> bytes:
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        text.set_text(visible(text.get_text()))
    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format, dpi=dots)
    return buffer.getvalue()


def save_figure(figure: "Figure", path: PathLike, kind: str, force: bool = False) -> None:
    content = _encoded(figure, _format(path), 200)
    outputs.write(path, outputs.Kind(kind), stamped(content, kind, _format(path)), force)


def embedded(figure: "Figure") -> str:
    """The figure as the source of an image in a page."""
    return "data:image/png;base64," + base64.b64encode(_encoded(figure, "png", 130)).decode()
