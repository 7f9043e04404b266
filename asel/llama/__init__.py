"""The comparison with LLAMA."""

__all__: list[str] = []
