"""Running an experiment: cohorts, splits, fits, and the predictions that come of them."""
