# The design of the endometrial carcinoma study of Wan et al.: 513 patients with 91 deaths, split
# once in half. `resampling: {folds: 5}` would use every patient as a test.
#
# For your data, replace `simulate` with `expression:` and `clinical:` paths. Give raw counts of
# all genes, from which TMM takes its factors.
cohorts:
  endometrial: {simulate: {patients: 513, genes: 2000, effect: 0.7, censoring: 0.82}}
covariates: [age, stage]
horizons: [5]
resampling: {holdout: 0.5}
methods:
  rbsurv: rbsurv
