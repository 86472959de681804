"""Fills the HTML templates. Everything that is put in is escaped, so users' text stays text."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from netc.base.files import PathLike, check_output, write_atomically


def write_page(path: PathLike, template: str, **content: object) -> None:
    check_output(path)
    environment = Environment(
        loader=PackageLoader("netrun.reports"), autoescape=True, undefined=StrictUndefined
    )
    write_atomically(path, environment.get_template(template).render(**content))
