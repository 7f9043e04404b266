"""The `asf` package's selectors with their defaults, through asel's loop and scorer. Needs `pip install asf`.

Run `python -m tests.benchmarks.auto tests.benchmarks.rivals.PerformanceModel`, or `...PairwiseClassifier`.
"""

import numpy as np
import pandas as pd

import asel


class PerformanceModel(asel.Selector):
    def fit(self, task):
        from asf import selectors

        par10 = np.where(task.success == 1, task.performance, 10 * task.cutoff)
        make = getattr(selectors, type(self).__name__)
        self.algorithms_ = list(task.algorithms)
        self.rival_ = make(budget=task.cutoff, random_state=task.seed)
        self.rival_.fit(
            pd.DataFrame(task.features).add_prefix("x"), pd.DataFrame(par10, columns=self.algorithms_)
        )
        return self

    def scores(self, features):
        schedules = self.rival_.predict(pd.DataFrame(features).add_prefix("x"))
        return np.eye(len(self.algorithms_))[
            [self.algorithms_.index(each[-1][0]) for each in schedules.values()]
        ]


class PairwiseClassifier(PerformanceModel):
    pass
