"""`lncsig schema`."""

import json

import click

from lncsig_core.cli.options import plugin_option


@click.command()
@plugin_option
def command() -> None:
    """Print the JSON Schema of specs, for editors."""
    from lncsig_core.spec.schema import schema

    click.echo(json.dumps(schema(), indent=1))
