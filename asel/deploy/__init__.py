"""Selectors fitted for use, and their files."""

__all__: list[str] = []
