"""The run folder: its record, its tables and its finished work."""

__all__: list[str] = []
