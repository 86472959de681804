"""The runtime for networks that `netc` compiles."""

import lazy_loader

# Each name in __init__.pyi is imported on first use, so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
