"""Users' files as cells of text."""

__all__: list[str] = []
