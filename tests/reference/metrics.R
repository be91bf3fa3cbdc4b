# Metrics and their standard errors on simulated patients with tied times and tied scores.
# Run in this folder: Rscript metrics.R
library(survival)
library(riskRegression)
set.seed(5)
n <- 160
risk <- rnorm(n, sd = 0.8)
death <- rexp(n, exp(risk) / 1000)
lost <- rexp(n, 1 / 1500)
d <- data.frame(
  time = 10 * ceiling(pmin(death, lost) / 10), event = as.integer(death <= lost),
  a = round(risk + rnorm(n, sd = 0.3), 1), b = round(risk + rnorm(n), 1)
)
days <- c(1, 3) * 365.25
predicted <- function(score) 1 - exp(-outer(exp(score), floor(days) / 1000))

both <- concordance(coxph(Surv(time, event) ~ a, d), coxph(Surv(time, event) ~ b, d))
scored <- Score(
  list(a = predicted(d$a), b = predicted(d$b)), Hist(time, event) ~ 1, d,
  times = days, metrics = c("auc", "brier"), cens.model = "km"
)
d$group <- findInterval(d$a, c(-0.35, 0.35))
ends <- summary(coxph(Surv(time, event) ~ I(group == 2), d, subset = group != 1))
slope <- coxph(Surv(time, event) ~ a, d)

studies <- data.frame(effect = c(0.62, 0.15, 0.48, 1.05), se = c(0.12, 0.2, 0.15, 0.25))
pooled <- metafor::rma(effect, sei = se, data = studies, method = "DL", test = "adhoc")
common <- metafor::rma(effect, sei = se, data = studies, method = "EE")

packages <- c("survival", "riskRegression", "metafor")
jsonlite::write_json(
  list(
    versions = lapply(setNames(nm = packages), function(p) format(packageVersion(p))),
    patients = as.list(d[c("time", "event", "a", "b")]),
    harrell = list(value = unname(both$concordance), covariance = both$var),
    auc = scored$AUC$score, auc_contrast = scored$AUC$contrasts,
    brier = scored$Brier$score, brier_contrast = scored$Brier$contrasts,
    hazard_ratio = unname(ends$conf.int[c(1, 3, 4)]),
    logrank_p = pchisq(survdiff(Surv(time, event) ~ group, d)$chisq, 2, lower.tail = FALSE),
    slope = unname(c(coef(slope), confint(slope))),
    studies = as.list(studies),
    pooled = with(pooled, list(
      value = b[1], low = ci.lb, high = ci.ub, tau = sqrt(tau2), i2 = I2 / 100, p_heterogeneity = QEp,
      common = common$b[1], common_low = common$ci.lb, common_high = common$ci.ub
    ))
  ),
  "metrics.json", digits = I(12), auto_unbox = TRUE
)
