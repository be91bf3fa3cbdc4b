summary: Per-patient calls from rank pairs; any called member means high risk.
help: >-
  Pairs of genes whose order is stable in normal tissue and reversed in tumours call each gene up
  or down in each patient. Calls that go with shorter survival are combined by forward selection.
  The signature scores a single sample, with no normalisation.
citation: Peng et al. 2017, doi:10.1186/s12943-017-0666-z
method:
  transform: {lncrindiv: {stable: 0.95, fdr: 0.1, partners: 3}}
  screen: [{calls: {p: 0.05}}, forward-c]
  fit: any-call
  stratify: called
