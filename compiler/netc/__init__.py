"""The compiler for `.net` models. `netrun` runs what it makes."""

import lazy_loader

from netc.base.version import VERSION as __version__

# Each name in __init__.pyi is imported on first use, so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ += ["__version__"]
