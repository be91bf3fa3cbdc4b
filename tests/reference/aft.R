# Log-normal regression of censored times, on simulated patients with tied times.
# Run in this folder: Rscript aft.R
library(survival)
set.seed(9)
n <- 70
x <- round(matrix(rnorm(3 * n), n) %*% matrix(c(1, 0, 0, 0.6, 2, 0, 0, 0.3, 0.5), 3) + 4, 3)
death <- exp(7 + x %*% c(0.5, -0.3, 0) + 0.9 * rnorm(n))
lost <- runif(n, 0, 5000)
time <- c(20 * ceiling(pmin(death, lost) / 20))
event <- c(death <= lost)
fit <- survreg(Surv(time, event) ~ x, dist = "lognormal", rel.tolerance = 1e-12)
mean <- unname(predict(fit, type = "lp"))
jsonlite::write_json(
  list(
    survival = format(packageVersion("survival")), x = x, time = time, event = event,
    beta = unname(coef(fit))[-1], se = unname(sqrt(diag(vcov(fit))))[2:4], sigma = fit$scale,
    loglik = fit$loglik[2], mean = mean,
    median = unname(predict(fit, type = "quantile", p = 0.5)),
    alive_at_1000 = 1 - psurvreg(1000, mean, fit$scale, "lognormal")
  ),
  "aft.json", digits = 12, auto_unbox = TRUE
)
