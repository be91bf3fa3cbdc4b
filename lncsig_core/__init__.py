"""Discover prognostic lncRNA signatures and compare the methods that find them.

The public API is listed in ``__init__.pyi`` and loaded on first use, to keep start-up quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
