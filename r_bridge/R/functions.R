benchmark <- function(data, models = NULL, features = NULL, ...) {
  call_asel("benchmark", data = data, models = models, features = features, ...)
}

fit <- function(data, model = "auto", features = NULL, ...) {
  structure(call_asel("fit", data = data, model = model, features = features, ...), class = "asel_selector")
}

predict.asel_selector <- function(object, newdata, ...) {
  if (inherits(newdata, "llama.data")) newdata <- newdata$data
  if (is.vector(newdata) && !is.null(names(newdata)) && all(lengths(newdata) == 1)) {
    newdata <- data.frame(as.list(newdata), check.names = FALSE)
  }
  if (!is.data.frame(newdata) && !is.matrix(newdata)) {
    refuse("newdata must be a data frame, a matrix with column names, or one instance's named values.")
  }
  call_asel("predict", selector = object$python, rows = newdata)
}

print.asel_selector <- function(x, ...) {
  cat(x$description, "\n")
  invisible(x)
}

save_selector <- function(selector, path) {
  invisible(call_asel("save", selector = selector$python, path = path.expand(path)))
}

load_selector <- function(path, trust = FALSE) {
  structure(call_asel("load", path = path.expand(path), trust = trust), class = "asel_selector")
}

feature_importance <- function(data, features = NULL, ...) {
  call_asel("feature_importance", data = data, features = features, ...)
}

step_importance <- function(data, features = NULL, ...) {
  call_asel("step_importance", data = data, features = features, ...)
}

hyperparameter_importance <- function(trials, ...) {
  call_asel("hyperparameter_importance", source = trials, ...)
}
