# Robust likelihood selection with 10 partitions a step, among the 30 best genes.
need("rbsurv")
genes <- t(x)
work <- function() rbsurv(time, event, genes, n.iter = 10, n.fold = 3, max.n.genes = 30)
path <- function(fit) list(order = as.numeric(fit$model$Gene[-1]) - 1, aic = fit$model$AIC)
report(timed(work, path), "rbsurv")
