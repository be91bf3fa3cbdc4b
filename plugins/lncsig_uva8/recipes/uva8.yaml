summary: A consensus of 100 trials of an adjusted Cox screen and lasso.
help: >-
  Each trial screens 60% of the training patients, adjusting for the spec's covariates, and is
  judged on the other 40%. Genes that recur in successful trials with a large, steady coefficient
  make the signature. An empty signature is common where single genes predict little.
citation: A prognostic signature for lower-grade gliomas based on expression of long noncoding RNAs
method:
  transform: [cpm, {expressed: {minimum: 1}}, zscore]
  fit:
    consensus:
      screen: {cox: {test: likelihood-ratio, fdr: 0.05, covariates: true}}
      fit: {lasso: {refit: true}}
      trials: 100
  stratify: median
