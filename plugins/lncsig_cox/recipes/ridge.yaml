summary: "Baseline: ridge Cox regression on all detected genes."
help: Too many genes for a lab's panel, and hard for any panel to beat.
propose: 3
method:
  transform: [detected, log2, zscore]
  fit: ridge
  stratify: median
