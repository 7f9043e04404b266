"""From the name of a model to a selector."""

__all__: list[str] = []
