"""Cross-validation, scoring, parallel work and stored results."""

__all__: list[str] = []
