"""Figures and the HTML page."""

__all__: list[str] = []
