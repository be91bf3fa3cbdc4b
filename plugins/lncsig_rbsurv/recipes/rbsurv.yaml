summary: Forward selection by held-out likelihood, a joint Wald filter, and a cut-off from the ROC.
help: >-
  Of the genes with a univariate Cox P below 0.05, the best 30 are put in order by their held-out
  likelihood over 1,000 partitions, and AIC says how many to take. Those with a joint Wald P below
  0.1 are refitted. The cut-off is the best point of the five-year ROC curve, so the groups'
  apparent separation is optimistic.
citation: Wan et al., Identification of the 11-lncRNA signatures associated with the prognosis of endometrial carcinoma
method:
  transform: [detected, tmm, {detected: {above: 1, samples: 2}}, log2]
  screen:
    - cox: {p: 0.05}
    - robust-likelihood: {prefilter: 30, repeats: 1000, folds: 3}
    - joint-wald: {p: 0.1}
    - zph
  fit: cox
  stratify: {roc: {horizon: 5}}
