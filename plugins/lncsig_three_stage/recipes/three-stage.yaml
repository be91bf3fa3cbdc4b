summary: Copy number, lncRNA and protein in one log-normal survival model.
help: >-
  The paper starts from a panel of twelve lncRNAs. Here the twelve with the smallest Cox P are
  picked from the training patients; `screen: {genes: [A, B]}` gives a panel instead, and
  `targets: FILE` says which proteins each acts on. Scoring needs copy number and protein.
citation: >-
  Multiple Omics Data Integration to Identify Long Noncoding RNA Responsible for Breast
  Cancer–Related Mortality
method:
  transform: [detected, log2, zscore]
  screen: {cox: {top: 12}}
  fit: three-stage
  stratify: median
