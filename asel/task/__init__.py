"""The protocol's steps, from a scenario to the matrices that selectors learn from."""

__all__: list[str] = []
