"""Fills the HTML templates. Everything that is put in is escaped, so users' text stays text."""

from netc.base import outputs
from netc.base.errors import visible
from netc.base.files import PathLike
from netc.base.stamps import stamped

VIEW = outputs.Kind("view")
REPORT = outputs.Kind("report")
_TEMPLATES = {VIEW: "run.html", REPORT: "report.html"}


def write_page(path: PathLike, kind: outputs.Kind, force: bool, **content: object) -> None:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("netrun.reports"), autoescape=True, undefined=StrictUndefined
    )
    page = visible(environment.get_template(_TEMPLATES[kind]).render(**content))
    outputs.write(path, kind, stamped(page.encode(), kind.name, "html"), force)
