# The five papers' methods at their own repeat counts, beside the baselines, on one simulated cohort
# that has normals, copy number and protein.
cohorts:
  discovery: {simulate: {patients: 300, genes: 1000, protein_effect: 0.2}}
covariates: [age, stage]
resampling: {folds: 5, repeats: 1}
combine: none  # remove this line to see what each score adds to the covariates
methods:
  - lncrindiv
  - isis-stepwise
  - rbsurv
  - uva8
  - three-stage
  - two-stage
  - lncsig
  - cox-lasso
  - ridge
  - random
