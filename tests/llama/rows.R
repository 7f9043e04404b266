# Data as R users hold it. Its argument is the library that holds the package.
arguments <- commandArgs(TRUE)
library(asel, lib.loc = arguments[1])

# As text, i10 sorts before i2, so the rows are not in the order of their ids.
size <- seq(1, 60)
runs <- data.frame(id = paste0("i", size), small = size, big = 61 - size)
features <- data.frame(id = runs$id, size = size * 1.5)
family <- (size - 1) %/% 6
llama <- structure(class = "llama.data", list(
  data = cbind(features, runs[-1]), ids = "id", features = "size", performance = names(runs)[-1], minimize = TRUE
))

refusal <- function(call) tryCatch({call; "accepted"}, asel_error = conditionMessage)
folds_of <- function(data, ...) {
  predictions <- benchmark(data, "sbs-par10", cutoff = 100, ...)$predictions
  predictions$fold[match(runs$id, predictions$instance_id)]
}
keeps_families <- function(folds) nrow(unique(cbind(family, folds))) == 10 && length(unique(folds)) == 10

cases <- list(
  groups = function() {
    stopifnot(keeps_families(folds_of(runs, features, groups = family)))
    stopifnot(keeps_families(folds_of(runs, features, groups = factor(family))))
    stopifnot(keeps_families(folds_of(llama, groups = family)))
    long <- data.frame(id = runs$id, algorithm = rep(c("small", "big"), each = 60), runtime = c(runs$small, runs$big))
    stopifnot(keeps_families(folds_of(long, features[60:1, ], groups = rep(family, 2))))
    stopifnot(keeps_families(folds_of(runs, features[60:1, ], groups = setNames(family, runs$id))))
    stopifnot(grepl("different orders", refusal(folds_of(runs, features[60:1, ], groups = family))))
    stopifnot(grepl("59 entries for 60 rows", refusal(folds_of(runs, features, groups = family[-1]))))
    stopifnot(grepl("NA at position 2", refusal(folds_of(runs, features, groups = replace(family, 2, NA)))))
  },
  folds = function() {
    stopifnot(folds_of(runs, features, folds = family + 1) == family + 1)
    charged <- benchmark(transform(runs, big = small), "py.regr.lm", features, cutoff = 1000, costs = size * 2)$predictions
    stopifnot(charged$par10[match(runs$id, charged$instance_id)] == size * 3)
  },
  split = function() {
    stopifnot(identical(which(!is.na(folds_of(runs, features, split = list(list(11:60, 1:10))))), 1:10))
    pair <- list(test = size <= 10, train = size > 10)
    stopifnot(identical(which(!is.na(folds_of(llama, split = list(pair)))), 1:10))
    stopifnot(grepl("from 1 to 60", refusal(folds_of(runs, features, split = list(list(10:59, 0:9))))))
  },
  labels = function() {
    table <- benchmark(runs, c(tree = "py.classif.rpart", "vbs", "sbs-par10"), features, cutoff = 100)$table
    stopifnot(identical(table$model, c("tree", "vbs", "sbs-par10")))
    stopifnot(grepl("label x", refusal(benchmark(runs, c(x = "vbs", x = "sbs-par10"), features, cutoff = 100))))
  },
  factors = function() {
    # No line through the numbers 1, 2 and 3 finds the middle one.
    kind <- size %% 3 + 1
    runs <- data.frame(id = runs$id, middle = ifelse(kind == 2, 1, 50), outer = ifelse(kind == 2, 50, 1))
    features <- data.frame(id = runs$id, kind = factor(kind))
    stopifnot(benchmark(runs, "py.regr.lm", features, cutoff = 100)$table$gap_closed == 1)
    llama <- modifyList(llama, list(features = "kind", performance = names(runs)[-1]))
    llama$data <- cbind(features, runs[-1])
    for (selector in list(fit(runs, "py.regr.lm", features, cutoff = 100), fit(llama, "py.regr.lm", cutoff = 100))) {
      for (new in list(factor(c(3, 2), levels = 3:1), c(3, 2), 3:2, c("3", "2"))) {
        stopifnot(identical(predict(selector, data.frame(kind = new))$algorithm, c("outer", "middle")))
      }
    }
  },
  shapes = function() {
    as_matrix <- function(table) as.matrix(data.frame(table[-1], row.names = table$id))
    selector <- fit(runs, "py.regr.lm", features, cutoff = 100)
    none <- predict(selector, features[0, ])
    stopifnot(nrow(none) == 0, identical(names(none), names(predict(selector, features[1, ]))))
    picks <- predict(selector, as_matrix(features)[c(1, 60), , drop = FALSE])
    stopifnot(identical(picks$algorithm, c("small", "big")), identical(picks$instance_id, c("i1", "i60")))
    stopifnot(predict(selector, c(size = 90))$algorithm == "big")
    stopifnot(grepl("must be a data frame", refusal(predict(selector, 1:3))))
    stopifnot(grepl("needs rows", refusal(fit(runs[0, ], "py.regr.lm", features, cutoff = 100))))
    from_matrices <- fit(as_matrix(runs), "py.regr.lm", as_matrix(features), cutoff = 100)
    stopifnot(identical(predict(from_matrices, features), predict(selector, features)))
  }
)
for (name in names(cases)) {
  cat(name, ": ", tryCatch({cases[[name]](); "right"}, error = conditionMessage), "\n", sep = "")
}
