"""What was measured: reading, checking and writing scenarios."""

__all__: list[str] = []
