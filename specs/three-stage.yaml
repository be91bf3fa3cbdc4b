# The design of the breast cancer study: few deaths, twelve lncRNAs and 64 proteins, with the
# models compared by prediction error and Brier score. The paper has no hold-out; the folds add one.
#
# For your data, replace `simulate` with `expression:`, `clinical:`, `cnv:` and `protein:` paths.
# `three-stage: {screen: {genes: [A, B]}, targets: map.tsv}` gives the panel and its proteins.
cohorts:
  tumours:
    simulate: {patients: 222, genes: 200, proteins: 64, protein_effect: 0.6, censoring: 0.82}
resampling: {folds: 5, repeats: 2}
methods:
  three-stage: three-stage
  two-stage: two-stage
  lncrna-only: {two-stage: {fit: aft}}
evaluate: [concordance, mspe, brier, logrank]
analyse: [members, kaplan-meier, copy-number]
