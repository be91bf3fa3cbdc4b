# One Cox fit for each gene, through survival's fitter without the formula interface.
need("survival")
y <- Surv(time, event)
control <- coxph.control()
last <- ncol(covariates) + 1
one_gene <- function(j) {
  fit <- coxph.fit(cbind(covariates, x[, j]), y, NULL, NULL, NULL, control, NULL, "efron", NULL,
                   resid = FALSE)
  c(fit$coefficients[last], sqrt(fit$var[last, last]), fit$loglik[2])
}
report(timed(function() vapply(seq_len(ncol(x)), one_gene, numeric(3))), "survival")
