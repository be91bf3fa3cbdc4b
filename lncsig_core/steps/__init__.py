"""The step interfaces, and the signature that a chain of steps learns."""
