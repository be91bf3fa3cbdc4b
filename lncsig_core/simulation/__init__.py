"""Cohorts that need no download: simulated ones with known truth, and a real example."""
