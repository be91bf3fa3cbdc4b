# The design of the lower-grade glioma study: a screen adjusted for clinical factors, a consensus
# of 100 trials, and a validation cohort on another platform. The paper's own figures for its
# discovery cohort are apparent; the folds add honest ones.
#
# For your data, replace each `simulate` with `expression:` and `clinical:` paths.
cohorts:
  discovery: {simulate: {patients: 460}, annotation: inputs/positions-1000.tsv}
  validation: {simulate: {patients: 270, platform: array}}
covariates: [age, sex, stage]
horizons: [5]
resampling: {folds: 5, repeats: 1}
methods:
  uva8: uva8
  # The paper's sensitivity runs.
  split-70-30: {uva8: {train: 0.7}}
  elastic-net: {uva8: {consensus.fit: {elastic-net: {refit: true}}}}
evaluate: [concordance, auc, logrank, over-time]
# The files in inputs/ fit the simulated genes; give Hallmark sets and a GTF instead.
analyse:
  - kaplan-meier
  - risk-plot
  - factor-curves:
      factors: &factors [{column: age, cuts: [60]}, sex, {column: stage, cuts: [3]}]
      within_risk_groups: true
  - score-by-factor: {factors: *factors}
  - subgroups: {factors: *factors}
  - roc: {covariates: true}
  - cox-table: {forest: true}
  - members
  - coexpression
  - coexpression: {gene_sets: inputs/gene-sets-1000.gmt, sets: PLANTED_PATHWAY}
  - gsea: {gene_sets: inputs/gene-sets-1000.gmt, rank_by: members}
  - copy-number
report: {leading: 0, methods: [uva8]}
