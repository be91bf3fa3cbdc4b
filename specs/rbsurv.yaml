# The design of the endometrial carcinoma study of Wan et al.: 513 patients, split
# once in half. `resampling: {folds: 5}` would use every patient as a test.
#
# For your data, replace `simulate` with `expression:` and `clinical:` paths. Give raw counts of
# all genes, from which TMM takes its factors.
cohorts:
  endometrial: {simulate: {patients: 513, genes: 2000}}
covariates: [age, stage]
horizons: [5]
resampling: {holdout: 0.5}
methods:
  rbsurv: rbsurv
analyse:
  - members: {per: unit, most: 30}
  - proportional-hazards
  - tumour-normal
  - roc
  - risk-plot
  - kaplan-meier
  # The paper asks |r| > 0.5, which simulated genes seldom reach.
  - coexpression: &partners {r: 0.3, p: 0.01}
  # These gene sets fit the simulated genes; give a GO or KEGG file instead.
  - over-representation: {gene_sets: inputs/gene-sets-2000.gmt, of: {coexpression: *partners}}
