"""Outcomes and covariates, from tables of patients."""
