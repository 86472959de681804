from .base.diagnostics import CompileError as CompileError
from .base.errors import NetcError as NetcError
from .base.results import Table as Table
from .builds import check as check
from .builds import compile as compile
from .builds import load as load
from .builds import with_corpus as with_corpus
from .ir.network import Network as Network
from .tools.examples import copy_example as copy_example
from .tools.examples import examples as examples
from .tools.formatting import fmt as fmt
from .tools.graph import graph as graph
from .tools.inspection import inspect as inspect
from .tools.lexicons import lexicon as lexicon
from .tools.weight_tables import export_weights as export_weights
from .tools.weight_tables import import_weights as import_weights
from .tools.weight_tables import projections as projections

__version__: str
