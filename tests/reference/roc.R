# survivalROC's curves and maxstat's cut-off on simulated patients. Run in this folder: Rscript roc.R
library(survival)
set.seed(14)
n <- 80
score <- round(rnorm(n) * 16) / 16  # tied, and exact in binary, so that windows do not hang on rounding
death <- rexp(n, exp(score) / 1500)
lost <- rexp(n, 1 / 3000)
exact <- round(pmin(death, lost), 3)
time <- 50 * ceiling(exact / 50)
event <- death <= lost

curve <- function(marker, ...) {
  roc <- survivalROC::survivalROC(time, event, marker, predict.time = 3 * 365.25, ...)
  list(sensitivity = roc$TP, false_positive = roc$FP, auc = roc$AUC)
}
span <- 0.25 * n^-0.2
cut <- function(pmethod, minprop) {
  maxstat::maxstat.test(
    Surv(exact, event) ~ score, data.frame(exact, event, score), smethod = "LogRank",
    pmethod = pmethod, minprop = minprop, maxprop = 1 - minprop
  )
}
maxstat <- lapply(c(0.125, 0.375), function(share) {
  test <- cut("Lau92", share)
  list(
    min_share = share, cutoff = unname(test$estimate), statistics = test$stats,
    p = min(test$p.value, cut("Lau94", share)$p.value)
  )
})
jsonlite::write_json(
  list(
    versions = lapply(c(survivalROC = "survivalROC", maxstat = "maxstat"), function(p) format(packageVersion(p))),
    score = score, time = time, exact = exact, event = event, years = 3, maxstat = maxstat,
    curves = list(
      km = curve(score, method = "KM"), nne = curve(rank(score), span = span),
      `nne-raw` = curve(score, span = span)
    )
  ),
  "roc.json", digits = 12, auto_unbox = TRUE
)
