# survival's cox.zph on simulated patients with tied times. Run in this folder: Rscript zph.R
library(survival)
set.seed(11)
n <- 70
x <- round(matrix(rnorm(n * 4), n), 2)
x[, 4] <- 50 + 10 * x[, 4]
death <- rweibull(n, shape = exp(0.4 * x[, 1]), scale = 12 * exp(-0.5 * x[, 2]))
lost <- rexp(n, 1 / 30)
time <- ceiling(pmin(death, lost))
event <- death <= lost

cases <- list()
for (ties in c("efron", "breslow")) for (transform in c("km", "rank", "log", "identity")) {
  fit <- coxph(Surv(time, event) ~ x[, 1] + x[, 2:3] + x[, 4], ties = ties, eps = 1e-11)
  by_term <- cox.zph(fit, transform)$table
  by_column <- cox.zph(fit, transform, terms = FALSE)
  cases[[length(cases) + 1]] <- list(
    ties = ties, transform = transform, term_p = by_term[, "p"],
    statistic = by_column$table[, "chisq"], p = by_column$table[, "p"],
    residuals = if (transform == "km") signif(unname(by_column$y), 8) else list()
  )
}
jsonlite::write_json(
  list(survival = format(packageVersion("survival")), x = x, time = time, event = event, cases = cases),
  "zph.json", digits = 12, auto_unbox = TRUE
)
