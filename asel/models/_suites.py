"""Named lists of models."""

BASELINES = ("vbs", "sbs-count", "sbs-par10", "sbs-successes", "sbs-mean")
WEKA_LEARNERS = ("AdaBoostM1", "BayesNet", "IBk", "OneR", "RandomTree", "J48", "JRip")
WEKA_CLUSTERERS = ("EM", "FarthestFirst", "SimpleKMeans")
R_LEARNERS = (
    *("classif.ctree", "classif.ksvm", "classif.naiveBayes", "classif.randomForest", "classif.rpart"),
    *("regr.earth", "regr.lm", "regr.randomForest", "regr.rpart"),
)

SUITES = {
    "default": (
        "vbs",
        "sbs-par10",
        "sbs-mean",
        "sklearn.DecisionTreeClassifier",
        "sklearn.ExtraTreesRegressor",
    ),
    "aslib-2014": (
        *BASELINES,
        *(f"weka.{name}" for name in WEKA_LEARNERS),
        *(f"mlr.{name}" for name in R_LEARNERS),
        *(f"weka.{name}" for name in WEKA_CLUSTERERS),
    ),
}
