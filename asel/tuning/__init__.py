"""Search spaces, and the nested search."""

__all__: list[str] = []
