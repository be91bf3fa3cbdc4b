summary: "The field's habit: a univariate Cox screen, the lasso, and a median cut."
propose: 2
method:
  transform: [detected, log2, zscore]
  screen: {cox: {p: 0.05}}
  fit: lasso
  stratify: median
