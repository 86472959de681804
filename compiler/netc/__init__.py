"""The compiler for `.net` models. `netrun` runs what it makes."""

from typing import TYPE_CHECKING

from netc.base.lazy import exports
from netc.base.version import VERSION as __version__

if TYPE_CHECKING:
    from netc.base.diagnostics import CompileError as CompileError
    from netc.base.errors import NetcError as NetcError
    from netc.base.results import Table as Table
    from netc.builds import check as check
    from netc.builds import compile as compile
    from netc.builds import load as load
    from netc.ir.network import Network as Network
    from netc.tools.examples import copy_example as copy_example
    from netc.tools.examples import examples as examples
    from netc.tools.finnish.lexicon import lexicon as lexicon
    from netc.tools.formatting import fmt as fmt
    from netc.tools.graph import graph as graph
    from netc.tools.inspection import inspect as inspect

_HOMES = {
    "CompileError": "base.diagnostics",
    "NetcError": "base.errors",
    "Network": "ir.network",
    "Table": "base.results",
    "check": "builds",
    "compile": "builds",
    "copy_example": "tools.examples",
    "examples": "tools.examples",
    "fmt": "tools.formatting",
    "graph": "tools.graph",
    "inspect": "tools.inspection",
    "lexicon": "tools.finnish.lexicon",
    "load": "builds",
}
__all__ = ["__version__", *_HOMES]
__getattr__ = exports(__name__, _HOMES)
