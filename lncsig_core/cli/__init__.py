"""The `lncsig` command. A subcommand is a module here, which imports its work when called."""

from lncsig_core.cli.group import main

__all__ = ["main"]
