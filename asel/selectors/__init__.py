"""Selectors: they fit on training rows and score every algorithm for new rows."""

__all__: list[str] = []
