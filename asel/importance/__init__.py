"""PED-ANOVA, and its use on hyperparameters, features and feature steps."""

__all__: list[str] = []
