"""Gene names, annotations and aliases."""
