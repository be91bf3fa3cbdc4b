"""Starting from nothing: downloading a cohort, and writing a spec for files."""
