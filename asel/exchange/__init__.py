"""Tasks and picks, to R and back, in the forms that LLAMA uses."""

__all__: list[str] = []
