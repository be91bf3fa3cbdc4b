"""The `lncsig` command. A subcommand is a module here, which imports its work when called."""

import gc

from lncsig_core.cli.group import main

__all__ = ["launch", "main"]


def launch() -> None:
    """The command as a process of its own."""
    gc.set_threshold(200_000)  # at the default, a fifth of start-up goes to searching new modules
    try:
        main(prog_name="lncsig")
    finally:
        gc.freeze()  # and as much again to the search at exit
