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
# The files in inputs/ fit the simulated genes; give your own GMT files and tables instead.
analyse:
  - pair-reproducibility
  - spike-in
  - paired-consistency
  - rank-pairs
  - copy-number: {regions: inputs/regions-1310.tsv}
  - kaplan-meier
  - members
  - member-curves
  - member-expression
  - cox-table: {factors: [{column: age, cuts: [60]}, sex, {column: stage, cuts: [2]}]}
  - differential-expression
  - over-representation: {gene_sets: inputs/gene-sets-1310.gmt, of: differential-expression}
  - over-representation:
      gene_sets: inputs/gene-sets-1310.gmt
      of: {coexpression: {of: differential-expression, r: 0, high_risk: true}}
  - coexpression:
      of: differential-expression
      r: 0
      high_risk: true
      gene_sets: inputs/gene-sets-1310.gmt
      sets: PLANTED_PATHWAY
      edges: inputs/edges-1310.tsv
  - cerna: inputs/mirna-targets-1310.tsv
report: {leading: 0, methods: [lncrindiv]}
