summary: The three-stage model without proteins, its comparator.
help: >-
  Where the cohort has proteins, it keeps to the patients who have them, so that it learns from
  and is judged on the same patients as three-stage. Scoring needs copy number.
citation: >-
  Multiple Omics Data Integration to Identify Long Noncoding RNA Responsible for Breast
  Cancer–Related Mortality
method:
  transform: [detected, log2, zscore]
  screen: {cox: {top: 12}}
  fit: two-stage
  stratify: median
