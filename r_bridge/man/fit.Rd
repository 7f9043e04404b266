\name{fit}
\alias{fit}
\alias{predict.asel_selector}
\alias{save_selector}
\alias{load_selector}
\title{Fit, use and keep a selector}
\description{A selector lives in Python, so keep it with \code{save_selector}, not with \code{saveRDS}.}
\usage{
fit(data, model = "auto", features = NULL, ...)
\method{predict}{asel_selector}(object, newdata, ...)
save_selector(selector, path)
load_selector(path, trust = FALSE)
}
\arguments{
  \item{data}{A data frame of runs, a \code{llama.data}, or a scenario's folder or name.}
  \item{features}{With a data frame of runs, one of features. Both have a column of instance ids, or row names.}
  \item{model}{A model's name.}
  \item{...}{For \code{fit}, options as in Python.}
  \item{object, selector}{A fitted selector.}
  \item{newdata}{A data frame or a matrix of features, one instance's named values, or a \code{llama.data}.}
  \item{path}{An \code{.asel} file.}
  \item{trust}{Whether to allow a pickled selector, which can run any code.}
}
\value{A selector, with its \code{presolvers} and \code{steps}. \code{predict} gives a data frame with each row's
\code{algorithm}, \code{presolvers}, \code{steps} and \code{schedule}.}
