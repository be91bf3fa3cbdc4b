summary: Your own gene list, fitted by Cox regression.
help: "Write `{genes: [H19, MALAT1]}` or `{genes: panel.txt}`."
argument: genes
method:
  transform: [log2, zscore]
  screen: genes
  fit: cox
