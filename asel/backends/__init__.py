"""Java and R, each in a process of its own."""

__all__: list[str] = []
