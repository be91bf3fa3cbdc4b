# Four methods and the clinical baseline on simulated data, in which five of 1,000 lncRNAs are
# prognostic. The second cohort is on another platform, and is aligned with the first.
seed: 1
cohorts:
  discovery: {simulate: {patients: 300}}
  validation: {simulate: {patients: 150, platform: array}}
train: discovery
validate: [validation]
covariates: [age, stage]
resampling: {folds: 5, repeats: 2}
methods:
  lncsig: lncsig
  uva8: uva8
  cox-lasso: cox-lasso
  ridge: ridge
