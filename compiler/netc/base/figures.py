"""What all figures share: a look that suits print and colour-blind readers, and the ways to keep them."""

import base64
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from netc.base import outputs
from netc.base.errors import UsageError, unknown, visible
from netc.base.files import PathLike
from netc.base.stamps import stamped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
TITLE = "title"

_DOTS_AN_INCH = 200
_SIZE = re.compile(r"(\d+(?:[.,]\d+)?)[x×](\d+(?:[.,]\d+)?)(cm|mm|in)")
_TO_AN_INCH = {"cm": 2.54, "mm": 25.4, "in": 1}
_SMALLEST, _LARGEST = 1.18, 39.4  # inches

# Okabe and Ito's palette. Each colour has its own dash too, so that lines differ in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", "-.", ":", "-", "--", "-.")


def claim_figure(path: PathLike | None, kind: str, force: bool = False) -> None:
    """Make sure, before the work starts, that a figure of this kind can be saved there."""
    if path is not None:
        _format(path)
        outputs.claim(path, outputs.Kind(kind), force)


def check_measure(measure: str | None, known: Sequence[str]) -> None:
    if measure is not None and measure not in known:
        raise UsageError(unknown("measure", measure, known))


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
        "pdf.fonttype": 42,  # TrueType, since journals refuse Type 3
        "font.size": 9.5,
    }
    with rc_context(style):  # type: ignore[arg-type]
        yield Figure((width, height), layout="constrained")


def _encoded(figure: "Figure", file_format: str) -> bytes:
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        text.set_text(visible(text.get_text()))
    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format, dpi=_DOTS_AN_INCH)
    return buffer.getvalue()


def inches(size: str) -> tuple[float, float]:
    """From a width and height such as 12x8cm."""
    found = _SIZE.fullmatch(size.casefold().replace(" ", ""))
    if found:
        width, height = (float(side.replace(",", ".")) / _TO_AN_INCH[found[3]] for side in found.group(1, 2))
        if min(width, height) >= _SMALLEST and max(width, height) <= _LARGEST:
            return width, height
    raise UsageError(
        f"'{size}' is no size for a figure; write WIDTHxHEIGHT in cm, mm or in, as in 12x8cm, from 3 to 100 cm a side"
    )


def _relabel(figure: "Figure", labels: Mapping[str, str], path: PathLike) -> None:
    from matplotlib.text import Text

    changed = {TITLE, "x", "y"}
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        names = [tick.get_text() for tick in axis.get_ticklabels()]
        if not labels.keys().isdisjoint(names):  # ticks are made anew when they are drawn
            axis.set_ticks(axis.get_ticklocs(), [labels.get(name, name) for name in names])
            changed.update(names)
    texts = figure.findobj(Text)
    known = [text.get_text() for text in texts if text.get_text()]
    for text in texts:
        text.set_text(labels.get(text.get_text(), text.get_text()))
    for name in labels.keys() - changed - set(known):
        raise UsageError(f"{path}: {unknown('label', name, [TITLE, 'x', 'y', *known])}")
    if TITLE in labels:
        figure.suptitle(labels[TITLE])
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    for side, of_all in (("x", figure.supxlabel), ("y", figure.supylabel)):
        if side in labels:
            for axes in panels:
                axes.set(**{f"{side}label": labels[side] if len(panels) == 1 else ""})
            if len(panels) > 1:
                of_all(labels[side], fontsize="medium")


def save_figure(
    figure: "Figure",
    path: PathLike,
    kind: str,
    force: bool = False,
    size: str | None = None,
    labels: Mapping[str, str] | None = None,
) -> None:
    """`labels` gives the figure's title, x and y, or a new text for any that it has."""
    if size:
        figure.set_size_inches(*inches(size))
    if labels:
        _relabel(figure, labels, path)
    content = _encoded(figure, _format(path))
    outputs.write(path, outputs.Kind(kind), stamped(content, kind, _format(path)), force)


def embedded(figure: "Figure") -> str:
    """The figure as the source of an image in a page."""
    return "data:image/svg+xml;base64," + base64.b64encode(_encoded(figure, "svg")).decode()
