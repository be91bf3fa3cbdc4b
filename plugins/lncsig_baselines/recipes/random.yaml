summary: "Baseline: Cox regression on ten genes drawn at random."
help: >-
  Where many genes follow one prognostic process, such as proliferation, random genes predict
  survival too. A method should beat them.
method:
  transform: [detected, log2, zscore]
  screen: {random: {size: 10}}
  fit: cox
  stratify: median
