"""Matrices of measurements and their scales."""
