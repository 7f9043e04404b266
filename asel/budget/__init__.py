"""Partial tables: estimates for the runs that are not known, and the planner that spends a budget on runs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
