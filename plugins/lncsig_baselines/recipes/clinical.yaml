summary: "Baseline: Cox regression on the covariates alone."
help: It runs unasked whenever a spec has covariates, and each score is compared with it.
baseline: true
method:
  screen: no-genes
  fit: {cox: {covariates: true}}
  stratify: median
