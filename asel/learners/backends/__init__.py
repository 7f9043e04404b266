"""Java and R, each in a child process."""

__all__: list[str] = []
