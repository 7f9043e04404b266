"""Statistics on portfolios and on results."""

__all__: list[str] = []
