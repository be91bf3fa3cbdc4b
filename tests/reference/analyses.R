# What the analyses report, for simulated patients with tied times and gaps.
# Run in this folder: Rscript analyses.R
library(survival)
set.seed(11)
n <- 90
genes <- matrix(round(rnorm(3 * n, 6), 2), n, dimnames = list(NULL, c("A", "B", "C")))
d <- data.frame(genes, age = round(rnorm(n, 60, 10)), stage = sample(c("I", "II", "III"), n, TRUE))
d$score <- drop(genes %*% c(0.75, -0.5, 0.25))
death <- rexp(n, exp(d$score - 3 + 0.02 * (d$age - 60)) / 1200)
lost <- runif(n, 100, 3000)
d$time <- 30 * ceiling(pmin(death, lost) / 30)
d$event <- as.integer(death <= lost)
d$high <- as.integer(d$score > median(d$score))
d$smoker <- sample(c("no", "yes", NA), n, TRUE, c(0.5, 0.4, 0.1))
d$normal <- round(d$A - 0.3 + rnorm(n), 2)
d$normal[41:n] <- NA
d$copies <- round(0.15 * (d$A - 6) + rnorm(n, sd = 0.2), 2)
mrna <- round(sapply(1:8, function(i) 5 + (i - 4) / 6 * d$A + rnorm(n)), 2)
mrna[c(3, 20, 41), 2] <- NA
colnames(mrna) <- paste0("M", 1:8)

y <- Surv(d$time, d$event)
ratios <- function(fit) {
  s <- summary(fit)
  unname(cbind(s$conf.int[, c(1, 3, 4), drop = FALSE], s$coefficients[, 5]))
}
km <- survfit(Surv(time / 365.25, event) ~ high, d)
commonest <- names(which.max(table(d$stage)))
d$staged <- relevel(factor(d$stage), commonest)
full <- coxph(y ~ age + staged + score, d)
welch <- apply(mrna, 2, function(m) t.test(m[d$high == 1], m[d$high == 0]))
correlation <- function(m, method) {
  test <- cor.test(d$A, m, method = method, exact = FALSE)
  unname(c(test$estimate, test$p.value))
}
patient <- data.frame(age = 60, staged = "II", score = 3)

answers <- list(
  patients = d[names(d) != "staged"], mrna = as.data.frame(mrna),
  curves = list(survival = km$surv, low = km$lower, high = km$upper, at_risk = km$n.risk),
  medians = unname(summary(km)$table[, c("median", "0.95LCL", "0.95UCL")]),
  logrank = survdiff(y ~ high, d)$pvalue, groups = ratios(coxph(y ~ high, d)),
  alone = t(sapply(1:3, function(i) ratios(coxph(y ~ scale(genes[, i]))))),
  joint = ratios(coxph(y ~ scale(genes))),
  with_score = ratios(coxph(y ~ scale(score) + age + staged, d)),
  with_factors = ratios(coxph(y ~ high + I(age >= 60) + smoker, d)),
  zph = unname(cox.zph(full)$table),
  by_stage = t(sapply(split(d, d$stage), function(s) ratios(coxph(Surv(time, event) ~ high, s)))),
  interaction = anova(
    coxph(y ~ high + strata(stage), d), coxph(y ~ high * strata(stage), d)
  )[2, 4],
  kruskal = kruskal.test(score ~ stage, d)$p.value,
  three_years = summary(survfit(full, patient, ctype = 1), times = 3 * 365.25)$surv,
  rank_sum = wilcox.test(d$A, d$normal, exact = FALSE)$p.value,
  signed_rank = wilcox.test(d$A, d$normal, paired = TRUE, exact = FALSE)$p.value,
  welch_t = unname(sapply(welch, `[[`, "statistic")),
  welch_fdr = unname(p.adjust(sapply(welch, `[[`, "p.value"), "BH")),
  pearson = t(apply(mrna, 2, correlation, "pearson")),
  spearman = t(apply(mrna[, -2], 2, correlation, "spearman")),
  mrna_cox = unname(coef(coxph(y ~ scale(mrna[, 8])))),
  copies = c(correlation(d$copies, "spearman"), unname(coef(coxph(y ~ scale(copies), d))))
)
jsonlite::write_json(answers, "analyses.json", digits = 12, auto_unbox = TRUE, dataframe = "columns", na = "null")
