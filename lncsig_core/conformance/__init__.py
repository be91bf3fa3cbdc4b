"""The contract of a step, as checks that any plugin can run."""
