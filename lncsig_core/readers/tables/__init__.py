"""Turning text files, workbooks and DataFrames into rows of cells and arrays of numbers."""
