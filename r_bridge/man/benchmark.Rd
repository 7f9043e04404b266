\name{benchmark}
\alias{benchmark}
\title{Cross-validate selectors}
\description{Runs \code{asel.benchmark} in Python. An error of asel's is an R error of the class \code{asel_error}.}
\usage{benchmark(data, models = NULL, features = NULL, ...)}
\arguments{
  \item{data}{A data frame of runs, a \code{llama.data}, or a scenario's folder or name.}
  \item{features}{With a data frame of runs, one of features. Both have a column of instance ids, or row names.}
  \item{models}{Names of models, such as \code{c("auto", "weka.J48")}. An entry's name, if it has one, is its label.}
  \item{...}{Options as in Python, such as \code{cutoff}, \code{seed} and \code{as_llama}.}
}
\details{
A factor among the features is categorical, even if its levels are digits. A matrix is read as a data frame.

\code{groups}, \code{folds} and \code{costs} can be vectors. A named vector goes by instance id. One without names follows
the rows of your data frames, or of the \code{llama.data}. It is refused if it could follow either the runs or the features,
and their orders give different results.

\code{split} can be a list of pairs, each \code{list(train = , test = )}, which number those same rows from 1.
For a scenario's folder or name, the rows are its sorted instance ids.
}
\value{A list with the data frames \code{table} and \code{predictions}.}
\examples{
\dontrun{benchmark("sparse-solvers", c("sbs-par10", "auto"))$table}
}
