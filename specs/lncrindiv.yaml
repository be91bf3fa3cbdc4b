# The design of the lung adenocarcinoma study: rank pairs learned from tumours and normals, a
# signature of calls, and two validation cohorts that are scored with no normalisation.
#
# For your data, replace each `simulate` with `expression:` and `clinical:` paths, and give the
# training cohort a `normal:` matrix in the same unit. `peng2: peng2` adds the published signature.
cohorts:
  training: {simulate: {patients: 210, normals: 210, genes: 1310, effect: 0.8, platform: array}}
  validation-1: {simulate: {patients: 128, normals: 60, genes: 1310, effect: 0.8, platform: array}}
  validation-2: {simulate: {patients: 204, normals: 0, genes: 1310, effect: 0.8, platform: array}}
train: training
validate: [validation-1, validation-2]
covariates: [age, sex, stage]
resampling: {folds: 5, repeats: 1}
methods:
  lncrindiv: lncrindiv
  # The paper's comparator and sensitivity runs.
  rankcomp: rankcomp
  partners-5: {lncrindiv: {partners: 5}}
  partners-7: {lncrindiv: {partners: 7}}
