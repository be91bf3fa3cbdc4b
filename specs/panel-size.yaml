# Held-out accuracy against panel size, beside a model of all genes. Take the smallest panel that
# is about as good as the larger ones: the best of several looks a little better than it is.
#
# For your data, replace `simulate` with `expression:` and `clinical:` paths.
cohorts:
  discovery: {simulate: {patients: 300, planted: 8}}
resampling: {folds: 5, repeats: 2}
methods:
  panel: {lncsig: {size: {grid: [1, 3, 5, 10, 20, 50]}}}
  ridge: ridge
