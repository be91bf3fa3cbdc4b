# The design of the cervical cancer study of Shen et al.: 287 patients, split once into 200 and 87.
# One split of this size is noisy; `resampling: {folds: 5}` uses every patient as a test.
#
# For your data, replace `simulate` with `expression:` and `clinical:` paths.
cohorts:
  cervical: {simulate: {patients: 287, genes: 2000}}
covariates: [age, stage]
horizons: [5]
resampling: {holdout: 0.3}
methods:
  isis-stepwise: isis-stepwise
  # The rankings of R's SIS package, which the paper used.
  package-rankings: {isis-stepwise: {marginal: correlation, conditional: coefficient}}
analyse:
  - members: {per: unit}
  - kaplan-meier
  - roc
  - risk-plot
  - cox-table
  - subgroups: {factors: {column: stage, cuts: [3]}}
  - coexpression: &partners {method: spearman, r: 0.4, p: 1}
  # DAVID's test. These gene sets fit the simulated genes; give a GO or KEGG file instead.
  - over-representation:
      gene_sets: inputs/gene-sets-2000.gmt
      of: {coexpression: *partners}
      test: ease
      p: 0.05
      fdr: 1
