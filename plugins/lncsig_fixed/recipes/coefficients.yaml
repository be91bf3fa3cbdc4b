summary: Your own table of genes and weights, applied to log2 expression.
help: >-
  Write `{coefficients: weights.csv}`. For weights of z-scores, write
  `{coefficients: {genes: weights.csv, transform: [log2, zscore]}}`.
argument: genes
method:
  transform: log2
  fit: weights
