# R's step() on a Cox model, SIS and rbsurv, on simulated patients. Run in this folder: Rscript stepwise.R
library(survival)
set.seed(13)
n <- 100
x <- matrix(rnorm(n * 14), n) + 1.2 * matrix(rnorm(n * 3), n)[, rep(1:3, length.out = 14)]
x <- round(x, 2)
colnames(x) <- sprintf("g%02d", 1:14)
death <- rexp(n, exp(x[, 1:5] %*% c(0.5, -0.4, 0.3, -0.3, 0.2)) / 40)
lost <- rexp(n, 1 / 90)
time <- ceiling(pmin(death, lost))
event <- death <= lost
data <- data.frame(x)

everything <- reformulate(colnames(x))
cases <- list()
for (criterion in c("aic", "bic")) for (way in list(
  c("both", "full"), c("both", "empty"), c("backward", "full"), c("forward", "empty")
)) {
  first <- coxph(reformulate(if (way[2] == "full") colnames(x) else "1", "Surv(time, event)"), data)
  k <- if (criterion == "aic") 2 else log(sum(event))
  fit <- step(first, list(lower = ~1, upper = everything), direction = way[1], k = k, trace = 0)
  cases[[length(cases) + 1]] <- list(
    criterion = criterion, direction = way[1], start = way[2],
    moves = I(as.character(fit$anova$Step[-1])), path = I(fit$anova$AIC), beta = as.list(coef(fit))
  )
}

# rbsurv's own order of genes rests on a defect, so only its pre-filter and its AICs are answers.
robust <- rbsurv::rbsurv(time, as.integer(event), t(x), gene.ID = colnames(x), max.n.genes = 8, n.iter = 2)
statistic <- apply(x, 2, function(gene) 2 * diff(coxph(Surv(time, event) ~ gene)$loglik))

# Untied times, since glmnet's risk sets at ties depend on rounding; more genes than patients.
wide <- round(matrix(rnorm(60 * 70), 60), 1)
ends <- rank(rexp(60, exp(wide[, 1:4] %*% c(1.5, -1.3, 1.1, 1))))
seen <- runif(60) < 0.85
screened <- lapply(c("bic", "aic", "ebic"), function(tune) {
  capture.output(fit <- SIS::SIS(wide, Surv(ends, seen), "cox", "lasso", tune = tune, nsis = 7))
  list(criterion = tune, genes = I(fit$ix))
})

jsonlite::write_json(
  list(
    versions = lapply(c(survival = "survival", rbsurv = "rbsurv", SIS = "SIS"), function(p) format(packageVersion(p))),
    x = unname(x), time = time, event = event, cases = cases,
    rbsurv = list(
      prefilter = names(sort(-statistic))[1:8], order = robust$model$Gene[-1], aic = robust$model$AIC
    ),
    sis = list(x = wide, time = ends, event = seen, cases = screened)
  ),
  "stepwise.json", digits = 12, auto_unbox = TRUE
)
