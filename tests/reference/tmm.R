# edgeR's TMM factors and CPM on simulated counts. Run in this folder: Rscript tmm.R
library(edgeR)
set.seed(12)
simulate <- function(level) {
  mu <- outer(exp(rnorm(300, level, 2)), runif(8, 0.5, 2))
  mu[1:30, 1:3] <- 8 * mu[1:30, 1:3]
  matrix(rnbinom(length(mu), mu = mu, size = 4), nrow(mu))
}
answer <- function(counts, size = colSums(counts)) {
  factors <- calcNormFactors(counts, lib.size = size)
  list(counts = counts, size = size, factors = factors, cpm = cpm(counts, lib.size = size * factors)[1:5, ])
}
deep <- simulate(3)
cases <- list(
  deep = answer(deep),
  shallow = answer(simulate(0.5)),
  sparse = answer(simulate(2) * rbinom(2400, 1, 0.15)),
  given_sizes = answer(deep, round(colSums(deep) * runif(8, 20, 60)))
)
jsonlite::write_json(
  list(edgeR = format(packageVersion("edgeR")), cases = cases), "tmm.json", digits = 12, auto_unbox = TRUE
)
