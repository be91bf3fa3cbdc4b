# The calls that three of the papers make for one fit, each timed on a few of its repeats.
# LncRIndiv's pairs, the three-stage fit, normalisation and evaluation are left out, in R's favour.
for (package in c("survival", "glmnet", "SIS", "rbsurv")) need(package)
seconds <- function(expression) sum(system.time(expression)[1:2])
y <- Surv(time, event)
control <- coxph.control()
screen <- function(values, rows) {
  outcome <- y[rows]
  gain <- apply(values[rows, ], 2, function(gene) {
    diff(coxph.fit(cbind(gene), outcome, NULL, NULL, NULL, control, NULL, "efron", NULL,
                   resid = FALSE)$loglik)
  })
  pchisq(2 * gain, 1, lower.tail = FALSE)
}
set.seed(1)
n <- nrow(x)

trial <- seconds({
  rows <- sample(n, 0.6 * n)
  kept <- p.adjust(screen(expressed, rows), "BH") < 0.05
  if (sum(kept) > 1) cv.glmnet(expressed[rows, kept], y[rows], family = "cox")
})
rows <- sample(n, 0.75 * n)
draw <- seconds(SIS(x[rows, ], y[rows], family = "cox", penalty = "lasso", tune = "bic"))
screening <- seconds(p <- screen(x, seq_len(n)))
genes <- t(x[, order(p)[1:30]])
ten_repeats <- seconds(rbsurv(time, event, genes, n.iter = 10, n.fold = 3))

one_fit <- 100 * trial + 100 * draw + screening + 100 * ten_repeats
report(list(seconds = one_fit, answer = sum(p < 0.05, na.rm = TRUE)), "SIS", scale = fits)
