summary: A consensus of 100 trials of an adjusted Cox screen and lasso.
help: >-
  Each trial screens 60% of the training patients, adjusting for the spec's covariates, and is
  judged on the other 40%. Genes that recur in successful trials with a large, steady coefficient
  make the signature. An empty signature is common where single genes predict little.
citation: Kiran et al. 2019, doi:10.1007/s12035-018-1416-y
method:
  transform: [cpm, {expressed: {minimum: 1}}, zscore]
  fit:
    consensus:
      screen: {cox: {test: likelihood-ratio, fdr: 0.05, covariates: true}}
      fit: {lasso: {refit: true}}
      trials: 100
  stratify: median
