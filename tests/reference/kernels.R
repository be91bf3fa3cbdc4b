# survival's and glmnet's answers on simulated patients with tied times.
# Run in this folder: Rscript kernels.R
library(survival)
library(glmnet)
set.seed(5)
n <- 80
x <- round(matrix(rnorm(n * 100), n) + rnorm(n) * 0.6, 2)
x[, 2] <- 60 + 12 * x[, 2]
x[, 3] <- x[, 3] > 0.5
x[, 5] <- round(exp(2 * x[, 5]))
death <- rexp(n, exp(0.8 * x[, 1] - 0.7 * x[, 3] + 0.5 * x[, 6]) / 12)
lost <- rexp(n, 1 / 25)
time <- ceiling(pmin(death, lost))
event <- death <= lost & cumsum(death <= lost) <= 45
site <- sample(3, n, replace = TRUE)
shift <- round(rnorm(n, sd = 0.4), 2)
# Equal deaths in equal folds: glmnet 5 averages its loss over patients, and 4.1 over deaths.
folds <- (rank(event, ties.method = "random") - 1) %% 5 + 1
y <- Surv(time, event)

summarise <- function(fit) list(
  beta = unname(coef(fit)), covariance = unname(vcov(fit)), loglik = fit$loglik, aic = AIC(fit),
  wald_p = unname(summary(fit)$coefficients[, 5]), lr_p = summary(fit)$logtest[["pvalue"]]
)
cox <- list()
for (ties in c("efron", "breslow")) for (stratified in c(FALSE, TRUE)) {
  layer <- if (stratified) site else rep(1, n)
  fit <- function(columns, extra = rep(0, n)) {
    coxph(y ~ x[, columns] + strata(layer) + offset(extra), ties = ties, eps = 1e-11)
  }
  screen <- function(covariates) {
    fits <- lapply(5:20, function(j) fit(c(covariates, j)))
    last <- length(covariates) + 1
    loglik <- sapply(fits, function(f) f$loglik[2])
    base <- if (last > 1) fit(covariates)$loglik[2] else fits[[1]]$loglik[1]
    list(
      coefficients = unname(do.call(rbind, lapply(fits, coef))), loglik = loglik, base = base,
      se = sapply(fits, function(f) sqrt(vcov(f)[last, last])),
      wald_p = sapply(fits, function(f) summary(f)$coefficients[last, 5]),
      lr_p = pchisq(2 * (loglik - base), 1, lower.tail = FALSE)
    )
  }
  cox[[length(cox) + 1]] <- list(
    ties = ties, stratified = stratified, fit = summarise(fit(1:7)),
    offset = summarise(fit(1:3, shift)), alone = screen(integer()), adjusted = screen(1:4)
  )
}

paths <- list()
for (case in list(list(12, 1, "breslow"), list(100, 1, "breslow"), list(100, 0.5, "breslow"),
                  list(12, 1, "efron"))) {
  genes <- x[, seq_len(case[[1]])]
  settings <- list(genes, y, family = "cox", alpha = case[[2]], cox.ties = case[[3]],
                   control = list(thresh = 1e-14, maxit = 1e7))
  penalties <- head(do.call(glmnet, settings)$lambda, 30)
  cv <- do.call(cv.glmnet, c(settings, list(lambda = penalties, foldid = folds)))
  paths[[length(paths) + 1]] <- list(
    genes = case[[1]], l1_ratio = case[[2]], ties = case[[3]], penalties = penalties,
    beta = unname(t(as.matrix(cv$glmnet.fit$beta))), loss = cv$cvm, se = cv$cvsd,
    index = as.vector(cv$index) - 1
  )
}

test <- function(formula) {
  result <- survdiff(formula)
  list(statistic = result$chisq, p = result$pvalue, expected = rowSums(as.matrix(result$exp)))
}
group <- findInterval(x[, 1], c(-0.5, 0.5))
score <- round(x[, 1], 1)
baseline <- basehaz(coxph(y ~ x[, 1], ties = "breslow", eps = 1e-11), centered = FALSE)
answers <- list(
  versions = sapply(c("survival", "glmnet"), function(p) format(packageVersion(p)), simplify = FALSE),
  x = x, time = time, event = event, site = site, shift = shift, folds = folds,
  cox = cox, paths = paths,
  logrank = list(group = group, plain = test(y ~ group), stratified = test(y ~ group + strata(site))),
  concordance = list(
    score = score, harrell = concordance(y ~ score, reverse = TRUE)$concordance,
    se = sqrt(concordance(y ~ score, reverse = TRUE)$var),
    uno = concordance(y ~ score, reverse = TRUE, timewt = "n/G2", ymax = 15.5)$concordance
  ),
  survival = survfit(y ~ 1)$surv, hazard = unique(baseline$hazard)
)
jsonlite::write_json(answers, "kernels.json", auto_unbox = TRUE, digits = I(12))
