"""scikit-learn estimators over Weka and mlr, and the Python counterparts of R's learners."""

__all__: list[str] = []
