# Cox ISIS with the lasso and BIC. Prints its progress, which the caller discards.
need("survival")
need("SIS")
work <- function() SIS(x, Surv(time, event), family = "cox", penalty = "lasso", tune = "bic")
report(timed(work, function(fit) fit$ix - 1), "SIS")
