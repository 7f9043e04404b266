# Tables cross as lists of columns, which every version of reticulate converts alike.

loaded <- new.env()

refuse <- function(message) stop(errorCondition(message, class = "asel_error"))

as_values <- function(vector) {
  if (is.numeric(vector) || is.logical(vector)) as.vector(vector) else enc2utf8(as.character(vector))
}

# R's NA has no counterpart in a converted vector, so a column travels with its gaps marked.
as_column <- function(column) {
  list(values = as.list(as_values(column)), gaps = as.list(as.vector(is.na(column))), is_factor = is.factor(column))
}

as_columns <- function(table) {
  repeated <- unique(names(table)[duplicated(names(table))])
  if (length(repeated)) refuse(paste0("These columns occur twice: ", toString(repeated), "."))
  nested <- names(table)[lengths(table) != nrow(table)]
  if (length(nested)) refuse(paste0("These columns hold several values for each row: ", toString(nested), "."))
  has_names <- .row_names_info(table) > 0 && is.character(attr(table, "row.names"))
  if (has_names && !"instance_id" %in% names(table)) {
    table <- data.frame(instance_id = row.names(table), table, check.names = FALSE)
  }
  list(.table = lapply(table, as_column))
}

as_table <- function(columns) {
  restored <- lapply(columns, function(column) {
    if (!length(column$values)) return(character())
    replace(unlist(column$values), as.logical(unlist(column$gaps)), NA)
  })
  data.frame(restored, check.names = FALSE, stringsAsFactors = FALSE)
}

as_file <- function(llama_data) {
  path <- file.path(tempfile(), "llama.rds")
  dir.create(dirname(path))
  saveRDS(llama_data, path)
  path
}

# A Python dict would keep only one of the entries that have the same name, or none.
as_entries <- function(value) {
  list(.names = as.list(enc2utf8(as.character(names(value)))), .values = unname(as.list(value)))
}

# `name` is the argument's. Only for models and groups do a vector's names mean something.
to_python <- function(value, name) {
  if (is.matrix(value)) value <- as.data.frame(value, stringsAsFactors = FALSE)
  if (is.data.frame(value)) return(as_columns(value))
  if (inherits(value, "llama.data")) return(as_file(value))
  if (is.null(value)) return(NULL)
  if (name == "models" && !is.null(names(value))) return(as_entries(value))
  is_per_row <- name %in% c("groups", "folds", "costs") && (length(value) > 1 || !is.null(names(value)))
  if (is_per_row) return(list(.names = as_entries(value)$.names, .column = as_column(unlist(value))))
  if (is.atomic(value)) as_values(value) else value
}

# Rows of a llama.data are known by these, as read_llama spells them.
llama_ids <- function(data) {
  if (inherits(data, "llama.data")) as.list(enc2utf8(do.call(paste, unname(as.list(data$data[data$ids])))))
}

from_python <- function(value) {
  if (!is.list(value)) return(value)
  if (identical(names(value), ".table")) as_table(value$.table) else lapply(value, from_python)
}

call_asel <- function(name, ...) {
  if (is.null(loaded$module)) {
    if (!reticulate::py_module_available("asel")) {
      stop("Python has no package asel. Install it, and name that Python in RETICULATE_PYTHON.", call. = FALSE)
    }
    loaded$module <- reticulate::import_from_path("asel_for_r", system.file("python", package = "asel"))
  }
  options <- list(...)
  if (!all(nzchar(names(options)))) refuse("Every option needs its name, as in cutoff = 60.")
  reply <- loaded$module$call(name, Map(to_python, options, names(options)), llama_ids(options[["data"]]))
  for (text in reply$warnings) warning(text, call. = FALSE)
  if (!is.null(reply$error)) refuse(reply$error)
  from_python(reply$value)
}
