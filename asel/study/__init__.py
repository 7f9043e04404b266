"""The functions that users call to run an experiment."""

__all__: list[str] = []
