# LLAMA's objects, built and taken apart without LLAMA. They cross to Python as the bytes of an .rds file.

make_llama_data <- function(task, names, origin) {
  frame <- function(values, columns) stats::setNames(as.data.frame(values), columns)
  success <- paste0(names$algorithms, "_success")
  rows <- cbind(
    data.frame(instance_id = origin$instances),
    frame(task$features, names$features), frame(task$performance, names$algorithms), frame(task$success, success)
  )
  loss <- ifelse(task$success, if (task$maximize) -task$performance else task$performance, Inf)
  best <- lapply(seq_len(nrow(loss)), function(row) {
    if (any(task$success[row, ])) names$algorithms[loss[row, ] == min(loss[row, ])] else NA
  })
  data <- list(
    data = rows, features = names$features, performance = names$algorithms, success = success,
    minimize = !task$maximize, best = best, ids = "instance_id",
    train = lapply(task$train, as.integer), test = lapply(task$test, as.integer)
  )
  serialize(structure(data, class = "llama.data", hasSplits = TRUE, asel = c(origin, list(columns = names))), NULL)
}

make_llama_model <- function(instances, algorithms, levels, iterations, pays_for_features) {
  predictions <- data.frame(
    instance_id = instances, algorithm = factor(algorithms, levels), score = 1, iteration = as.integer(iterations)
  )
  model <- structure(
    list(predictions = predictions),
    class = "llama.model", type = "asel", hasPredictions = TRUE, addCosts = pays_for_features
  )
  serialize(model, NULL)
}

read_llama_data <- function(path) {
  data <- tryCatch(readRDS(path), error = function(error) {
    refuse(path, " is not an .rds file (", conditionMessage(error), "). Save the data with saveRDS().")
  })
  if (!inherits(data, "llama.data")) refuse(path, " holds a ", class(data)[1], ", not a llama.data.")
  if (!is.null(data$algorithmFeatures)) {
    refuse(path, " has algorithm features, which asel reads only from an ASlib scenario. Call input() without them.")
  }
  text <- function(values) enc2utf8(if (is.double(values)) sprintf("%.15g", values) else as.character(values))
  columns <- function(names) {
    values <- lapply(data$data[names], function(column) if (is.numeric(column) || is.logical(column)) as.numeric(column) else text(column))
    list(names = text(names), values = unname(values))
  }
  list(
    ids = unname(lapply(data$data[data$ids], text)),
    features = columns(data$features), performance = columns(data$performance),
    success = columns(data$success), costs = columns(data[["cost"]]),
    groups = list(names = text(names(data$costGroups)), values = unname(lapply(data$costGroups, text))),
    train = unname(lapply(data$train, as.numeric)), test = unname(lapply(data$test, as.numeric)),
    minimize = data$minimize, origin = attr(data, "asel")
  )
}
