"""The package that `lncsig new-plugin` writes."""
