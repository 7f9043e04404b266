"""The recommended selector."""

__all__: list[str] = []
