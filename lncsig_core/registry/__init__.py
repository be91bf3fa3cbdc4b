"""Finding the installed steps, recipes and readers."""
