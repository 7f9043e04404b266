"""Python counterparts of R's learners, with R's parameters and defaults. Fitted state is plain arrays."""

__all__: list[str] = []
