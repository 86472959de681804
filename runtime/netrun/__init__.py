"""The runtime for networks that `netc` compiles."""

from typing import TYPE_CHECKING

from netc.base.lazy import exports

if TYPE_CHECKING:
    from netrun.experiments.replication import replicate as replicate
    from netrun.production.produce import by_category as by_category
    from netrun.production.produce import produce as produce
    from netrun.production.produce import trace as trace

_HOMES = {
    "by_category": "production.produce",
    "produce": "production.produce",
    "replicate": "experiments.replication",
    "trace": "production.produce",
}
__all__ = [*_HOMES]
__getattr__ = exports(__name__, _HOMES)
