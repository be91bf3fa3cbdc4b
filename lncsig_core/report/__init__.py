"""The report: one offline page, and each of its figures as a file."""
