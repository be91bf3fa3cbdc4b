# glmnet's Cox lasso on the given penalties, cross-validated if there are folds.
need("glmnet")
y <- survival::Surv(time, event)
options <- list(x, y, family = "cox", lambda = penalties)
if (packageVersion("glmnet") >= "5") options$cox.ties <- "breslow"
timing <- if (exists("folds")) {
  timed(function() do.call(cv.glmnet, c(options, list(foldid = folds + 1))),
        function(cv) which.min(cv$cvm) - 1)
} else {
  timed(function() do.call(glmnet, options), function(fit) t(as.matrix(fit$beta)))
}
report(timing, "glmnet")
