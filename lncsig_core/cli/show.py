"""`lncsig show`."""

import click

from lncsig_core.cli.options import plugin_option


@click.command()
@click.argument("name")
@plugin_option
def command(name: str) -> None:
    """Explain a step, recipe or published signature."""
    from lncsig_core.api.catalogue import show

    click.echo(show(name))
