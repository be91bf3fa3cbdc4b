# 108 methods: 9 screens x 4 fits x 3 cut-offs. Each shared prefix is computed once in each fold.
# The best of so many looks better than it is, so see the winner's corrected figure.
cohorts:
  discovery: {simulate: {patients: 200, effect: 0.4}}
resampling: {folds: 5, repeats: 1}
methods:
  grid:
    transform: [detected, log2, zscore]
    screen:
      grid:
        - cox: {top: {grid: [5, 10, 20, 40]}}
        - cox: {p: {grid: [0.001, 0.01]}}
        - logrank: {top: {grid: [5, 10, 20]}}
    fit: {grid: [cox, lasso, elastic-net, ridge]}
    stratify: {grid: [median, {quantile: 0.67}, {quantile: 0.75}]}
