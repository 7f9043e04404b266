"""The usual runs and features, of which the tests write many forms."""

import pandas as pd

ALPHA = [3.5, 40.25, 7.5, 60.0, 12.5, 2.25]
BETA = [30.5, 4.25, 60.0, 9.5, 1.5, 22.75]
IDS = [f"t{n}" for n in range(6)]
WIDE = pd.DataFrame({"instance": IDS, "alpha": ALPHA, "beta": BETA})
LONG = WIDE.melt("instance", var_name="solver", value_name="runtime")
FAILED = LONG["runtime"] == 60
# The two failures look like quick runs, unless a flag is heeded.
QUICK = LONG.assign(runtime=LONG["runtime"].mask(FAILED, 0.5))
QUICK_WIDE = WIDE.replace(60.0, 0.5)
FEATURES = pd.DataFrame({"instance": IDS, "size": [5, 9, 2, 7, 4, 8]})
