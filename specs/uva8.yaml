# The design of the lower-grade glioma study: a screen adjusted for clinical factors, a consensus
# of 100 trials, and a validation cohort on another platform. The paper's own figures for its
# discovery cohort are apparent; the folds add honest ones.
#
# For your data, replace each `simulate` with `expression:` and `clinical:` paths.
cohorts:
  discovery: {simulate: {patients: 460}}
  validation: {simulate: {patients: 270, platform: array}}
covariates: [age, sex, stage]
horizons: [5]
resampling: {folds: 5, repeats: 1}
methods:
  uva8: uva8
  # The paper's sensitivity runs.
  split-70-30: {uva8: {train: 0.7}}
  elastic-net: {uva8: {consensus.fit: {elastic-net: {refit: true}}}}
