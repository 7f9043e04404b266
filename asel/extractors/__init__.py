"""Features of instance files, for a portfolio file's `builtin` steps."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
