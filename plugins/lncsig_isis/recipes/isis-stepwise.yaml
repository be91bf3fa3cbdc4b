summary: Genes that ISIS picks in repeated draws, pruned by stepwise Cox regression.
help: >-
  ISIS runs on 100 draws of 75% of the training patients. Genes picked at least 3 times, with a
  univariate Cox P below 0.1, enter a stepwise search by AIC. Three picks in 100 ask little, so
  expect a long signature and a large gap between apparent and held-out figures.
citation: Shen et al. 2018, OncoTargets and Therapy, doi:10.2147/OTT.S175057
method:
  transform: [log2, variable]
  screen:
    - frequency: {screen: isis, draws: 100, share: 0.75, at_least: 3}
    - cox: {p: 0.1}
  fit: stepwise
  stratify: median
